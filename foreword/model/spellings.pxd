cimport cython
from libc.stdint cimport uint64_t

from foreword.sorted_numbers cimport SortedNumbers

cdef int _HAS_FORMS, _WORD_BITS
cdef uint64_t _ANY_WORD

@cython.final
cdef class Spellings:
    cdef list _tokens, _usual
    cdef bytes _traits
    cdef object _forms
    cdef SortedNumbers _keys

    cpdef str usual(self, int word)
    @cython.locals(key=uint64_t, newest=uint64_t, older=uint64_t, at=int)
    cpdef str after(self, tuple history, int word)
