# cython: boundscheck=False, wraparound=False, cdivision=True
"""The exact search for the words that best explain some keys. Compiled; see the .pxd file.

It walks each source's trie depth first, following the keys and then trying edits, and leaves a
branch once none of its words could get a slot. All scores are costs (-ln p).
"""

from collections.abc import Collection, Mapping

from cython.cimports.libc.math import exp, log

from foreword.engine.ranking import Ranking
from foreword.engine.source import Source
from foreword.engine.trie import Mask, letter_bit
from foreword.model.distribution import Distribution, longer_head

# A probability, the source that spells the word, its number there, and its n-gram order.
Candidate = tuple[float, Source, int, int]
# The probability of all but the second word, a source, and the numbers of the two words.
Split = tuple[float, Source, int, int]

_OFFERED, _BLOCKED, _UNLISTED = int(Mask.OFFERED), int(Mask.BLOCKED), int(Mask.UNLISTED)
_APOSTROPHE, _SPACE = ord("'"), ord(" ")
_OWN_BITS = letter_bit(ord("z")) * 2 - 1  # Those that no two letters share.
_NEVER = 1e5
_SLACK = 1e-6  # For rounding, so that a tie is never pruned.
_LAST_IN_LINE = 100.0  # The penalty of a word that is already typed in full.
_MOST_STEPS = 200_000  # Only dozens of vague taps come near this.


class Search:
    """It holds the state of one call at a time, so a thread needs its own."""

    def __init__(self, fitted: Mapping[str, float]) -> None:
        self._passed_over = -log(fitted["passed_over"])
        self._unfinished = -log(fitted["unfinished"])
        self._bar_margin = -log(fitted["bar_noise"])
        self._correction_margin = -log(fitted["correction_noise"])
        self._one_edit_margin = -log(fitted["one_edit_noise"])
        self._two_edits_margin = -log(fitted["two_edits_noise"])
        self._bar_edit_margin = -log(fitted["bar_edit_noise"])
        self._uncommon = -log(fitted["bar_edits_below"])
        self._unlikely = -log(fitted["two_edits_below"])
        self._worst = -log(fitted["least_score"])
        self._split_lift = log(fitted["split_lift"])
        self._ranking, self._splits = Ranking(), Ranking()
        self._shown = [0] * 512

    def bar(
        self, sources: list[Source], unwanted: Collection[str], slots: int, edits: int
    ) -> list[Candidate]:
        """Which word is being typed? Words that earlier bars showed give way.

        Those bars follow from the keys, so they are found again here, though without edits.
        """
        self._begin(sources, unwanted, False)
        self._gives_way = True
        for back in range(len(sources[0].typed), 0, -1):
            self._rank(slots, back, 0)
            for at in range(min(self._ranking.size, 512 - self._shown_count)):
                self._shown[self._shown_count] = self._ranking.name[at]
                self._shown_count += 1
        self._rank(slots, 0, edits)
        return self._end()

    def completions(
        self, sources: list[Source], unwanted: Collection[str], count: int
    ) -> list[Candidate]:
        """The likeliest words that begin with the keys, whatever earlier bars showed."""
        self._begin(sources, unwanted, False)
        self._rank(count, 0, 0)
        return self._end()

    def corrections(
        self,
        sources: list[Source],
        unwanted: Collection[str],
        as_typed: float,
        completion: float,
        edits: int,
    ) -> tuple[list[Candidate], list[Split], float]:
        """Which other word was meant, if it ends here?

        Also the likeliest ways to read the keys as two words, and the best score of a blocked word.
        A correction is noise if it is far behind the word `as_typed`, or the best `completion`.
        That spares most keys, which are on their way to a likely word, most of the search.
        """
        self._begin(sources, unwanted, True)
        explained = -log(max(as_typed, completion, 1e-300))
        ceiling = min(self._correction_margin - log(as_typed + 1e-300), self._worst)
        self._ranking.start(
            3, self._correction_margin, min(ceiling, explained + self._one_edit_margin)
        )
        self._splits.start(2, _NEVER, _NEVER)
        self._walk(0, min(edits, 1))
        if edits > 1:
            self._walk_further(2, min(explained, self._ranking.best), self._two_edits_margin)
        self._ranking.finish()
        splits = self._found_splits()
        return self._end(), splits, exp(-self._blocked_cost)

    def _begin(self, sources: list[Source], unwanted: Collection[str], whole: bool) -> None:
        self._sources = sources
        self._unwanted = unwanted or None
        self._whole, self._gives_way = whole, False
        self._shown_count = self._steps = 0
        self._blocked_cost = self._cap = _NEVER
        self._first_word = -1

    def _rank(self, slots: int, back: int, edits: int) -> None:
        """The bar at `back` keys ago."""
        limit = self._worst
        for _ in range(2):  # The second time, it is known from the start what is noise.
            self._ranking.start(slots, self._bar_margin, limit)
            self._cap = _NEVER
            self._walk(back, 0)
            for most in range(1, edits + 1):
                self._walk_further(most, self._ranking.best, self._bar_edit_margin)
            if self._ranking.finish():
                break
            limit = self._ranking.doubt_limit

    def _walk_further(self, edits: int, nearest: float, margin: float) -> None:
        """Only if the `nearest` word with fewer edits is unlikely, and within `margin` of it."""
        if nearest > (self._unlikely if edits > 1 else self._uncommon):
            self._cap = nearest + margin
            self._walk(0, edits)

    def _walk(self, back: int, edits: int) -> None:
        # A word that beats the ceiling gets over 1/n of that score from one of n sources.
        share = log(len(self._sources)) + _SLACK if len(self._sources) > 1 else _SLACK
        for index in range(len(self._sources)):
            source = self._sources[index]
            self._length = len(source.typed) - back
            if self._length >= source.least_keys:
                self._index, self._back, self._edits = index, back, edits
                self._source, self._trie, self._errors = source, source.trie, source.errors
                self._nodes = source.trie.nodes
                self._use(source.distribution)
                self._allowance = _NEVER if source.pinned else share - source.weight_cost
                self._visit(0, 0, 0.0, 0 if source.pinned else edits)

    def _use(self, words: Distribution) -> None:
        self._words, self._head = words, 0

    def _visit(self, node: int, at: int, cost: float, edits: int) -> None:
        """The keys before `at` have led to `node` at this cost, with `edits` still allowed."""
        self._steps += 1
        if not self._has_word(node, self._room(cost)) or self._steps > _MOST_STEPS:
            return
        if at == self._length:
            self._arrive(node, cost, edits)
            if not self._whole:
                return
        else:
            self._follow(node, at, cost, edits)
        if self._whole and edits == self._edits == 1 and 0 < at < self._length:
            self._split(self._trie.word(node), at, cost)
        if edits and self._has_word(node, self._room(cost + self._errors.cheapest)):
            self._edit(node, at, cost, edits - 1)

    def _follow(self, node: int, at: int, cost: float, edits: int) -> None:
        """The ways on that take no edit."""
        letters = self._nodes[node].letters & self._source.letters[at]
        while letters & _OWN_BITS:
            self._hit(self._trie.first_child(node, letters & -letters), at, cost, edits)
            letters &= letters - 1
        if letters:
            first = self._trie.first_child(node, letters & -letters)
            for child in range(first, self._nodes[node + 1].first):
                if letter_bit(self._nodes[child].letter) & letters:
                    self._hit(child, at, cost, edits)

    def _hit(self, child: int, at: int, cost: float, edits: int) -> None:
        letter = self._nodes[child].letter
        if (step := self._source.hit_cost(letter, at)) < _NEVER:
            self._visit(child, at + 1, cost + step, edits)
        if letter == _APOSTROPHE and at:
            self._visit(child, at, cost + self._errors.apostrophe, edits)
        elif letter > 127 and at + 1 < self._length:
            row = self._errors.row(letter)
            step = self._source.touch_cost(self._errors.plain[row, 1], at)
            step += self._source.touch_cost(self._errors.plain[row, 2], at + 1)
            if step < _NEVER:
                self._visit(child, at + 2, cost + step + self._errors.accent, edits)

    def _edit(self, node: int, at: int, cost: float, edits: int) -> None:
        """The ways on that take one edit, after which `edits` are still allowed."""
        length, edge = self._length, self._errors.edge
        least = self._words.backoff_cost + self._nodes[node].least
        least = min(least, self._least_listed(self._nodes[node].head))
        place = 0 if at == 0 else 2 if at == length - 1 else 1
        key, typed = self._source.row[at], cost + self._source.key_cost[at]
        if at < length:
            before = self._source.row[at - 1] if at else edge
            after = self._source.row[at + 1] if at + 1 < length else edge
            extra = min(self._errors.extra[before, key], self._errors.extra[after, key])
            self._try(node, at + 1, typed + extra + self._errors.extra_at[place], edits, least)
        previous = self._errors.row(self._nodes[node].letter) if node else edge
        missing = cost + self._errors.missing_at[0 if at == 0 else 2 if at == length else 1]
        for child in range(self._nodes[node].first, self._nodes[node + 1].first):
            letter = self._nodes[child].letter
            row = self._errors.rows[letter] if letter < len(self._errors.rows) else 0
            self._try(child, at, missing + self._errors.missing[previous, row], edits, least)
            if at == length or letter == self._source.key[at]:
                continue
            wrong = self._errors.wrong[row, key] + self._errors.wrong_at[place]
            self._try(child, at + 1, typed + wrong, edits, least)
            if at + 1 < length and letter == self._source.key[at + 1]:
                swapped = self._errors.swapped[row, key] + self._source.key_cost[at + 1]
                swapped += self._errors.swapped_at[0 if at == 0 else 2 if at + 2 == length else 1]
                if (second := self._trie.child(child, self._source.key[at])) >= 0:
                    self._try(second, at + 2, typed + swapped, edits, least)

    def _try(self, node: int, at: int, cost: float, edits: int, least: float) -> None:
        """Visits, unless quick tests show that it leads nowhere. No word there is below `least`."""
        room = self._room(cost) - least
        edits *= room >= self._errors.cheapest
        left = self._length - at
        lengths = self._nodes[node].lengths >> min(7, max(0, left - edits))
        if self._whole:
            lengths &= (2 << min(left, edits) + edits) - 1
        goes_on = (self._nodes[node].letters & self._source.letters[at] != 0) | (not left)
        if (room >= 0) & (lengths != 0) & (goes_on | (edits != 0)):  # One branch to mispredict.
            self._visit(node, at, cost, edits)

    def _has_word(self, node: int, room: float) -> bool:
        """False if every word under a node costs more than this."""
        if self._words.backoff_cost + self._nodes[node].least <= room:
            return True
        return self._least_listed(self._nodes[node].head) <= room

    def _least_listed(self, head: int) -> float:
        if head != self._head:  # All the nodes under one of the third level have its head.
            self._head, self._head_cost = head, self._words.least_listed(head)
        return self._head_cost

    def _room(self, cost: float) -> float:
        """The most that a word may cost in this source, after keys that cost so much."""
        ceiling = min(self._ranking.doubt_ceiling, self._cap) if cost else self._ranking.ceiling
        return ceiling + self._allowance - cost

    def _arrive(self, node: int, cost: float, edits: int) -> None:
        """The keys are used up."""
        word = self._trie.word(node)
        if word >= 0 and self._first_word >= 0:
            self._offer_split(word, cost)
        elif word >= 0 and self._trie.flags[word] & (_OFFERED | _BLOCKED):
            room, head = self._room(cost), longer_head(self._nodes[node].head, 0)
            if (
                self._words.backoff_cost + self._words.unigrams.cost(word) <= room
                or self._least_listed(head) <= room
            ):
                self._offer(word, self._words.cost(word), cost)
        if self._whole:
            return
        if edits < self._edits and not self._source.pinned:
            if self._length < 3:
                return  # A letter or two with an edit would match most of the vocabulary.
            cost += self._unfinished
        self._offer_longer(node, cost)

    def _offer_longer(self, node: int, cost: float) -> None:
        """The longer words under a node. Each row gives those that no longer context lists."""
        low, high = self._nodes[node].low + self._nodes[node].is_word, self._nodes[node].high
        backoff = 0.0
        words: Distribution | None = self._words if low < high else None
        while words is not None:
            row = words.row
            least = row.least(self._nodes[node].head) if row.order > 1 else self._nodes[node].least
            if backoff + least <= self._room(cost):
                at, stop = row.place(low), row.place(high)
                while (at := row.seek(at, stop, self._room(cost) - backoff)) < stop:
                    word = row.word(at)
                    if self._trie.flags[word] & _OFFERED and not self._words.lists(word, words):
                        self._offer(word, backoff + row.cost(at), cost)
                    at += 1
            backoff += row.backoff_cost
            words = words.shorter

    def _offer(self, word: int, word_cost: float, typing_cost: float) -> None:
        """Mixes a word's sources. It goes by its last own source, or else its likeliest model."""
        mask, as_typed = self._trie.flags[word], word == self._source.word[self._length]
        if as_typed and self._whole:
            return
        if mask & _BLOCKED and self._whole:
            cost = typing_cost + self._source.weight_cost + word_cost
            self._blocked_cost = min(self._blocked_cost, cost)
        if not mask & _OFFERED:
            return
        cost = least = self._source.word_cost(word, word_cost, self._length)
        if cost > self._room(typing_cost) + self._source.weight_cost:
            return
        if self._unwanted is not None and self._trie.tokens[word] in self._unwanted:
            return
        name, unlisted, pinned = self._index << 20 | word, mask & _UNLISTED != 0, False
        capital = self._trie.capitals[word] > 127
        if len(self._sources) > 1:
            total, least = 0.0, _NEVER * 100
            for index in range(len(self._sources)):
                source = self._sources[index]
                number = (
                    word if source is self._source else source.trie.find(self._trie.tokens[word])
                )
                if number < 0 or not source.trie.flags[number] & _OFFERED:
                    continue
                part = source.word_cost(
                    number, source.distribution.cost(number), len(source.typed) - self._back
                )
                total += exp(-part)
                unlisted = unlisted and source.trie.flags[number] & _UNLISTED != 0
                pinned = pinned or (source.pinned and part < _NEVER)
                if source.ngrams is None or part < least:
                    name, least = index << 20 | number, part
                    capital = source.trie.capitals[number] > 127
            cost = -log(total)
        penalty = 0.0
        for at in range(self._shown_count):
            penalty += self._passed_over * (self._shown[at] == name)
        # A word that is typed in full is worth a tap only for a capital.
        finished = as_typed and self._gives_way and (self._source.shifted or not capital)
        if pinned or finished:
            penalty = -_LAST_IN_LINE if pinned else _LAST_IN_LINE
        doubtful = not pinned and (typing_cost > 0 or (unlisted and self._length > 0))
        self._ranking.offer(name, typing_cost + cost, penalty, doubtful, not finished)

    def _split(self, word: int, at: int, cost: float) -> None:
        """Reads the other keys as a second word, after a space that was missed or mistyped."""
        if word < 0 or self._source.ngrams is None or not self._is_plain(word):
            return
        # The row for the second word is not here, so it is searched as if that made it likelier.
        cost += self._words.cost(word) - self._split_lift
        edge = self._errors.edge
        mistyped = self._source.key_cost[at] + self._errors.wrong[edge, self._source.row[at]]
        self._first_word = word
        while self._words.shorter is not None:
            self._use(self._words.shorter)
        self._visit(0, at, cost + self._errors.missing[edge, edge], 0)
        if at + 1 < self._length:
            self._visit(0, at + 1, cost + min(mistyped, self._source.touch_cost(_SPACE, at)), 0)
        self._first_word = -1
        self._use(self._source.distribution)

    def _offer_split(self, word: int, cost: float) -> None:
        if self._is_plain(word):
            name = (self._index << 20 | self._first_word) << 20 | word
            cost += self._source.weight_cost
            self._splits.offer(name, cost, self._words.cost(word), False, False)

    def _is_plain(self, word: int) -> bool:
        return self._trie.flags[word] & (_OFFERED | _UNLISTED) == _OFFERED

    def _end(self) -> list[Candidate]:
        """Lets go of the sources, which hold what was typed and keep a replaced model alive."""
        found = self._candidates()
        self._sources, self._unwanted = [], None
        self._source = None  # type: ignore[assignment]
        return found

    def _candidates(self) -> list[Candidate]:
        found = []
        for at in range(self._ranking.size):
            source, word = (
                self._sources[self._ranking.name[at] >> 20],
                self._ranking.name[at] & 0xFFFFF,
            )
            order = 0
            for model in self._sources:
                if model.ngrams is not None:
                    number = word if model is source else model.trie.find(source.trie.tokens[word])
                    order = max(order, model.ngrams.order(number) if number >= 0 else 0)
            found.append((exp(-self._ranking.cost[at]), source, word, order))
        return found

    def _found_splits(self) -> list[Split]:
        found = []
        for at in range(self._splits.size):
            if self._splits.claim[at] <= self._ranking.doubt_ceiling:
                name, cost = self._splits.name[at], self._splits.cost[at] + self._split_lift
                found.append(
                    (exp(-cost), self._sources[name >> 40], name >> 20 & 0xFFFFF, name & 0xFFFFF)
                )
        return found
