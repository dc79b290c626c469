cimport cython

@cython.final
cdef class ErrorModel:
    cdef readonly str alphabet
    cdef readonly int edge
    cdef readonly double accent, apostrophe, cheapest
    cdef readonly double[:, ::1] wrong, missing, extra, swapped
    cdef readonly double[::1] wrong_at, missing_at, extra_at, swapped_at
    cdef int[::1] _rows, accented
    cdef int[:, ::1] plain

    cpdef int row(self, int letter) noexcept
