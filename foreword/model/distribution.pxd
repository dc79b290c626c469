cimport cython

cpdef int longer_head(int head, int letter) noexcept

@cython.final
cdef class Layout:
    cdef int size, bits
    cdef double step
    cdef unsigned short[::1] heads

    @cython.locals(token=str)
    cdef void _fill(self, list tokens)

@cython.final
cdef class Row:
    cdef unsigned int[::1] data
    cdef readonly int size, order
    cdef readonly double backoff_cost
    cdef unsigned int mask
    cdef int bits, _coarse, _by_head, _buckets
    cdef double step

    @cython.locals(head=int)
    cdef void _index(self, Layout layout)
    cdef int word(self, int at) noexcept
    cdef double cost(self, int at) noexcept
    cdef double least(self, int head) noexcept
    @cython.locals(low=int, size=int)
    cdef int place(self, int word) noexcept
    cdef int find(self, int word) noexcept
    @cython.locals(limit=cython.uint)
    cdef int seek(self, int at, int stop, double ceiling) noexcept
    cdef int _bucket(self, unsigned int head) noexcept
    cdef void _lower(self, int at, unsigned int cost) noexcept

@cython.final
cdef class Distribution:
    cdef readonly Row row
    cdef readonly Distribution shorter
    cdef readonly double backoff_cost

    cpdef double cost(self, int word) noexcept
    cpdef int order(self, int word) noexcept
    cdef bint lists(self, int word, Distribution before) noexcept
    cdef double least(self, int head, double alone) noexcept
    cpdef double probability(self, int word) noexcept
    cpdef double total(self, list words)
