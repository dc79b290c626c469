import random
import statistics
from collections import Counter
from itertools import accumulate, groupby, product

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from foreword.corpus import Selection, find_files
from foreword.errors import ForewordError
from foreword.language import get_language
from foreword.text import END, START, get_tokeniser
from foreword_loader.building import build
from foreword_loader.counting import partitions
from foreword_loader.exploring import ngrams, survey
from foreword_loader.exploring.cutoffs import CUTOFFS
from foreword_loader.exploring.markup import markup_warning
from foreword_loader.settings import Settings
from foreword_loader.workspace import Workspace

STOP_WORDS, OFFENSIVE = {"the", "don't"}, {"shit"}
WORDS = {"cat", "dog", "été", "u.s.", *STOP_WORDS, *OFFENSIVE}
CHUNKS = [
    *sorted(WORDS),
    "The",
    "don’t",
    "cat,",
    "dog.",
    "cat-dog",
    "!",
    "42",
    "b4",
    "a@b.com",
    "😀",
]
LINES = st.lists(st.sampled_from(CHUNKS) | st.just("cat"), max_size=12).map(" ".join)
FILES = st.lists(st.lists(LINES, max_size=10), max_size=4).map(lambda files: [*files, ["dog"]])


def sentences_of(lines):
    for line in lines:
        tokens = [token for token, _ in get_tokeniser(get_language("en")).tokens(line + "\n")]
        yield from (list(run) for ends, run in groupby(tokens, START.__eq__) if not ends)


def count(lines, n):
    found = Counter()
    for sentence in sentences_of(lines):
        padded = [START, *sentence, END]
        found.update(zip(*(padded[at:] for at in range(n)), strict=False))
    del found[START,]
    return found


def made_of(words, counts):
    return Counter({ngram: times for ngram, times in counts.items() if words.issuperset(ngram)})


def repetition(counts):
    tally = Counter(min(times, 4) for times in counts.values())
    shares = (tally[times] / max(len(counts), 1) for times in (1, 2, 3, 4))
    return survey.Repetition(counts.total(), len(counts), *shares)


def check_file(figures, lines):
    words = made_of(WORDS, count(lines, 1))
    lengths = list(map(len, lines)) or [0]
    assert figures.lines == len(lines)
    assert figures.sentences == sum(not WORDS.isdisjoint(one) for one in sentences_of(lines))
    assert (figures.words, figures.distinct_words) == (words.total(), len(words))
    assert (figures.median_line, figures.longest_line) == (statistics.median(lengths), max(lengths))


def check_top(listed, counts, least):
    wanted = sorted((times for times in counts.values() if times >= least), reverse=True)
    assert [ngram.count for ngram in listed] == wanted[: ngrams.TOP]
    assert all(counts[tuple(ngram.text.split(" "))] == ngram.count for ngram in listed)
    assert len({ngram.text for ngram in listed}) == len(listed)


def as_a_large_corpus(patch):
    """Many blocks, partitions and shards, and no list of the n-grams seen once."""

    def workspace(*arguments):
        made = Workspace(*arguments)
        made.block_bytes = 150
        return made

    patch.setattr(survey, "Workspace", workspace)
    patch.setattr(partitions, "SHARD_RECORDS", 20)
    patch.setattr(ngrams, "_SMALL_CORPUS", 0)
    patch.setattr(ngrams, "TOP", 3)


@pytest.mark.parametrize("large", [False, True])
@settings(max_examples=25)
@given(files=FILES)
@example(files=[["the cat dog the cat, dog. cat 42"] * 12, [], ["", "!"], ["cat dog"] * 30])
def test_every_figure_agrees_with_a_plain_count(explore, large, files):
    sized, size_cutoffs = [], survey.size_cutoffs
    with pytest.MonkeyPatch.context() as patch:
        if large:
            as_a_large_corpus(patch)
        patch.setattr(survey, "size_cutoffs", lambda *a: sized.extend(a[0]) or size_cutoffs(*a))
        found = explore(*("".join(f"{line}\n" for line in lines) for lines in files))

        everything = [line for lines in files for line in lines]
        for figures, lines in zip([*found.files, found.total], [*files, everything], strict=True):
            check_file(figures, lines)
        assert [order.order for order in found.ngrams] == [1, 2, 3, 4, 5]
        for n, (order, tallied) in enumerate(zip(found.ngrams, sized, strict=True), 1):
            counts = count(everything, n)
            assert order.tokens == repetition(counts)
            assert order.words == repetition(made_of(WORDS, counts))
            for least, cutoff in zip(CUTOFFS, found.cutoffs, strict=True):
                kept = [ngram for ngram, times in counts.items() if times >= least]
                assert cutoff.ngrams[n - 1] == len(kept)
                assert tallied.contexts[least:].sum() == len({ngram[:-1] for ngram in kept})
            if n < 5:
                least = 2 if large and n > 2 else 1
                check_top(order.top, made_of(WORDS - OFFENSIVE, counts), least)
                content = made_of(WORDS - OFFENSIVE - STOP_WORDS, counts)
                check_top(order.top_without_stop_words, content, least)


def test_offensive_words_are_counted_and_never_shown(explore):
    found = explore("Shit, what a shitty day. Fuuuck!\n" * 3)
    assert (found.total.words, found.total.distinct_words) == (18, 6)
    assert {word.text for word in found.ngrams[0].top} == {"what", "a", "day"}
    assert [ngram.text for ngram in found.ngrams[1].top] == ["what a"]
    assert [word.text for word in found.cloud] == ["day"]


def test_everyday_nouns_are_not_stop_words(explore):
    found = explore("I will work at home")
    assert {word.text for word in found.ngrams[0].top_without_stop_words} == {"work", "home"}


@pytest.mark.parametrize(
    ("language", "text", "content", "stems"),
    [
        (
            "de",
            "Am 3. Mai sind die Häuser und das Haus weiß.",
            {"mai", "häuser", "haus", "weiß"},
            8,
        ),
        ("fi", "Talo ja talossa, että yö.", {"talo", "talossa", "yö"}, 4),
    ],
)
def test_a_language_has_its_own_rules_stop_words_and_stems(explore, language, text, content, stems):
    found = explore(text, language=language)
    assert found.total.sentences == 1
    assert {word.text for word in found.cloud} == content
    assert (found.stemming.stems, found.dictionary) == (stems, None)


def test_what_a_language_lacks_is_null_and_not_zero(explore):
    found = explore("hello there", language="xx")
    assert (found.stemming, found.ngrams[0].top_without_stop_words) == (None, None)
    assert not found.has_block_list


def test_a_corpus_with_no_words_is_refused(explore):
    for text in "", "\n\n", "12 ... a@b.com":
        with pytest.raises(ForewordError, match="no words"):
            explore(text)


@pytest.mark.full
def test_each_of_thousands_of_files_has_its_own_figures(explore):
    found = explore(*("one more line\n" * (number % 4) for number in range(2000)))
    assert [file.words for file in found.files] == [0, 3, 6, 9] * 500
    assert [file.distinct_words for file in found.files] == [0, 3, 3, 3] * 500


def test_the_memory_with_no_cut_off_is_within_a_tenth_of_a_real_model(explore, tmp_path):
    chance = random.Random(0)
    words = ["".join(chance.choices("etaoinshrdlu", k=7)) for _ in range(8000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    lines = (" ".join(chance.choices(words, cum_weights=weights, k=12)) for _ in range(15_000))
    (tmp_path / "corpus.txt").write_text(text := "\n".join(lines))
    model = build(find_files([str(tmp_path / "corpus.txt")]), tmp_path / "model", Settings())
    estimate = explore(text).cutoffs[0]
    assert model.whole
    assert estimate.ngrams[1:] == model.description.ngrams[1:]
    assert estimate.redis_bytes == pytest.approx(model.redis_bytes, rel=0.1)


def test_a_sample_gives_the_memory_of_the_whole_corpus(tmp_path):
    chance = random.Random(0)
    words = ["".join(letters) for letters in product("bcdfghjklm", repeat=4)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    lines = (" ".join(chance.choices(words, cum_weights=weights, k=12)) for _ in range(20_000))
    (tmp_path / "corpus.txt").write_text("\n".join(lines))
    files = find_files([str(tmp_path / "corpus.txt")])
    whole, sample = (survey.survey(files, Settings(), Selection(share)) for share in (1, 0.1))
    for exact, estimate in zip(whole.cutoffs, sample.cutoffs, strict=True):
        assert sum(estimate.bytes_by_order) == pytest.approx(sum(exact.bytes_by_order), rel=0.3)


@pytest.mark.parametrize(
    ("text", "warns"),
    [
        ('<div class="reply"><p>Thanks,&nbsp;Ann</p></div>', True),
        ('see {"id": 7, "author": "ann", "body": "Thanks for that"}', True),
        ("a {\n  color: red;\n  margin: 0;\n}", True),
        (r"a \pard\plain\f0\fs24 Thanks\par", True),
        ('I <3 you: if a < b, and b > c, she said "no": fine; Tom & Ann.', False),
        ("Thanks for the <b>quick</b> reply, and see you on Monday at the station.", False),
    ],
)
def test_text_that_is_largely_markup_gets_a_warning(explore, text, warns):
    assert bool(markup_warning(explore(text).markup_share)) == warns
