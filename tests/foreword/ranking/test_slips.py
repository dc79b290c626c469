import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from foreword.language import get_language
from foreword.ranking.lookalikes import Lookalikes
from foreword.ranking.slips import LEFT_OFF, NO_READINGS, NOTHING_TYPED, Slips
from foreword.ranking.trie import ROOT, Trie


def word_lists(letters, longest, most):
    return st.sets(st.text(letters, min_size=1, max_size=longest), min_size=1, max_size=most).map(
        sorted
    )


def near_words(words, typed, language="en"):
    slips = Slips(words, np.full(len(words), 0.01), get_language(language))
    readings = [NO_READINGS, NOTHING_TYPED]
    for end in range(1, len(typed) + 1):
        readings.append(slips.read(typed[:end], readings[-1], readings[-2]))
    return {words[word]: chance for _, chance, word in slips.near(typed, readings[-1], True).words}


@given(word_lists("ab'é𐐨", 5, 30), st.randoms())
def test_a_trie_has_a_node_for_each_prefix_which_knows_its_words(words, chance):
    weights = {word: chance.random() for word in words}
    trie = Trie(words, np.array(list(weights.values())))
    prefixes = {word[:end] for word in words for end in range(1, len(word) + 1)}
    assert len(trie.letters) == 1 + len(prefixes)
    for prefix in prefixes:
        node = ROOT
        for letter in prefix:
            node = trie.child(node, letter)
        under = [word for word in words if word.startswith(prefix)]
        assert words[trie.start[node] : trie.stop[node]] == under
        assert trie.is_word[node] == (prefix in weights)
        assert trie.best[node] == max(map(weights.get, under))
        assert trie.child(node, "z") == -1


@settings(max_examples=400)
@given(word_lists("asp", 4, 12), st.text("asp", min_size=1, max_size=5))
def test_the_near_words_are_those_one_edit_away_completions_aside(words, typed):
    others = {word for word in words if not word.startswith(typed)}
    found = near_words(words, typed).keys() & others
    assert found == {word for word in others if OSA.distance(word, typed) == 1}


def test_an_accent_or_an_apostrophe_left_off_is_not_the_one_slip():
    words = ["café", "don't"]
    assert near_words(words, "cafe") == {"café": LEFT_OFF}
    assert near_words(words, "dont") == {"don't": LEFT_OFF}
    assert 0 < near_words(words, "acfe")["café"] < LEFT_OFF
    assert near_words(["größe"], "groesse", "de").keys() == {"größe"}


@settings(max_examples=400)
@given(word_lists("abcdeá", 6, 60), st.text("abcdeá", min_size=1, max_size=6))
def test_lookalikes_are_all_within_two_edits_but_for_two_unrelated_wrong_keys(words, typed):
    found = {words[at] for at in Lookalikes(words).within_two_edits(typed)}
    within = {word for word in words if OSA.distance(word, typed) <= 2}
    assert {word for word in within if len(set(word) ^ set(typed)) < 4} <= found <= within
