cimport cython

from foreword.engine.corrections cimport Corrections
from foreword.engine.cursor cimport Cursor
from foreword.engine.mixture cimport Mixture
from foreword.engine.present cimport present

@cython.final
cdef class Keystroke:
    cdef object _models, _options, _personal, _neural
    cdef str _text
    cdef Keystroke _earlier
    cdef readonly list cursors
    cdef readonly object reply
    cdef readonly str likely_end
    cdef public bint is_whole

cdef bint _may_correct(suggestion, Cursor cursor)
