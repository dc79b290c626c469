cimport cython

cdef double _NEVER

@cython.final
cdef class Ranking:
    cdef long long[50] name
    cdef bint[50] doubtful
    cdef double[50] cost, claim
    cdef int slots, size
    cdef double best, margin, ceiling, doubt_ceiling, doubt_limit
    cdef long long _leader
    cdef double _leader_cost
    cdef bint _leader_doubtful

    cdef void start(self, int slots, double margin, double doubt_ceiling) noexcept
    cdef void offer(self, long long name, double cost, double penalty, bint doubtful, bint leads) noexcept
    @cython.locals(kept=int, was_full=bint)
    cdef bint finish(self) noexcept
    @cython.locals(at=int)
    cdef void _enter(self, long long name, double cost, double claim, bint doubtful) noexcept
    cdef void _put(self, int at, long long name, double cost, double claim, bint doubtful) noexcept
    cdef bint _beats(self, double claim, long long name, int at) noexcept
