"""Typo correction with the full model, beside SymSpell. Shares are in percent."""

from importlib.resources import files

from symspellpy import SymSpell, Verbosity

from benchmarks.common import messages, replay_in_process, show
from foreword import Options, Policy, Predictor
from foreword_simulator.autocorrect import type_straight_through
from foreword_simulator.habits import Habits
from foreword_simulator.mistakes import Mistake
from foreword_simulator.replay import Setup
from foreword_simulator.subjects import LocalModel
from foreword_simulator.word_error import word_error
from foreword_simulator.words import WORD, fold

ONE_IN_EIGHT = 0.125
TOUCH_SPREAD = 0.29  # It spoils 38% of mail's words.


def symspell():
    """As `foreword`, with no context. The first correction of any word that it lacks is sure."""
    speller = SymSpell(max_dictionary_edit_distance=2)
    speller.load_dictionary(str(files("symspellpy") / "frequency_dictionary_en_82_765.txt"), 0, 1)

    def correct(before, word):
        found = [item.term for item in speller.lookup(fold(word), Verbosity.ALL)[:3]]
        return found, bool(found) and found[0] != fold(word)

    def changes(before, word):
        return fold(word) not in speller.words and bool(speller.lookup(fold(word), Verbosity.TOP))

    return correct, changes


def outcome(before, word, corrections):
    """What each correction leaves after `before`, and whether the first is sure."""
    results = (
        fold((before + word).removesuffix(each.replaces) + each.text) for each in corrections
    )
    found = [result.removeprefix(fold(before)) for result in results]
    return found, bool(found) and corrections[0].apply_on_space


def foreword(model):
    """Two functions of the text before a word, and the word."""
    predictor = Predictor.open(model)

    def correct(before, word):
        return outcome(before, word, predictor.bar(before + word, Options()).corrections)

    def changes(before, word):
        found, sure = correct(before, word)
        return sure and found[0] != fold(word)

    return correct, changes


def real_typos(data):
    """The text before each, the typo, and the word meant."""
    rows = (line.split("\t") for line in messages([data.held_out("typos.tsv")]))
    return [(f"{before} ".lstrip(), typo, meant) for before, typo, meant in rows]


def shares(cases, outcomes):
    """Among the three, first, space fixes and precision."""
    among = first = fixed = sure = 0
    for (*_, meant), (found, is_sure) in zip(cases, outcomes, strict=True):
        among += fold(meant) in found
        first += (is_first := found[:1] == [fold(meant)])
        fixed += is_first and is_sure
        sure += is_sure
    return [100 * count / len(cases) for count in (among, first, fixed)] + [100 * fixed / sure]


def harm(changes, texts):
    changed = [changes(text[: w.start()], w[0]) for text in texts for w in WORD.finditer(text)]
    return 100 * sum(changed) / len(changed)


def straight_through(model, texts, **habits):
    setup = Setup(habits=Habits(**habits))
    return word_error(LocalModel("", model).replay(type_straight_through, texts, setup).transcripts)


def show_real_typos(model, data):
    cases = real_typos(data)
    clean = messages(data.mail), messages(data.web)
    rows = [
        [
            name,
            *shares(cases, [correct(*case[:2]) for case in cases]),
            *(harm(changes, texts) for texts in clean),
        ]
        for name, (correct, changes) in {
            "Foreword": foreword(model),
            "SymSpell": symspell(),
        }.items()
    ]
    headers = ["Among three", "First", "Space fixes", "Precision", "Harm, mail", "Harm, web"]
    show([f"{len(cases):,} typos", *headers], rows, floatfmt=["", *[".1f"] * 4, ".3f", ".3f"])


def show_word_error(model, mail):
    typists = {
        "One word in eight": {"mistake_rate": ONE_IN_EIGHT},
        "One in eight, of every kind": {"mistake_rate": ONE_IN_EIGHT, "mistakes": [*Mistake]},
        "Touches, without taps": {"touch_spread": TOUCH_SPREAD, "sends_taps": False},
        "Touches, with taps": {"touch_spread": TOUCH_SPREAD},
    }
    errors = {name: straight_through(model, mail, **habits) for name, habits in typists.items()}
    rows = [[name, 100 * e.before, 100 * e.after, 100 * e.mended] for name, e in errors.items()]
    show(["Word error on mail", "As typed", "After", "Mended"], rows)

    # One kind at a time, so that the rare ones have enough words.
    rows = []
    for kind in Mistake:
        error = straight_through(model, mail, mistake_rate=ONE_IN_EIGHT, mistakes=[kind])
        rows.append([kind, error.by_kind[kind].wrong_words, 100 * error.by_kind[kind].mended])
    show(["Mistake", "Wrong words", "Mended"], rows, floatfmt=".1f")


def show_savings(model, data):
    def savings(paths, policy=None, **habits):
        return (
            100 * replay_in_process(model, messages(paths), policy, **habits)["keystroke_savings"]
        )

    rows = [
        [name, savings(paths, Policy(correct_typos=False)), savings(paths)]
        for name, paths in (("Web", data.web), ("Mail", data.mail))
    ]
    show(["A clean typist's savings", "With --no-typos", "By default"], rows)
    row = [savings(data.mail, touch_spread=TOUCH_SPREAD, sends_taps=on) for on in (False, True)]
    show(["Savings with touches", "Without taps", "With taps"], [["Mail", *row]])


def main(data):
    show_real_typos(data.full_model, data)
    show_word_error(data.full_model, messages(data.mail))
    show_savings(data.full_model, data)
