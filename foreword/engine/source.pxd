cimport cython
from libc.stdint cimport uint64_t

from foreword.engine.error_model cimport ErrorModel
from foreword.engine.trie cimport Trie, letter_bit
from foreword.model.distribution cimport Distribution

cdef int _OFFERED, _ANY_CASE
cdef double _NEVER

@cython.final
cdef class Source:
    cdef readonly object owner
    cdef readonly Trie trie
    cdef readonly Distribution distribution
    cdef readonly ErrorModel errors
    cdef readonly str typed
    cdef readonly double weight_cost
    cdef public Distribution ngrams
    cdef public int least_keys
    cdef public bint pinned, shifted
    cdef public double if_lower, if_capital
    cdef readonly list taps
    cdef int[50] key, row, word
    cdef uint64_t[50] letters
    cdef double[50] key_cost

    @cython.locals(node=int, at=int)
    cdef void _read_keys(self)
    @cython.locals(total=double)
    cpdef double typed_cost(self) noexcept
    cdef double hit_cost(self, int letter, int at) noexcept
    cdef double touch_cost(self, int key, int at) noexcept
    cdef double word_cost(self, int word, double cost, int keys) noexcept
    @cython.locals(accented=uint64_t)
    cdef uint64_t _letters_of(self, int key) noexcept
