cimport cython

from foreword.engine.context cimport Context
from foreword.engine.model cimport Model
from foreword.letter_case cimport LetterCase

cpdef choose_case(str typed, Context context, Model model, bint opens_sentence)
@cython.locals(token=str, spelling=str, words=list)
cdef bint _in_capitals(Context context, Model model, bint shifted)
cpdef str apostrophe_style(str typed, Context context)
cpdef str in_case(str spelling, case, str typed, LetterCase letters)
