cimport cython

cpdef str without_invisible(str word)

@cython.final
cdef class LetterCase:
    cdef dict _to_lower, _to_upper

    cpdef str fold(self, str word)
    cpdef str upper(self, str word)
    cpdef str capitalise(self, str word)
