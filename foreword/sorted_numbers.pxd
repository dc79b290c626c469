cimport cython
from libc.stdint cimport uint64_t

@cython.final
cdef class SortedNumbers:
    cdef const uint64_t[::1] _numbers
    cdef int[::1] _directory
    cdef uint64_t _last
    cdef int _shift

    @cython.locals(low=int, high=int, middle=int)
    cpdef int find(self, uint64_t number) noexcept
