import pytest
from hypothesis import given
from hypothesis import strategies as st

from foreword.block_list import BlockList
from foreword.language import get_language

ENGLISH = BlockList(get_language("en"))


@pytest.mark.parametrize(
    "word",
    ["shit", "shitty", "bullshitting", "shiiiit", "asses", "asshole's", "dumb ass", "retards"],
)
def test_inflected_compound_and_drawn_out_forms_are_blocked(word):
    assert ENGLISH.blocks(word)


INNOCENT = """gay god fat assist class assess scunthorpe cocktail spicy shiitake title as dickens
analysis grape therapist cumulative niger japan butter"""


@pytest.mark.parametrize("word", INNOCENT.split())
def test_innocent_words_are_not(word):
    assert not ENGLISH.blocks(word)


def test_swearing_can_be_allowed_while_slurs_stay_blocked():
    lenient = BlockList(get_language("en"), allow_swearing=True)
    assert not lenient.blocks("shit")
    assert lenient.blocks("retard")


def test_an_operator_adds_and_excuses_words():
    own = BlockList(get_language("en"), block=["Acme", "rival*", "spicy"], allow=["Damn"])
    assert all(map(own.blocks, ["acme", "acme's", "acmes", "rivalry", "spicy"]))
    assert not any(map(own.blocks, ["damn", "arrival"]))


def test_german_blocks_english_swearing_but_not_its_own_words():
    german = BlockList(get_language("de"))
    assert all(map(german.blocks, ["scheiße", "arschlöcher", "fuck"]))
    assert not any(map(german.blocks, ["dick", "damit", "marsch"]))


@given(st.lists(st.lists(st.sampled_from(["shit", "as", "s", "'", "i", "porn", "x"]), min_size=1)))
def test_a_vocabulary_is_screened_as_its_words_would_be(parts):
    words = ["".join(each) for each in parts]
    assert ENGLISH.blocked_among(words) == set(filter(ENGLISH.blocks, words))


def test_every_word_of_a_large_vocabulary_is_screened():
    words = [f"shit{'x' * (at % 2)}{chr(0x4E00 + at)}" for at in range(12_000)]
    assert ENGLISH.blocked_among(words) == set(words)


def test_plain_words_for_the_body_can_be_allowed_alone():
    medical = BlockList(get_language("en"), allow_body_words=True)
    assert all(map(ENGLISH.blocks, ["penis", "vagina", "raped"]))
    assert not any(map(medical.blocks, ["penis", "vagina", "raped"]))
    assert medical.blocks("shit")
