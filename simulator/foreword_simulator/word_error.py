"""Word error before and after correction, as docs/simulator.md defines it."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import LCSseq

from foreword_simulator.autocorrect import Outcome
from foreword_simulator.mistakes import Mistake
from foreword_simulator.streams import ratio
from foreword_simulator.words import WORD, fold

MISSED_KEY = "missed-key"  # The kind of a word that only `Touches` spoilt.


@dataclass(frozen=True)
class KindOfError:
    wrong_words: int
    before: float
    after: float
    mended: float


@dataclass(frozen=True)
class WordError:
    """`before`, `after` and `spoilt` are shares of all words, and `mended` of the wrong ones."""

    words: int
    before: float | None
    after: float | None
    mended: float | None
    spoilt: float | None
    """Typed rightly, and wrong after a correction."""
    by_kind: dict[str, KindOfError]


def word_error(outcomes: Sequence[Outcome]) -> WordError:
    words = spoilt = 0
    wrong, left = Counter[str](), Counter[str]()
    for outcome in outcomes:
        meant = WORD.findall(outcome.message)
        cased = {at for at, kind in outcome.mistakes.items() if kind == Mistake.DROPPED_CAPITAL}
        before, after = (wrong_words(meant, t, cased) for t in (outcome.typed, outcome.corrected))
        words += len(meant)
        spoilt += len(after - before)
        wrong.update(str(outcome.mistakes.get(at, MISSED_KEY)) for at in before)
        left.update(str(outcome.mistakes.get(at, MISSED_KEY)) for at in before & after)
    return WordError(
        words=words,
        before=ratio(wrong.total(), words),
        after=ratio(left.total() + spoilt, words),
        mended=ratio(wrong.total() - left.total(), wrong.total()),
        spoilt=ratio(spoilt, words),
        by_kind={
            kind: KindOfError(count, count / words, left[kind] / words, 1 - left[kind] / count)
            for kind in (*map(str, Mistake), MISSED_KEY)
            if (count := wrong[kind])
        },
    )


def wrong_words(meant: Sequence[str], text: str, cased: Collection[int] = ()) -> set[int]:
    """The numbers of the words that a text lacks, by its longest alignment with them.

    A word too many counts against the one before it. The words in `cased` need their capital.
    """
    shown = WORD.findall(text)
    wrong = set(range(len(meant)))
    meant_end = shown_end = 0
    blocks = LCSseq.editops(list(map(fold, meant)), list(map(fold, shown))).as_matching_blocks()
    beside_extras = set()
    for meant_at, shown_at, size in blocks:  # The last is empty, and marks both ends.
        if meant and meant_at == meant_end and shown_at > shown_end:
            beside_extras.add(max(meant_at - 1, 0))
        meant_end, shown_end = meant_at + size, shown_at + size
        for at, word in enumerate(shown[shown_at:shown_end], meant_at):
            if at not in cased or word[0] == meant[at][0]:
                wrong.remove(at)
    return wrong | beside_extras
