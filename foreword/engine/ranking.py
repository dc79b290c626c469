# cython: boundscheck=False, wraparound=False, cdivision=True
"""The best few of the candidates that a search offers. Compiled; see the .pxd file."""

_NEVER = 1e5


class Ranking:
    """Candidates compete for slots by their *claim*: a cost, plus a penalty for giving way.

    The cheapest of them is the leader, and never gives way, so that the bar does not jump.
    A *doubtful* candidate counts only if it costs at most `margin` more than the cheapest.
    """

    def __init__(self) -> None:
        self.name, self.doubtful = [0] * 50, [False] * 50
        self.cost, self.claim = [0.0] * 50, [0.0] * 50
        self.start(1, 0.0, 0.0)

    def start(self, slots: int, margin: float, doubt_ceiling: float) -> None:
        self.slots = max(1, min(slots, 50))
        self.margin = margin
        self.size = 0
        self.best = _NEVER
        # No candidate that costs more than this can get a slot; nor a doubtful one, than that.
        self.ceiling = _NEVER
        self.doubt_ceiling = self.doubt_limit = doubt_ceiling
        self._leader, self._leader_cost, self._leader_doubtful = -1, _NEVER, False

    def offer(self, name: int, cost: float, penalty: float, doubtful: bool, leads: bool) -> None:
        """One that is offered again keeps its lowest cost. `leads` says that it may lead."""
        if doubtful and cost > self.doubt_limit:
            return
        self.best = min(self.best, cost)
        self.doubt_limit = min(self.doubt_limit, cost + self.margin)
        if leads and (
            cost < self._leader_cost or (cost == self._leader_cost and name < self._leader)
        ):
            self._leader, self._leader_cost, self._leader_doubtful = name, cost, doubtful
        self._enter(name, cost, cost + penalty, doubtful)
        self.doubt_ceiling = min(self.ceiling, self.doubt_limit)

    def finish(self) -> bool:
        """Puts the candidates in order of cost. False if one that lost its place took a slot."""
        if self._leader >= 0:
            self._enter(self._leader, self._leader_cost, -_NEVER, self._leader_doubtful)
        was_full, kept = self.size == self.slots, 0
        for at in range(self.size):
            if not (self.doubtful[at] and self.cost[at] > self.doubt_limit):
                self._put(kept, self.name[at], self.cost[at], self.cost[at], self.doubtful[at])
                kept += 1
        self.size = kept
        return not was_full or kept == self.slots

    def _enter(self, name: int, cost: float, claim: float, doubtful: bool) -> None:
        at = 0
        while at < self.size and self.name[at] != name:
            at += 1
        if at == self.size:
            if self.size < self.slots:
                self.size += 1
                self.claim[at] = _NEVER
            else:
                at -= 1
        if self._beats(claim, name, at):
            self._put(at, name, cost, claim, doubtful)
        if self.size == self.slots:
            # A pinned candidate's claim says nothing of what the leader may cost.
            self.ceiling = max(self.claim[self.size - 1], min(self._leader_cost, self.ceiling))

    def _put(self, at: int, name: int, cost: float, claim: float, doubtful: bool) -> None:
        """Overwrites a place, and moves up from there past the weaker claims."""
        while at and self._beats(claim, name, at - 1):
            self.name[at], self.doubtful[at] = self.name[at - 1], self.doubtful[at - 1]
            self.cost[at], self.claim[at] = self.cost[at - 1], self.claim[at - 1]
            at -= 1
        self.name[at], self.doubtful[at] = name, doubtful
        self.cost[at], self.claim[at] = cost, claim

    def _beats(self, claim: float, name: int, at: int) -> bool:
        """A tie goes to the lower name, so that the order of the offers changes nothing."""
        return claim < self.claim[at] or (claim == self.claim[at] and name < self.name[at])
