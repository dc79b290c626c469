cimport cython

from foreword.engine.cursor cimport Cursor
from foreword.engine.model cimport Model
from foreword.model.distribution cimport Distribution

@cython.final
cdef class NeuralPass:
    cdef readonly Cursor cursor
    cdef readonly bint urgent
    cdef public Distribution mixed
