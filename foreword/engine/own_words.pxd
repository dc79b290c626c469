cimport cython

from foreword.engine.cursor cimport Cursor
from foreword.engine.model cimport Model
from foreword.engine.source cimport Source
from foreword.engine.trie cimport Trie
from foreword.model.distribution cimport Distribution, Layout, Row
from foreword.model.pages cimport Packing

cdef Packing _FEW

@cython.final
cdef class OwnWords:
    cdef readonly Cursor cursor
    cdef readonly object spellings
    cdef readonly bint known
    cdef public str typed

    cpdef str spelling(self, str token)

@cython.locals(source=Source, word=int, cost=double, tokens=list)
cdef Source _source(OwnWords owner, dict probabilities, str typed)

@cython.locals(
    model=Model, window=str, initial=str, token=str, spelling=str, word=int, rare_cost=double,
    start=Py_ssize_t, end=Py_ssize_t,
)
cpdef Source from_message(Cursor cursor)
@cython.locals(letter=Py_UCS4, previous=Py_UCS4, at=Py_ssize_t, start=Py_ssize_t, is_wanted=bint)
cdef list _chunks_with(str text, Py_UCS4 small, Py_UCS4 capital)
cdef bint _may_offer(Model model, str token)
@cython.locals(model=Model)
cpdef str full_form(Cursor cursor)
