"""Whether a keyboard may apply a correction without being asked."""

from typing import NamedTuple

from cython.cimports.libc.math import exp, log

from foreword.engine.casing import Case
from foreword.engine.confidence import Evidence
from foreword.engine.cursor import Cursor
from foreword.engine.fitted import FITTED
from foreword.engine.mixture import Mixture
from foreword.engine.model import Model
from foreword.engine.reply import Suggestion
from foreword.model.distribution import Distribution
from foreword.model.header import Trait

_CLEAR_LEAD = log(3)
_RAREST = 1e-9  # Stands for the frequency of a word that no list has.
_COMMON_COST = 7.0  # Words as common as "with" are seldom halves of a compound.
_NOT_PROSE = ("#", "_", "/", "\\")  # After these come tags, names in code, and paths.
_MISSPELT = int(Trait.MISSPELT)


class Reading(NamedTuple):
    """A correction, and what it came from."""

    suggestion: Suggestion
    cursor: Cursor
    form: str  # "word", "split", "joined" or "earlier".
    token: str
    cost: float  # In this context, before the cost of mistyping it.


def is_sure(leader: Reading, total: float, mixture: Mixture) -> bool:
    """`total` is the probability of all the corrections, and of any blocked word nearby."""
    cursor = leader.cursor
    has_taps = mixture.models[0].taps is not None
    threshold = FITTED["sure"]["with_taps" if has_taps else "without_taps"]
    share = leader.suggestion.probability / total
    if share < threshold:
        return False
    situation, evidence = _evidence(leader, mixture)
    case = "lower" if cursor.case < Case.SHIFT else "opening" if cursor.opens else "name"
    chance = share * cursor.model.confidence.of(situation, case, has_taps, evidence)
    return chance >= threshold and not _is_left_alone(leader, mixture, evidence, has_taps)


def needs_capital(mixture: Mixture) -> bool:
    """False only if some language has the word in lower case, or it has a capital already."""
    for source in mixture.models:  # noqa: SIM110 (A generator would make this a Python function.)
        if not _needs_capital(source.owner):
            return False
    return True


def _needs_capital(cursor: Cursor) -> bool:
    model = cursor.model
    if cursor.case >= Case.SHIFT or not cursor.typed.islower():
        return False
    if cursor.word < 0:
        return True
    if not model.is_capitalised(cursor.word):
        return False
    # A short name, or one that no dictionary has, is as often a slip: "jan" for "can".
    is_doubtful = len(cursor.token) < 4 or not model.lists(cursor.token, cursor.word)
    if is_doubtful and cursor.token not in model.language.always_capital:
        return model.language.nouns_have_capitals and model.offers(cursor.token)
    return model.offers(cursor.token) and not cursor.context.before.endswith(_NOT_PROSE)


def frequency(model: Model, token: str, word: int, words: Distribution) -> float:
    """The probability of a token, numbered `word` or -1, by the model or the frequency list."""
    elsewhere = max(_RAREST, model.frequencies.of(token)) * exp(-words.backoff_cost)
    return max(elsewhere, words.probability(word)) if word >= 0 else elsewhere


def _evidence(leader: Reading, mixture: Mixture) -> tuple[str, Evidence]:
    cursor = leader.cursor
    model, token, word = cursor.model, cursor.token, cursor.word
    source = mixture.source_of(cursor)
    listed = model.frequencies.of(token)
    if leader.form in ("joined", "earlier"):
        situation = leader.form
    elif not model.lists(token, word):
        situation = "seen" if listed or word >= 0 else "unseen"
    else:
        situation = "habit" if _is_habit(leader) else "listed"
    score = leader.suggestion.probability / mixture.scale
    leader_frequency = 1.0
    for part in leader.token.split():
        leader_frequency *= max(_RAREST, model.frequencies.of(part))
    as_typed = frequency(model, token, word, source.distribution) * cursor.weight
    return situation, Evidence(
        1.0,
        leader.cost / 10,
        (-log(score) - leader.cost - source.typed_cost()) / 10,
        -log(leader_frequency) / 10,
        -log(as_typed) / 10,
        -log(max(_RAREST, listed)) / 10,
        model.spelling.cost(token + " ") / 10,
        1 / len(token),
        word >= 0 and bool(model.traits[word] & _MISSPELT),
        leader.form == "split",
        leader.token[:-1] in (token, token[:-1]) or leader.token == token[:-1],
        _is_name(leader),
    )


def _is_name(leader: Reading) -> bool:
    word = leader.cursor.model.trie.find(leader.token)
    return word >= 0 and leader.cursor.model.trie.capitals[word] > 127


def _is_habit(leader: Reading) -> bool:
    bare = leader.cursor.model.language.unaccented(leader.token)
    return bare.replace("'", "") == leader.cursor.token


def _is_left_alone(leader: Reading, mixture: Mixture, evidence: Evidence, has_taps: bool) -> bool:
    """The kinds of word that are never changed, however likely a mistake looks."""
    cursor = leader.cursor
    model, language, token, typed = cursor.model, cursor.model.language, cursor.token, cursor.typed
    if cursor.context.before.endswith(_NOT_PROSE):
        return True
    if any(s.owner is not cursor and s.owner.model.offers(s.typed) for s in mixture.models):
        return True  # It is right in another language.
    if not has_taps and cursor.case is Case.SHIFT and not cursor.opens and len(token) < 5:
        return not _is_habit(leader)  # Nearly every short string is somebody's name.
    is_right = leader.form == "word" and not has_taps and model.lists(token, cursor.word)
    lead = 10 * (evidence.as_typed - evidence.leader)
    if is_right and (lead < _CLEAR_LEAD or leader.suggestion.order < 2):
        return True  # A right word gives way only to one that this context calls for.
    if evidence.misspelt or _is_habit(leader):
        return False
    if cursor.word < 0 and not has_taps and model.lists(token, -1):
        return True  # The model cannot say that a right word is out of place if it never saw it.
    if not (model.has_dictionary or model.frequencies.least or has_taps):
        return True  # Nothing can tell a slip from a word that the corpus lacked.
    if not has_taps and (len(token) < 2 or not typed[1:].islower()) and leader.form != "joined":
        return True  # An initial, an acronym, or a name like "iOS".
    if not token.isascii() and not set(token) <= {*language.letters, *model.letters[:32], "'"}:
        return True  # A foreign accent is never typed by mistake.
    if len(token) > 2 and leader.form != "joined" and model.block_list.begins(token):
        return True
    if leader.form == "split" and language.compounds and leader.suggestion.order < 2:
        parts = map(model.trie.find, leader.token.split())
        return min(map(model.ngrams.unigrams.cost, parts)) > _COMMON_COST
    variants = language.variants.items() if len(token) > 4 else ()
    return any(leader.token == ours.join(token.rsplit(theirs, 1)) for theirs, ours in variants)
