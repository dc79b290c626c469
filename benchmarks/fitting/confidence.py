"""When a correction is sure, from what the engine knew of words whose meaning is known."""

import random
from collections import Counter
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from foreword import Keyboard, Options, Predictor
from foreword.engine.confidence import CASES, SITUATIONS, Evidence, groups
from foreword.engine.fitted import FITTED
from foreword.language import get_language
from foreword_simulator.mistakes import Mistake, mistype
from foreword_simulator.words import WORD, fold

PRECISION = 0.935  # On real typos. The threshold is the lowest that reaches it.
# How much an example of each origin counts. Changing a name is the worst that can happen.
WEIGHTS = {"clean": 2, "name": 2, "lower-case name": 0.3, "typo": 1, "sloppy": 1, "touched": 1}
_BETWEEN_WORDS = 6
_PRIOR = 0.02
_ENGLISH = get_language("en")
_GROUPS = list(
    dict.fromkeys(g for kind in product(SITUATIONS, CASES, (False, True)) for g in groups(*kind))
)
_JOINING = (Mistake.DROPPED_SPACE, Mistake.LETTER_FOR_SPACE)
# As in the simulator's usual mistakes, with a few of the others.
_KINDS = {
    **dict.fromkeys((Mistake.NEIGHBOUR, Mistake.SWAP, Mistake.DROPPED_LETTER), 4),
    **dict.fromkeys((Mistake.EXTRA_LETTER, Mistake.DROPPED_SPACE), 4),
    **dict.fromkeys((Mistake.LETTER_FOR_SPACE, Mistake.TWO_SLIPS, Mistake.DIGIT), 1),
    Mistake.STRAY_SPACE: 3,
}


class Case(NamedTuple):
    origin: str
    typed: str
    meant: str
    taps: tuple = ()


class _Recorder:
    """Stands in for the regression, and lets every correction through that nothing else stops."""

    def of(self, situation, case, has_taps, evidence):
        self.seen = groups(situation, case, has_taps), evidence
        return 1.0


def _clean(lines):
    for line in lines:
        for word in WORD.finditer(line):
            yield Case("clean", line[: word.end()], line[: word.end()])


def _names(lines):
    """Words with a capital in mid-sentence, moved to the start of one, and typed without it."""
    names = {}
    for line in lines:
        for before, word in pairwise(WORD.finditer(line)):
            if word[0].istitle() and before[0].islower() and word.start() == before.end() + 1:
                names[word[0]] = line[: word.start()] + word[0].lower()
    for name, in_lower_case in names.items():
        yield Case("name", name, name)
        yield Case("lower-case name", in_lower_case, in_lower_case)


def _sloppy(lines, chance):
    for line in lines:
        for word, following in pairwise(WORD.finditer(line)):
            before, pair = line[: word.start()], line[word.start() : following.end()]
            if "'" in word[0] and chance.random() < 0.4:
                yield Case("sloppy", before + word[0].replace("'", ""), before + word[0])
                yield Case("sloppy", before + pair.replace("'", "", 1), before + pair)
            elif chance.random() < 0.06:
                (kind,) = chance.choices(list(_KINDS), list(_KINDS.values()))
                meant = pair if kind in _JOINING else word[0]
                typed, made = mistype(meant, 1, [kind], _ENGLISH, chance)
                if made:
                    yield Case("sloppy", before + typed, before + meant)


def _touched(lines, chance):
    keyboard = Keyboard(_ENGLISH.layout)
    for line in lines:
        for word in WORD.finditer(line):
            if not set(word[0].lower()) <= set(keyboard.centres):
                continue
            centres = map(keyboard.centre, word[0].lower())
            taps = [keyboard.tap(*(chance.gauss(at, keyboard.spread) for at in c)) for c in centres]
            keys = (tap.keys[0].text for tap in taps)
            typed = "".join(
                k.upper() if c.isupper() else k for k, c in zip(keys, word[0], strict=True)
            )
            yield Case("touched", line[: word.start()] + typed, line[: word.end()], tuple(taps))


def _cases(set_aside):
    chance, lines = random.Random(0), set_aside.mixed(1)
    yield from _clean(lines)
    yield from _names(lines)
    for before, typo, word in set_aside.typos:
        yield Case("typo", f"{before} {typo}".lstrip(), f"{before} {word}".lstrip())
    yield from _sloppy(lines, chance)
    yield from _touched(set_aside.mixed(4), chance)


def _examples(path, cases, edited):
    """For each case with a correction to judge: it, groups, evidence, share, and if it is right."""
    predictor = Predictor.open(path)
    predictor.models[0].confidence = recorder = _Recorder()
    for case in cases:
        recorder.seen = None
        found = predictor.bar(case.typed, Options(1, taps=case.taps)).corrections
        if not (recorder.seen and found and found[0].apply_on_space):
            continue
        result = fold(case.typed.removesuffix(found[0].replaces) + found[0].text)
        if result == fold(case.typed):
            continue
        # Blogs and tweets have their own typos, and leave apostrophes off.
        is_habit = result.replace("'", "") == fold(case.typed).replace("'", "")
        doubtful = is_habit or recorder.seen[1].misspelt
        if case.origin == "clean" and doubtful and case.typed not in edited:
            continue
        share = found[0].probability / sum(each.probability for each in found)
        yield case, *recorder.seen, share, result == fold(case.meant)


def fit(set_aside):
    FITTED["sure"] = {"with_taps": 0.0, "without_taps": 0.0}
    cases = list(_cases(set_aside))
    edited = {case.typed for case in _clean(set_aside.lines["news"])}
    examples = [each for path in set_aside.models for each in _examples(path, cases, edited)]
    return _regress(set_aside, cases, examples)


def _regress(set_aside, cases, examples):
    judged, named, evidence, share, right = zip(*examples, strict=True)
    member = np.array([[group in each for group in _GROUPS] for each in named], float)
    evidence, share, right = np.array(evidence, float), np.array(share), np.array(right)
    origin = np.array([case.origin for case in judged])
    weight = np.array([WEIGHTS[each] for each in origin], float)
    # A simulated stray space falls anywhere, but people put theirs between words: "some thing".
    between_words = evidence[:, Evidence._fields.index("frequency")] < 1
    weight[right & between_words & (member[:, _GROUPS.index("joined")] > 0)] *= _BETWEEN_WORDS

    def mistaken(weights):
        return special.expit(((member @ weights.reshape(len(_GROUPS), -1)) * evidence).sum(axis=1))

    def loss(weights):
        mistake = mistaken(weights)
        chance = (share * mistake).clip(1e-9, 1 - 1e-6)
        value = -weight @ np.log(np.where(right, chance, 1 - chance)) + _PRIOR * weights @ weights
        slope = weight * (1 - mistake) * np.where(right, -1, chance / (1 - chance))
        return value, (member.T @ (slope[:, None] * evidence)).ravel() + 2 * _PRIOR * weights

    start = np.zeros(len(_GROUPS) * evidence.shape[1])
    weights = optimize.minimize(
        loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 600}
    ).x
    chance = share * mistaken(weights)

    steps = np.arange(0.2, 0.99, 0.01).round(2).tolist()
    typo, touched = origin == "typo", origin == "touched"
    was_right = np.array([fold(case.typed) == fold(case.meant) for case in judged])
    gain = right.astype(int) - was_right
    sure = {
        "without_taps": next(t for t in steps if right[typo & (chance >= t)].mean() >= PRECISION),
        "with_taps": max(steps, key=lambda t: gain[touched & (chance >= t)].sum()),
    }
    applied = chance >= np.where(touched, sure["with_taps"], sure["without_taps"])
    for name in WEIGHTS:
        total = len(set_aside.models) * sum(case.origin == name for case in cases)
        changed = applied & (origin == name)
        mended = (changed & right).sum()
        print(f"{name}: {changed.sum() / total:.3%} changed, {mended / total:.1%} mended")
    harmed = Counter(
        c.typed.split()[-1] for c, a in zip(judged, applied & (origin == "clean"), strict=True) if a
    )
    print(
        "The clean words that it changes most:", *(f"{w} ({n})" for w, n in harmed.most_common(60))
    )
    rows = weights.reshape(len(_GROUPS), -1).round(2).tolist()
    return {"confidence": dict(zip(_GROUPS, rows, strict=True)), "sure": sure}
