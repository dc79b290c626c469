cimport cython

from foreword.engine.cursor cimport Cursor
from foreword.engine.own_words cimport from_message, full_form
from foreword.engine.source cimport Source

@cython.final
cdef class Mixture:
    cdef readonly Cursor cursor
    cdef readonly list models, personal, sources
    cdef readonly object unwanted
    cdef readonly str full_form
    cdef readonly double scale
    cdef readonly bint known

    cpdef Source source_of(self, Cursor cursor)
    cpdef bint may_slip(self)
