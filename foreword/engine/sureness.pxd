cimport cython

from foreword.engine.cursor cimport Cursor
from foreword.engine.mixture cimport Mixture
from foreword.engine.model cimport Model
from foreword.model.distribution cimport Distribution

@cython.locals(cursor=Cursor)
cpdef bint is_sure(leader, double total, Mixture mixture)
cpdef bint needs_capital(Cursor cursor)
cpdef double frequency(Model model, str token, int word, Distribution words)
@cython.locals(cursor=Cursor, model=Model, token=str)
cdef tuple _evidence(leader, Mixture mixture)
