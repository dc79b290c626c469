cimport cython

from foreword.model.distribution cimport Distribution, longer_head

cdef int _SEEN

@cython.final
cdef class Trie:
    cdef readonly list tokens
    cdef readonly unsigned char[::1] flags, capitals
    cdef unsigned short[::1] head
    cdef int[::1] letter, bit, first, letters, low, high, word
    cdef float[::1] least

    cpdef int find(self, str token) noexcept
    @cython.locals(node=int, character=Py_UCS4)
    cdef int node(self, str prefix) noexcept
    cdef int child(self, int node, int letter) noexcept
    @cython.locals(token=str, letter=int)
    cdef void _link(self, int size)
    cdef void _bound(self, int size, Distribution unigrams)

cpdef int letter_bit(int letter) noexcept

@cython.locals(token=str, previous=str, size=int, shared=int)
cdef int _count_nodes(list tokens)
