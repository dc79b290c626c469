from dataclasses import asdict, astuple

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from foreword_loader.exploring.words import frequencies


@given(st.lists(st.integers(1, 3) | st.integers(1, 10**7), min_size=1, max_size=300))
def test_frequencies_follow_their_definitions(counts):
    counts.sort(reverse=True)
    found, total = frequencies(np.array(counts)), sum(counts)
    assert sum(band.words for band in found.histogram) == len(counts)
    for band in found.histogram:
        assert band.words == sum(band.least <= count <= band.most for count in counts)
    for share, count in map(astuple, found.quantiles):
        below, within = sum(c < count for c in counts), sum(c <= count for c in counts)
        assert below <= share * len(counts) <= within
    for share, words in map(astuple, found.coverage):
        needed = round(share * 100) * total
        assert 100 * sum(counts[: words - 1]) < needed <= 100 * sum(counts[:words])
    assert (found.ranks[0].rank, found.ranks[-1].rank) == (1, len(counts))
    for rank, count, coverage in map(astuple, found.ranks):
        assert (count, coverage) == (counts[rank - 1], sum(counts[:rank]) / total)


def test_words_with_digits_are_listed_with_what_the_shorthand_table_makes_of_them(explore):
    found = explore("Sk8ing sk8ing, sk8ing! 2DAY 2day or b4 x7y")
    assert list(map(astuple, found.digit_words)) == [
        ("sk8ing", 3, None),
        ("2day", 2, "today"),
        ("b4", 1, "before"),
    ]


def test_a_series_gives_only_its_two_commonest(explore):
    found = explore(" ".join(f"{hour}pm " * hour for hour in range(1, 10)), "at")
    assert [word.text for word in found.digit_words] == ["9pm", "8pm"]


def test_numbers_codes_addresses_and_disguised_swearing_stay_out_however_common(explore):
    secrets = "07700900123 555-0199 4111x1111 x9k2m hunter2 password1 passw0rd sh1t 2shit"
    addresses = "zed@quux.org https://quux.org/xyzzy @zed quux.com"
    found = explore(f"call {secrets} or {addresses} now\n" * 50)
    assert found.digit_words == []
    assert {word.text for word in found.ngrams[0].top} == {"call", "or", "now"}
    assert not [
        part for part in ("quux", "zed", "0199", "<") if part in str(asdict(found)["ngrams"])
    ]


def test_the_dictionary_and_the_stemmer_see_each_distinct_word_once(explore):
    found = explore("walk walk Walks walked London zzyzx")
    assert astuple(found.dictionary) == (4, 4 / 5, 5 / 6)
    assert astuple(found.stemming) == (3, 1 - 3 / 5)
