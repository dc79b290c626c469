cimport cython
from libc.stdint cimport uint64_t

from foreword.engine.error_model cimport ErrorModel
from foreword.engine.ranking cimport Ranking
from foreword.engine.source cimport Source
from foreword.engine.trie cimport Node, Trie, letter_bit
from foreword.model.distribution cimport Distribution, Row, longer_head

cdef int _OFFERED, _BLOCKED, _UNLISTED, _APOSTROPHE, _SPACE, _MOST_STEPS
cdef uint64_t _OWN_BITS
cdef double _NEVER, _SLACK, _LAST_IN_LINE

@cython.final
cdef class Search:
    cdef double _passed_over, _unfinished, _bar_margin, _correction_margin, _worst, _split_lift
    cdef double _one_edit_margin, _two_edits_margin, _bar_edit_margin, _unlikely, _uncommon
    cdef Ranking _ranking, _splits
    cdef long long[512] _shown
    cdef int _shown_count, _steps, _first_word, _length, _back, _edits, _head
    cdef long long _index
    cdef list _sources
    cdef object _unwanted
    cdef bint _whole, _gives_way
    cdef double _blocked_cost, _allowance, _cap, _head_cost
    cdef Source _source
    cdef Trie _trie
    cdef Node* _nodes
    cdef ErrorModel _errors
    cdef Distribution _words

    cpdef list bar(self, list sources, unwanted, int slots, int edits)
    cpdef list completions(self, list sources, unwanted, int count)
    cpdef tuple corrections(self, list sources, unwanted, double as_typed, double completion, int edits)
    cdef void _begin(self, list sources, unwanted, bint whole)
    cdef list _end(self)
    cdef void _rank(self, int slots, int back, int edits)
    cdef void _walk_further(self, int edits, double nearest, double margin)
    @cython.locals(source=Source)
    cdef void _walk(self, int back, int edits)
    cdef inline void _use(self, Distribution words) noexcept
    cdef void _visit(self, int node, int at, double cost, int edits) noexcept
    @cython.locals(letters=uint64_t, child=int)
    cdef inline void _follow(self, int node, int at, double cost, int edits) noexcept
    cdef inline void _hit(self, int child, int at, double cost, int edits) noexcept
    @cython.locals(swapped=double, least=double, row=int)
    cdef void _edit(self, int node, int at, double cost, int edits) noexcept
    @cython.locals(goes_on=bint, lengths=int)
    cdef inline void _try(self, int node, int at, double cost, int edits, double least) noexcept
    cdef inline bint _has_word(self, int node, double room) noexcept
    cdef inline double _least_listed(self, int head) noexcept
    cdef inline double _room(self, double cost) noexcept
    cdef void _arrive(self, int node, double cost, int edits) noexcept
    @cython.locals(words=Distribution, row=Row, low=int, at=int, least=double)
    cdef void _offer_longer(self, int node, double cost) noexcept
    @cython.locals(
        source=Source, name=cython.longlong, index=cython.longlong, mask=int, number=int, as_typed=bint, penalty=double,
        unlisted=bint, pinned=bint, capital=bint, finished=bint, doubtful=bint,
    )
    cdef void _offer(self, int word, double word_cost, double typing_cost) noexcept
    cdef void _split(self, int word, int at, double cost) noexcept
    cdef void _offer_split(self, int word, double cost) noexcept
    cdef bint _is_plain(self, int word) noexcept
    @cython.locals(source=Source, model=Source, order=int, word=int, number=int)
    cdef list _candidates(self)
    cdef list _found_splits(self)
