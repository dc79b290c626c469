cimport cython

from foreword.model.distribution cimport Distribution, Layout, Row
from foreword.model.pages cimport Packing, find_row

@cython.final
cdef class Pages:
    cdef readonly tuple history
    cdef readonly list keys
    cdef readonly Distribution shorter
    cdef public object pages

@cython.final
cdef class NgramModel:
    cdef readonly object description, vocabulary
    cdef readonly Packing codec
    cdef readonly Layout layout
    cdef readonly Distribution unigrams
    cdef object _held, __weakref__
    cdef long _room

    @cython.locals(start=int)
    cpdef look_up(self, tuple history)
    @cython.locals(key=bytes, history=tuple, context=tuple, found=Distribution)
    cpdef Distribution read(self, Pages fetched)
    cdef _touch(self, tuple context)

cdef long _size(tuple context, Distribution distribution)
