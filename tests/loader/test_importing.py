from collections import Counter

import pytest

from foreword import Predictor
from foreword.corpus import blocks
from foreword.model.file import ModelFile
from foreword_loader import importing
from foreword_loader.count_import import partitions
from foreword_loader.exporting import to_tables
from foreword_loader.formats.arpa import write_arpa
from foreword_loader.importing import import_model
from foreword_loader.settings import Settings
from tests.corpora import PlainKneserNey, Tables, babble, histories

LINES = babble(2000)


@pytest.fixture
def imported(tmp_path):
    def from_text(name, text, **settings):
        (tmp_path / name).write_text(text)
        out = tmp_path / "imported.fwd"
        import_model([str(tmp_path / name)], out, Settings(**{"language": "xx"} | settings))
        return Tables(out)

    return from_text


def arpa(*orders):
    counts = "".join(f"ngram {n}={len(lines)}\n" for n, lines in enumerate(orders, 1))
    sections = "".join(
        f"\n\\{n}-grams:\n" + "\n".join(lines) + "\n" for n, lines in enumerate(orders, 1)
    )
    return f"\\data\\\n{counts}{sections}\n\\end\\\n"


def exported(path):
    with path.with_suffix(".arpa").open("wb") as file:
        write_arpa(to_tables(ModelFile(path)), file)
    return path.with_suffix(".arpa").read_text()


def count_table(lines, orders, least=1):
    counts = Counter(
        " ".join(tokens[at : at + n])
        for tokens in (["<s>", *line.split(), "</s>"] for line in lines)
        for n in orders
        for at in range(len(tokens) - n + 1)
    )
    return "ngram,count\n" + "".join(
        f"{k},{count}\n" for k, count in counts.items() if count >= least
    )


def test_a_model_that_can_be_checked_on_paper(imported):
    unigrams = ["-1 a -0.30103", "-0.30103 b -1", "-0.39794 c"]
    tables = imported("m.arpa", arpa(unigrams, ["-2 a b"], ["-0.09691 c a c"]))
    assert tables.after(("a",))["b"] == pytest.approx(0.01, 1e-3)  # Less than backing off gives.
    assert tables.after(("a",))["c"] == pytest.approx(0.5 * 0.4, 1e-3)
    assert tables.after(("b",))["c"] == pytest.approx(0.1 * 0.4, 1e-3)  # A weight with no n-grams.
    assert tables.after(("c", "a"))["c"] == pytest.approx(0.8, 1e-3)  # Its suffix is missing.


def test_unigrams_alone_make_a_model(imported):
    for name, text in (
        ("m.arpa", arpa(["-1 rare", "-0.1 common"])),
        ("m.csv", "rare,1\ncommon,9\n"),
    ):
        predictor = Predictor(imported(name, text).file)
        assert [s.text for s in predictor.suggest("any ")] == ["common", "rare"]


def test_spellings_of_one_word_add_up_and_numbers_become_a_placeholder(imported):
    tables = imported(
        "m.arpa", arpa(["-1 The", "-0.5229 the", "-1 1984", "-1 555-0100", "-1 London"])
    )
    assert tables.after(())["the"] == pytest.approx(0.4, 1e-3)
    assert tables.after(())["<num>"] == pytest.approx(0.2, 1e-3)
    assert [s.text for s in Predictor(tables.file).suggest("in ")] == ["the", "London"]


def test_an_exported_model_is_closed_and_scores_the_same(build_model, imported):
    path = build_model(LINES, budget=1_310_000, language="xx")
    text = exported(path)
    ngrams = {tuple(line.split("\t")[1].split()) for line in text.splitlines() if "\t" in line}
    assert all({ngram[1:], ngram[:-1]} <= ngrams for ngram in ngrams if len(ngram) > 1)
    before, after = Tables(path), imported("m.arpa", text)
    for history in histories(LINES):
        assert after.after(history) == pytest.approx(before.after(history), rel=3e-3, abs=1e-12)


def test_an_imported_model_is_pruned_to_a_budget_and_still_sums_to_one(build_model, imported):
    whole = build_model(LINES, language="xx")
    tables = imported("m.arpa", exported(whole), budget=1_310_000)
    assert sum(tables.file.description.ngrams) < sum(ModelFile(whole).description.ngrams) / 2
    for history in histories(LINES):
        assert sum(tables.after(history).values()) == pytest.approx(1, abs=5e-3)


@pytest.mark.parametrize("in_parts", [False, True])
def test_full_counts_give_the_model_that_their_text_does(imported, monkeypatch, in_parts):
    if in_parts:
        monkeypatch.setattr(blocks, "_TABLE_BLOCK_BYTES", 20_000)
        monkeypatch.setattr(partitions, "BUCKET_ROWS", 500)
    tables, plain = imported("m.csv", count_table(LINES, (1, 2, 3))), PlainKneserNey(LINES, 3)
    for history in histories(LINES):
        found = tables.after(history)
        del found["<s>"]
        assert found == pytest.approx(plain.after(history), rel=2e-3)


@pytest.mark.parametrize(
    ("orders", "least"), [((3,), 1), ((1, 2, 3, 4), 3), ((2, 4), 2), ((6,), 1)]
)
def test_counts_may_lack_whole_orders_and_rare_ngrams(imported, orders, least):
    tables = imported("m.csv", count_table(LINES, orders, least))
    common = Counter(" ".join(LINES).split()).most_common(1)[0][0]
    follower = Counter(
        b
        for line in LINES
        for a, b in zip(line.split(), line.split()[1:], strict=False)
        if a == common
    )
    after = tables.after((common,))
    assert sum(after.values()) == pytest.approx(1, abs=0.02)
    assert max(filter(str.isalpha, after), key=after.get) in dict(follower.most_common(2))


def test_what_memory_has_no_room_for_is_the_rarest(imported, monkeypatch):
    monkeypatch.setattr(partitions, "BUCKET_ROWS", 2)
    monkeypatch.setattr(importing, "_BYTES_PER_PARTITION_ROW", Settings().memory // 2)
    monkeypatch.setattr(importing, "_BYTES_PER_SPELLING", Settings().memory // 5)
    table = "a,100\na b,40\na c,30\na d,20\na e,9\na f,1\n"
    tables = imported("m.csv", table, smoothing="stupid-backoff")
    after = tables.after(("a",))
    assert tables.file.description.ngrams[1] == 2
    assert (after["b"], after["c"]) == pytest.approx((0.4, 0.3), rel=2e-3)
    assert "e" in after
    assert "f" not in after
