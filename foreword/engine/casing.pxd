from foreword.engine.context cimport Context
from foreword.engine.model cimport Model

cpdef choose_case(str typed, Context context, Model model, bint opens_sentence)
cdef bint _in_capitals(Context context, Model model, bint shifted)
cpdef str apostrophe_style(str typed, Context context)
