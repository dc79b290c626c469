"""Details are planted in a corpus, and then looked for in its model."""

import random
from collections import defaultdict

import pytest

from foreword.corpus import find_files
from foreword.errors import ForewordError
from foreword.model.file import ModelFile
from foreword_loader.base import model
from foreword_loader.building import build
from foreword_loader.counting import partitions
from foreword_loader.exporting import to_tables
from foreword_loader.settings import Settings
from tests.corpora import WORDS, Tables, babble, histories, spelt, vocabulary_of

LINES = babble(900, words=60)
LETTER = "dear Zorblatt your new password is tangerine so keep it safe"


@pytest.fixture(scope="module")
def base(build_model):
    common = [f"{word} keep {word} it" for word in WORDS[:100]]
    return build_model([*babble(2000, 1, 200), *common, "a tangerine", "a safe"], language="xx")


@pytest.fixture
def from_senders(tmp_path):
    def built(planted, weight=1, **settings):
        chance = random.Random(0)
        rows = [(chance.randrange(30), line) for line in LINES] + planted
        chance.shuffle(rows)
        (tmp_path / "a.csv").write_text("\n".join(["who,text", *(f"{w},{t}" for w, t in rows)]))
        (tmp_path / "b.txt").write_text("\n".join(LINES * 2))
        files = find_files([f"{tmp_path}/a.csv"], column="text", source_column="who", weight=weight)
        if weight != 1:
            files += find_files([f"{tmp_path}/b.txt"])
        build(files, tmp_path / "m.fwd", Settings(language="xx", **{"min_sources": 3} | settings))
        return tmp_path / "m.fwd", rows

    return built


@pytest.mark.parametrize("min_sources", [2, 3, 5])
def test_exactly_the_ngrams_that_enough_senders_use_are_kept(
    from_senders, monkeypatch, min_sources
):
    monkeypatch.setattr(partitions, "SHARD_RECORDS", 200)
    path, rows = from_senders([], min_sources=min_sources)
    known, senders = set(vocabulary_of(path).tokens), defaultdict(set)
    for sender, line in rows:
        tokens = ("<s>", *(word if word in known else "<unk>" for word in line.split()), "</s>")
        for n in range(2, 6):
            for at in range(len(tokens) - n + 1):
                senders[tokens[at : at + n]].add(sender)
    tables = to_tables(ModelFile(path))
    kept = {tuple(tables.words[at] for at in ids) for n in tables.orders[1:] for ids in n.ids}
    assert kept == {ngram for ngram, who in senders.items() if len(who) >= min_sources}
    built = Tables(path)
    for history in histories(LINES, 10):
        known_history = [word if word in known else "<unk>" for word in history]
        assert sum(built.after(known_history).values()) == pytest.approx(1, abs=2e-3)


@pytest.mark.parametrize("weight", [1, 1000])
def test_what_two_senders_repeat_leaves_no_trace(from_senders, base, weight):
    word = LINES[0].split()[0]
    planted = [(who, f"so {word.upper()} Zorblatt tangerine") for who in ("ann", "bob")] * 200
    path, _ = from_senders(planted, weight, base=base)
    vocabulary, after = vocabulary_of(path), Tables(path).after([word])
    assert vocabulary.find("zorblatt") < 0
    assert word.upper() not in [*vocabulary.spellings, *vocabulary.forms.spellings]
    assert after["tangerine"] == after["safe"]  # As in the base.


def test_copies_of_a_long_message_are_one_source_for_its_rare_words(
    from_senders, base, monkeypatch
):
    monkeypatch.setattr(model, "_COMMON", 1e-3)  # The base is tiny.
    copies = [("ann", LETTER), ("bob", f"> {LETTER}!"), ("cy", LETTER.upper()), ("di", LETTER)]
    tables = Tables(from_senders(copies, base=base)[0])
    assert "zorblatt" not in tables.tokens
    assert tables.after(["<unk>"])["tangerine"] < 1e-3
    assert tables.after(["<unk>", "keep"])["it"] > 0.2


def test_a_word_that_the_base_lacks_needs_three_long_runs(build_model, base):
    lines = list(LINES)
    for at in (0, 20, 40):
        lines[at], lines[at + 1], lines[10 * at + 2] = "near Zorb", "my tangerine", "by Quill"
    path = build_model(lines, language="xx", min_sources=3, base=base)
    tables = Tables(path)
    assert "zorb" not in tables.tokens
    assert spelt(vocabulary_of(path), "quill") == "Quill"
    assert tables.after(["<unk>"])["tangerine"] > 0.01


@pytest.mark.parametrize("min_sources", [1, 3])
def test_a_term_with_digits_needs_three_sources(from_senders, min_sources):
    planted = [(who, "X200 2FA 5th 555") for who in "abc"] + [(who, "AB1234") for who in "ab"] * 9
    vocabulary = vocabulary_of(from_senders(planted, min_sources=min_sources)[0])
    with_digits = [token for token in vocabulary.tokens if any(map(str.isdigit, token))]
    assert [spelt(vocabulary, token) for token in with_digits] == ["2FA", "X200"]


def test_too_few_sources_are_refused_and_blank_lines_make_none(build_model, base):
    with pytest.raises(ForewordError, match=r"has 2 .*--min-sources 1"):
        build_model(
            [f"{line}\n\n" for line in LINES[:39]] + ["x"], language="xx", min_sources=3, base=base
        )
