cimport cython

from foreword.engine.cursor cimport Cursor
from foreword.engine.mixture cimport Mixture
from foreword.engine.model cimport Model
from foreword.engine.source cimport Source
from foreword.model.distribution cimport Distribution

cdef double _RAREST

@cython.locals(cursor=Cursor, source=Source)
cpdef bint is_sure(leader, double total, Mixture mixture)
@cython.locals(source=Source)
cpdef bint needs_capital(Mixture mixture)
cdef bint _needs_capital(Cursor cursor)
cpdef double frequency(Model model, str token, int word, Distribution words)
@cython.locals(cursor=Cursor, model=Model, token=str, score=double)
cdef tuple _evidence(leader, Mixture mixture)
