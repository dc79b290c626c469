cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint64_t

from foreword.model.distribution cimport Distribution, longer_head

cdef int _SEEN

cdef struct Node:
    uint64_t letters
    int letter, first, low, high
    float least
    uint16_t head
    uint8_t lengths, is_word

@cython.final
cdef class Trie:
    cdef readonly list tokens
    cdef readonly bytes flags, capitals
    cdef bytearray _memory
    cdef Node* nodes

    cpdef int find(self, str token) noexcept
    cdef inline int word(self, int node) noexcept
    @cython.locals(node=int, character=Py_UCS4)
    cdef int node(self, str prefix) noexcept
    cdef inline int child(self, int node, int letter) noexcept
    @cython.locals(earlier=uint64_t)
    cdef inline int first_child(self, int node, uint64_t bit) noexcept
    @cython.locals(token=str, letter=int, child=int, made=int, depth=int, level_end=int)
    cdef void _link(self, int size)
    @cython.locals(least=double, lengths=int, further=int)
    cdef void _bound(self, int size, Distribution unigrams)

@cython.locals(bit=uint64_t)
cpdef uint64_t letter_bit(int letter) noexcept

cdef int _bit_count(unsigned int bits) noexcept

@cython.locals(token=str, previous=str, size=int, shared=int)
cdef int _count_nodes(list tokens)
