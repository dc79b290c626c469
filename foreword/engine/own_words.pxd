cimport cython

from foreword.engine.cursor cimport Cursor
from foreword.engine.model cimport Model
from foreword.engine.source cimport Source

@cython.locals(model=Model, chunks=list, chunk=str, token=str, word=int)
cpdef Source from_message(Cursor cursor)
@cython.locals(model=Model)
cpdef str full_form(Cursor cursor)
