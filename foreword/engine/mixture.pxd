cimport cython

from foreword.engine.cursor cimport Cursor

@cython.final
cdef class Mixture:
    cdef readonly Cursor cursor
    cdef readonly list models, personal, sources
    cdef readonly object unwanted
    cdef readonly str full_form
    cdef readonly double scale
    cdef readonly bint known

    cpdef bint may_slip(self)
