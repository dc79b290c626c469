cimport cython

from foreword.engine.cursor cimport Cursor
from foreword.engine.mixture cimport Mixture
from foreword.engine.source cimport Source

cpdef list likely_steps(Mixture mixture, str text, list bar)
@cython.locals(source=Source, token=str, probability=double, total=double, word=int)
cdef tuple _by_likely_words(Mixture mixture, list bar)
cdef void _add_other_openings(chances, Cursor cursor, double rest)
