cimport cython

@cython.final
cdef class Spelling:
    cdef dict _rows
    cdef int _size
    cdef float[::1] _costs

    @cython.locals(total=double, older=int, newer=int, row=int)
    cpdef double cost(self, str letters)
