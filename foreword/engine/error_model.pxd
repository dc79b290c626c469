cimport cython
from libc.stdint cimport uint64_t

@cython.final
cdef class ErrorModel:
    cdef readonly str alphabet
    cdef readonly int edge
    cdef readonly double accent, apostrophe, cheapest
    cdef readonly double[:, ::1] wrong, missing, extra, swapped
    cdef readonly double[::1] wrong_at, missing_at, extra_at, swapped_at
    cdef int[::1] rows
    cdef uint64_t[::1] accented
    cdef int[:, ::1] plain

    cpdef int row(self, int letter) noexcept
