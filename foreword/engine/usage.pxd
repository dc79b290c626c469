cimport cython

from foreword.sorted_numbers cimport SortedNumbers

@cython.final
cdef class Frequencies:
    cdef SortedNumbers _hashes
    cdef unsigned short[::1] _centibels
    cdef readonly double least

    @cython.locals(wanted=Py_ssize_t)
    cpdef double of(self, str token)

@cython.final
cdef class Spelling:
    cdef dict _rows
    cdef int _size
    cdef float[::1] _costs

    @cython.locals(total=double, older=int, newer=int, row=int)
    cpdef double cost(self, str letters)
