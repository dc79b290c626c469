cdef class Tokeniser:
    cdef readonly object language, pattern
    cdef object _scanner

    cpdef list tokens(self, str text)
    cdef tuple _token(self, kind, str piece)
