cimport cython

from foreword.engine.trie cimport Trie
from foreword.model.distribution cimport Distribution

@cython.final
cdef class Context:
    cdef readonly str before
    cdef readonly list chunks, tokens
    cdef readonly tuple history
    cdef readonly bint starts_sentence
    cdef readonly object barred
    cdef public Distribution ngrams, distribution

@cython.final
cdef class Reader:
    cdef object _language, _tokeniser, _block_list
    cdef Trie _trie
    cdef dict _shorthand
    cdef int _order, _unknown

    cpdef typed(self, str text)
    @cython.locals(context=Context, token=str, number=int, opens=bint, is_triggered=bint)
    cpdef Context context(self, str before)
    @cython.locals(chunk=str, text=str, tokens=list, at=int)
    cdef list _last_tokens(self, list chunks, bint is_whole, int count, dict shorthand)

cpdef bint opens_sentence(Context context, str typed)
