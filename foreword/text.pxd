cimport cython

from foreword.letter_case cimport LetterCase, without_invisible

cdef class Tokeniser:
    cdef readonly object language, pattern
    cdef object _scanner, _prose_scanner
    cdef LetterCase _case

    cpdef list tokens(self, str text)
    cpdef list chunk_tokens(self, str chunk, bint is_spaced)
    @cython.locals(letter=Py_UCS4)
    cdef _scan(self, str text)
    cdef tuple _token(self, kind, str piece)
    cdef tuple _word(self, str word)
