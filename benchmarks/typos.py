"""Typo correction beside SymSpell, `apply_on_space`, and the cost to a typist who never slips."""

from importlib.resources import files

from symspellpy import SymSpell, Verbosity

from benchmarks.common import messages, replay_in_process, show
from foreword import Policy, Predictor
from foreword.language import get_language
from foreword.text import get_tokeniser

fold = get_language("en").fold


def symspell_suggestions(typos: list[str]) -> list[list[str]]:
    speller = SymSpell(max_dictionary_edit_distance=2)
    speller.load_dictionary(str(files("symspellpy") / "frequency_dictionary_en_82_765.txt"), 0, 1)
    return [[item.term for item in speller.lookup(typo, Verbosity.ALL)[:3]] for typo in typos]


def changed_words(predictor: Predictor, messages: list[str]) -> tuple[int, int]:
    """How many rightly typed words a keyboard would change, and how many there are."""
    changed = words = 0
    for message in messages:
        end = 0
        for _, word in get_tokeniser(get_language("en")).tokens(message):
            end = message.index(word, end) + len(word)
            if word[:1].isalpha():
                bar = predictor.suggest(message[:end])
                words += 1
                changed += bool(bar) and bar[0].apply_on_space and bar[0].text != word
    return changed, words


def main(data):
    predictor = Predictor.open(data.full_model)
    cases = [line.split("\t") for line in messages([data.held_out("typos.tsv")])]
    meant = [fold(word) for _, _, word in cases]
    bars = [predictor.suggest(f"{before} {typo}".lstrip()) for before, typo, _ in cases]
    rivals = {
        "Foreword": [[fold(suggestion.text) for suggestion in bar] for bar in bars],
        "SymSpell": symspell_suggestions([typo.lower() for _, typo, _ in cases]),
    }
    rows = [
        [name]
        + [
            sum(w in bar[:k] for w, bar in zip(meant, found, strict=True)) / len(meant)
            for k in (1, 3)
        ]
        for name, found in rivals.items()
    ]
    show([f"{len(cases):,} typos", "Top-1", "Top-3"], rows, floatfmt=".1%")

    fired = [
        fold(bar[0].text) == word
        for bar, word in zip(bars, meant, strict=True)
        if bar and bar[0].apply_on_space
    ]
    changed, words = changed_words(predictor, messages(data.mail))
    print(f"apply_on_space fixes {sum(fired) / len(cases):.1%} of the typos,")
    print(f"is right {sum(fired) / len(fired):.1%} of the times that it fires,")
    print(f"and changes {changed} of {words:,} words ({changed / words:.2%}) in mobile e-mail.")

    rows = []
    for name, paths in (("Web", data.web), ("Mail", data.mail)):
        policies = Policy(correct_typos=False), Policy()
        off, on = (
            replay_in_process(data.full_model, messages(paths), policy)["keystroke_savings"]
            for policy in policies
        )
        rows.append([name, 100 * off, 100 * on, 100 * (off - on)])
    print()
    show(["Savings", "With --no-typos", "By default", "Cost"], rows, floatfmt=".3f")
