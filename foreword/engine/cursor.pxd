cimport cython

from foreword.engine.casing cimport choose_case
from foreword.engine.context cimport Context, opens_sentence
from foreword.engine.model cimport Model
from foreword.engine.source cimport Source
from foreword.model.distribution cimport Distribution

@cython.final
cdef class Cursor:
    cdef readonly Model model
    cdef readonly Context context
    cdef readonly str typed, token
    cdef readonly int word
    cdef readonly bint has_word, has_digit, opens
    cdef readonly object case
    cdef public double weight

    @cython.locals(source=Source)
    cpdef Source source(self, Distribution distribution, taps)
    @cython.locals(model=Model, spelling=str)
    cpdef str spelling(self, int word)
