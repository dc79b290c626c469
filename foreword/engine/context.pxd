cimport cython

from foreword.engine.trie cimport Trie
from foreword.letter_case cimport LetterCase
from foreword.model.distribution cimport Distribution
from foreword.text cimport Tokeniser

cdef int _CONTEXT_WINDOW

@cython.final
cdef class Context:
    cdef readonly str before, window
    cdef readonly list tokens
    cdef readonly tuple history
    cdef readonly bint is_whole, starts_sentence
    cdef readonly object barred
    cdef public Distribution ngrams, distribution

@cython.final
cdef class Reader:
    cdef object _block_list
    cdef LetterCase _case
    cdef readonly Tokeniser tokeniser
    cdef Trie _trie
    cdef dict _shorthand
    cdef frozenset _triggers
    cdef int _order, _unknown

    cpdef typed(self, str text)
    @cython.locals(context=Context, token=str, number=int, opens=bint, is_triggered=bint, history=list)
    cpdef Context context(self, str before)
    @cython.locals(chunk=str, text=str, spelling=str, tokens=list, token=tuple, end=Py_ssize_t)
    cdef list _last_tokens(self, Context context, int count, dict shorthand)

cpdef Py_ssize_t chunk_start(str text, Py_ssize_t at)
cpdef bint opens_sentence(Context context, str typed)
