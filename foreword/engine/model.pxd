cimport cython

from foreword.engine.context cimport Reader
from foreword.engine.error_model cimport ErrorModel
from foreword.engine.search cimport Search
from foreword.engine.trie cimport Trie
from foreword.engine.usage cimport Frequencies, Spelling
from foreword.letter_case cimport LetterCase
from foreword.model.ngrams cimport NgramModel
from foreword.model.spellings cimport Spellings

cdef int _OFFERED, _BLOCKED, _LISTED, _ANY_CASE
cdef double _USUALLY, _NEARLY_ALWAYS

@cython.final
cdef class Model:
    cdef readonly object policy, vocabulary, language, block_list, expectations, letters
    cdef readonly LetterCase case
    cdef readonly Spellings spellings
    cdef readonly Spelling spelling
    cdef readonly Frequencies frequencies
    cdef readonly bytes traits
    cdef readonly dict shorthand, initials, with_apostrophe
    cdef readonly bint is_closed, has_dictionary, corrects
    cdef readonly NgramModel ngrams
    cdef readonly Trie trie
    cdef readonly Reader reader
    cdef readonly ErrorModel errors
    cdef readonly Search search
    cdef public object confidence
    cdef frozenset _other_words
    cdef object __weakref__

    cpdef bint offers(self, str token)
    cpdef bint wants_capital(self, int word)
    cpdef bint is_capitalised(self, int word)
    cpdef bint blocks(self, str token, int word)
    cpdef bint lists(self, str token, int word)
