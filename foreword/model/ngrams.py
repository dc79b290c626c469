"""An n-gram model over any store, with the rows that it has read lately."""

from collections import OrderedDict
from collections.abc import Sequence

from foreword.model.codec import Codec
from foreword.model.distribution import Distribution, Layout, Row
from foreword.model.header import decode_description, decode_vocabulary
from foreword.model.pages import find_row

CACHE_BYTES = 40_000_000
_CONTEXT_BYTES = 250  # A context and its place in the cache.
_ROW_BYTES = 250

History = tuple[int, ...]  # The numbers of a context's tokens, newest last.


class Pages:
    """What a history needs from a store. The caller leaves `pages` empty if the store is away."""

    def __init__(self, history: History, keys: list[bytes], shorter: Distribution) -> None:
        self.history = history
        self.keys = keys
        self.shorter = shorter  # That of the longest context that is held.
        self.pages: Sequence[bytes] = ()


class NgramModel:
    """It does no I/O: its caller fetches the pages that `look_up` asks for."""

    def __init__(self, header: bytes, cache_bytes: int = CACHE_BYTES) -> None:
        self.description = decode_description(header)
        self.vocabulary = decode_vocabulary(header)
        self.codec = Codec(len(self.vocabulary.tokens))
        self.layout = Layout(self.vocabulary.tokens)
        self.unigrams = Distribution(Row(self.vocabulary.unigrams.tobytes(), self.layout, 1.0, 1))
        # A version never changes, so nothing goes stale.
        self._held: OrderedDict[History, Distribution] = OrderedDict()
        self._room = cache_bytes

    def look_up(self, history: History) -> Distribution | Pages:
        """A history's distribution if it is held, or else what `read` needs to make it."""
        for start in range(len(history)):
            if (found := self._held.get(history[start:])) is not None:
                self._touch(history[start:])
                break
        else:
            start, found = len(history), self.unigrams
        return Pages(history, self.codec.keys(history)[-start:], found) if start else found

    def read(self, fetched: Pages) -> Distribution:
        """With no pages, it backs off to the rows that were held."""
        found, history = fetched.shorter, fetched.history
        for key, page in zip(fetched.keys, fetched.pages, strict=False):
            context = history[-key[0] :]
            if context in self._held:  # Another request has brought it meanwhile.
                found = self._held[context]
                continue
            if row := find_row(page, key):
                found = Distribution(Row(row[0], self.layout, row[1], key[0] + 1), found)
            self._held[context] = found
            self._room -= _size(context, found)
        self._touch(history)
        while self._room < 0:
            context, evicted = self._held.popitem(last=False)
            self._room += _size(context, evicted)
        return found

    def _touch(self, context: History) -> None:
        """A distribution keeps its shorter ones alive, so those must be evicted after it."""
        while context:
            if context in self._held:
                self._held.move_to_end(context)
            context = context[1:]


def _size(context: History, distribution: Distribution) -> int:
    row = distribution.row
    is_its_own = row.order == len(context) + 1
    return _CONTEXT_BYTES + is_its_own * (_ROW_BYTES + row.nbytes)
