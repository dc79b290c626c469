cimport cython

from foreword.engine.casing cimport apostrophe_style, in_case
from foreword.engine.cursor cimport Cursor
from foreword.engine.source cimport Source

@cython.locals(source=Source, cursor=Cursor, token=str, text=str, score=double, word=int)
cpdef list present(list candidates, double scale, str after, kind=*)
cpdef str written(str spelling, Cursor cursor)
