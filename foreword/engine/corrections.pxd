cimport cython

from foreword.engine.cursor cimport Cursor
from foreword.engine.mixture cimport Mixture
from foreword.engine.present cimport present, written
from foreword.engine.source cimport Source
from foreword.engine.sureness cimport frequency, is_sure, needs_capital

@cython.final
cdef class Corrections:
    cdef Mixture _mixture
    cdef str _after
    cdef list _readings
    cdef readonly list suggestions
    cdef readonly bint is_whole

    cdef str _same_word(self, bint force_capitals)
    cdef bint _is_worth(self, double score, double share)

cdef list _with_word_before(Cursor cursor)
