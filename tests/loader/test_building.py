import errno
import os
from collections import Counter

import pytest

from foreword import Predictor
from foreword.corpus import find_files
from foreword.errors import ForewordError
from foreword.model.file import ModelFile
from foreword_loader import building
from foreword_loader.counting import ngrams, partitions
from foreword_loader.settings import Settings
from foreword_loader.workspace import Workspace
from tests.corpora import PlainKneserNey, Tables, babble, histories

LINES = babble(3000)
TIGHT = 1_450_000


@pytest.fixture
def many_shards(monkeypatch):
    monkeypatch.setattr(partitions, "SHARD_RECORDS", 900)


def words(path, text="", count=50):
    return [s.text.lower() for s in Predictor.open(path).suggest(text, max_suggestions=count)]


@pytest.mark.parametrize(("lines", "order"), [(10, 5), (3000, 2), (3000, 3), (3000, 5)])
def test_unpruned_probabilities_are_those_of_kneser_ney(build_model, many_shards, lines, order):
    tables = Tables(build_model(LINES[:lines], order=order, language="xx"))
    plain = PlainKneserNey(LINES[:lines], order)
    for history in histories(LINES[:lines]):
        found = tables.after(history)
        assert found.pop("<s>") < 1e-10
        assert found == pytest.approx(plain.after(history), rel=2e-3)


@pytest.mark.parametrize("bytes_per_token", [0, 1000], ids=["singles listed", "singles summed"])
def test_a_pruned_model_sums_to_one_and_keeps_its_probabilities(
    build_model, many_shards, monkeypatch, bytes_per_token
):
    monkeypatch.setattr(ngrams, "_REPEATED_BYTES_PER_TOKEN", bytes_per_token)
    tables, plain = (
        Tables(build_model(LINES, budget=1_370_000, language="xx")),
        PlainKneserNey(LINES, 5),
    )
    orders = Counter()
    for history in histories(LINES):
        assert sum(tables.after(history).values()) == pytest.approx(1, abs=2e-3)
        expected, distribution = plain.after(history), tables.distribution(history)
        for number, token in enumerate(tables.tokens):
            probability, order = distribution.probability(number), distribution.order(number)
            if order == min(5, len(history) + 1):
                orders[order] += 1
                assert probability == pytest.approx(expected[token], rel=2e-3)
    assert orders.keys() == {2, 3, 4, 5}
    assert sum(tables.file.description.ngrams) < sum(map(len, plain.rows.values())) / 2


def test_singles_are_listed_after_all_if_the_budget_has_room(build_model, monkeypatch):
    whole = ModelFile(build_model(LINES, language="xx")).version
    monkeypatch.setattr(ngrams, "_REPEATED_BYTES_PER_TOKEN", 1e9)
    assert ModelFile(build_model(LINES, language="xx")).version == whole


def test_the_model_does_not_depend_on_blocks_or_threads(build_model, many_shards, monkeypatch):
    usual = build_model(LINES, budget=TIGHT, language="xx")

    class Cramped(Workspace):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            self.threads, self.block_bytes = 1, 5000

    monkeypatch.setattr(building, "Workspace", Cramped)
    assert build_model(LINES, budget=TIGHT, language="xx").read_bytes() == usual.read_bytes()


def test_the_budget_is_filled_and_never_exceeded(build_model, redis_server):
    budget = 8_000_000
    redis_server.load(build_model(babble(70_000, words=1000), budget=budget, language="xx"))
    server = redis_server.client.info()
    # The budget must hold on Redis 7, which takes more than Redis 8 and Valkey do.
    is_largest = server["redis_version"].startswith("7.") and "valkey_version" not in server
    assert (0.95 if is_largest else 0.92) * budget <= server["used_memory"] <= budget


def test_stupid_backoff_is_relative_frequency(build_model):
    tables = Tables(build_model(["a b", "a b", "a c", "d a"], smoothing="stupid-backoff", order=2))
    after = tables.after(("a",))
    assert after["b"] == pytest.approx(2 / 4, rel=1e-3)
    assert after["d"] == pytest.approx(0.4 * 1 / 12, rel=0.02)


def test_numbers_and_addresses_never_reach_the_model(build_model):
    path = build_model(
        ["call 555-0100 or write to annlee@zorb.example via https://zorb.example/x1"] * 3
    )
    assert [token for token in Tables(path).tokens if token[0] != "<"] == [
        "call",
        "or",
        "to",
        "via",
        "write",
    ]


def test_a_removed_word_does_not_join_its_neighbours(build_model):
    lines = [f"big {word} dog" for word in ("red", "fat", "old")] * 1 + ["big cat"] * 2
    tables = Tables(build_model(lines, min_count=2))
    assert "red" not in tables.tokens
    assert tables.distribution(("big",)).order(tables.tokens.index("dog")) == 1


def test_only_the_listed_vocabulary_is_suggested(build_model):
    path = build_model(
        ["I like tea and coffee", "I like tea"], vocabulary=["like", "coffee", "Zorb"]
    )
    assert set(words(path, "I like ")) == {"like", "coffee", "zorb"}
    assert words(path, "Ask Bob and bo") == []


def test_a_little_weighted_text_counts_beside_a_large_corpus(tmp_path):
    (tmp_path / "general").write_text("\n".join(f"{line} check the time" for line in LINES[:300]))
    (tmp_path / "own").write_text("please check the pods")
    leaders = []
    for weight in (1, 3000):
        sources = find_files([f"{tmp_path}/general"]) + find_files(
            [f"{tmp_path}/own"], weight=weight
        )
        building.build(sources, tmp_path / "m.fwd", Settings(language="xx"))
        leaders += words(tmp_path / "m.fwd", "zzz check the ", 1)
        assert sum(Tables(tmp_path / "m.fwd").after(("check", "the")).values()) == pytest.approx(
            1, 1e-2
        )
    assert leaders == ["time", "pods"]


@pytest.mark.parametrize("lines", [["hello"], ["", "", "hello hello", ""], ["!!! hello ???"]])
def test_one_word_is_enough(build_model, lines):
    assert words(build_model(lines)) == ["hello"]


@pytest.mark.parametrize(
    ("lines", "settings", "message"),
    [
        ([], {}, "empty|no words"),
        ([" ", "12 ..."], {}, "no words"),
        (["one two"], {"min_count": 2}, "--min-count"),
        (["one two"], {"budget": 1000}, "--budget"),
    ],
)
def test_what_cannot_make_a_model_is_named(build_model, lines, settings, message):
    with pytest.raises(ForewordError, match=message):
        build_model(lines, **settings)


@pytest.mark.parametrize("call", ["pwrite", "fsync"])
@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_failed_build_leaves_the_earlier_file_and_nothing_else(
    tmp_path, monkeypatch, call, fault
):
    (tmp_path / "text").write_text("some words")
    (tmp_path / "m.fwd").write_text("earlier")

    def fail(*_):
        raise fault

    monkeypatch.setattr(os, call, fail)
    with pytest.raises((ForewordError, type(fault))):
        building.build(find_files([f"{tmp_path}/text"]), tmp_path / "m.fwd", Settings())
    assert (tmp_path / "m.fwd").read_text() == "earlier"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["m.fwd", "text"]
