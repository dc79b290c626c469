cimport cython

from foreword.model.pages cimport Packing

cdef double _NEVER

cpdef int longer_head(int head, int letter) noexcept

@cython.final
cdef class Layout:
    cdef int size, bits
    cdef double step
    cdef bytearray _memory
    cdef unsigned short* heads

    @cython.locals(token=str, head=int)
    cdef void _fill(self, list tokens)

@cython.final
cdef class Row:
    cdef unsigned int* data
    cdef readonly int size, order
    cdef readonly double backoff_cost
    cdef unsigned int mask
    cdef int bits, _coarse, _by_head, _buckets, _directory, _shift
    cdef double step
    cdef bytearray _memory

    cdef void _allocate(self, bytes entries, Layout layout)
    @cython.locals(previous=int, filled=int, least=cython.uint, cost=cython.uint, at=int)
    cdef void _index(self, Layout layout)
    cdef inline int word(self, int at) noexcept
    cdef inline double cost(self, int at) noexcept
    cdef inline double least(self, int head) noexcept
    @cython.locals(low=int, size=int)
    cdef inline int place(self, int word) noexcept
    cdef inline int find(self, int word) noexcept
    @cython.locals(limit=cython.uint)
    cdef int seek(self, int at, int stop, double ceiling) noexcept
    cdef inline int _bucket(self, unsigned int head) noexcept
    cdef inline void _lower_heads(self, int head, unsigned int cost) noexcept
    cdef inline void _lower(self, int at, unsigned int cost) noexcept

@cython.final
cdef class Distribution:
    cdef readonly Row row, unigrams
    cdef readonly Distribution shorter
    cdef readonly double backoff_cost

    cpdef double cost(self, int word) noexcept
    cpdef int order(self, int word) noexcept
    cdef bint lists(self, int word, Distribution before) noexcept
    cdef double least_listed(self, int head) noexcept
    cpdef double probability(self, int word) noexcept
    @cython.locals(total=double)
    cpdef double total(self, list words)
