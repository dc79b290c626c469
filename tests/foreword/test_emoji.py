import pytest
from emoji import EMOJI_DATA, STATUS

from foreword.emoji import emoji_index, everyday_emoji
from foreword.language import get_language
from foreword_loader.starter import starter_languages


def find(code, text, typing=False):
    language = get_language(code)
    return emoji_index(language).find(language.case.fold(text).split(), typing)


@pytest.mark.parametrize(
    ("code", "text", "emoji"),
    [
        ("en", "I want pizza", "🍕"),
        ("en", "happy birthday", "🎂"),
        ("en", "thank you", "🙏"),
        ("en", "two dogs", "🐶"),
        ("en", "a giraffe", "🦒"),
        ("en", "in Spain", "🇪🇸"),
        ("es", "mi gato", "🐱"),
        ("es", "corazon", "❤️"),
        ("de", "ein Bier", "🍺"),
        ("fi", "kissa", "🐱"),
        ("ru", "с днем рождения", "🎂"),
        ("ja", "ピザ", "🍕"),
    ],
)
def test_the_everyday_emoji_comes_first(code, text, emoji):
    assert find(code, text)[0] == emoji


@pytest.mark.parametrize(
    "word",
    "the a it us on back father french american floor cancer windows black gay shit fat".split(),  # noqa: SIM905
)
def test_a_word_gets_nothing_misleading_or_offensive(word):
    assert set(find("en", word)) <= {"🖤"}


def test_insults_and_weapons_are_not_found_by_name():
    assert not find("en", "middle finger") + find("en", "bomb")


def test_only_a_word_being_typed_may_be_unfinished():
    assert find("en", "birthd", typing=True)[0] == "🎂"
    assert not find("en", "birthd")
    assert not find("en", "bi", typing=True)


def test_no_words_and_an_unknown_language_get_nothing():
    assert not find("en", "")
    assert not find("xx", "pizza")


def test_every_starters_language_has_emoji():
    assert set(starter_languages()) <= set(everyday_emoji()["words"])


def test_the_listed_emoji_are_whole():
    everyday = everyday_emoji()
    listed = " ".join(everyday[name] for name in ("ranked", "by_name_only", "never")).split()
    listed += [emoji for words in everyday["words"].values() for emoji in words]
    assert {EMOJI_DATA[emoji]["status"] for emoji in listed} == {STATUS["fully_qualified"]}
