cimport cython

cdef int _SHARED_AT

cdef class Packing:
    cdef readonly int word_bits, cost_bits, cost_mask
    cdef readonly double cost_step

    @cython.locals(key=bytearray, end=int, word=int, bits=int, at=int)
    cpdef list keys(self, history)

@cython.locals(low=long, width=long, middle=long, place=long, at=long)
cpdef long count_at_or_below(bytes keys, long start, long count, bytes wanted) except -1
@cython.locals(shared=int, width=int, rows=int, keys=int, row=int, listed=int, entries=int, end=long)
cpdef tuple find_row(bytes page, bytes key)
cdef int _u16(bytes page, int at) except -1
