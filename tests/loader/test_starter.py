import pytest
import wordfreq

from foreword import Predictor
from foreword.errors import ForewordError
from foreword.language import get_language
from foreword.model.file import ModelFile
from foreword.model.header import Trait, decode_vocabulary
from foreword_loader import starter as starters
from foreword_loader.starter import has_starter, starter_languages, starter_model
from tests.corpora import spelt


def vocabulary_of(code):
    return decode_vocabulary(ModelFile(starter_model(code)).header)


def spellings(vocabulary, words):
    language = get_language("xx")
    return [vocabulary.spelling(vocabulary.find(language.case.fold(word))) for word in words]


def with_trait(vocabulary, trait, words):
    known = [word for word in words if vocabulary.find(word) >= 0]
    return [word for word in known if vocabulary.traits[vocabulary.find(word)] & trait]


def offered(predictor, text):
    return [suggestion.text for suggestion in predictor.suggest(text)]


@pytest.fixture(scope="module")
def english():
    return vocabulary_of("en")


@pytest.fixture(scope="module")
def german():
    return Predictor.open(starter_model("de"))


def test_every_starter_has_a_frequency_list_and_the_keys_for_its_commonest_words():
    assert len(starter_languages()) >= 18
    for code in starter_languages():
        assert code in wordfreq.available_languages()
        words = wordfreq.top_n_list(code, 200, "small")
        letters = [letter for letter in "".join(words) if letter.isalpha()]
        assert sum(map(get_language(code).letters.__contains__, letters)) > 0.97 * len(letters)


def test_a_language_with_no_block_list_has_no_starter():
    assert has_starter("pt_BR")
    assert has_starter("no")
    with pytest.raises(ForewordError, match=r"no starter model for el.*choose from ar, cs"):
        starter_model("el")


def test_a_change_to_a_language_gives_its_starter_a_new_file(monkeypatch, tmp_path):
    for folder in ("starter", "words", "languages"):
        (tmp_path / folder).mkdir()
    (tmp_path / "languages" / "en.toml").write_text("")
    monkeypatch.setattr(starters, "files", lambda _: tmp_path)
    monkeypatch.setattr(starters, "_prepare", lambda *_: None)
    names = {starter_model().name}
    for changed in ("languages/en.toml", "starter/making.py", "words/dictionary.py"):
        (tmp_path / changed).write_text("# Changed")
        names.add(starter_model().name)
    assert len(names) == 4


def test_english_has_todays_words_in_their_case(english):
    words = """Netflix WhatsApp TikTok iPhone Instagram Reddit Kanye McDonalds NFL John wifi
    haha omg selfie grey labour favourite aluminium tyres gameplay goin bill"""
    assert spellings(english, words.split()) == words.split()


def test_a_brand_gets_its_capital_though_it_is_typed_without(starter):
    assert "Netflix" in offered(starter, "it is on netfl")


def test_english_misspellings_are_marked_and_other_countries_spellings_are_not(english):
    wrong = ["teh", "recieve", "definately", "seperate", "wierd", "didnt", "occured", "goverment"]
    right = ["favourite", "aluminium", "tyres", "colour", "realise", "travelling"]
    assert with_trait(english, Trait.MISSPELT, [*wrong, *right, "imran", "miley"]) == wrong
    assert with_trait(english, Trait.IN_DICTIONARY, [*wrong, *right]) == right


def test_english_case_follows_the_word_before(english):
    assert [spelt(english, "in may"), spelt(english, "i may")] == ["May", "may"]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("ich wohne in berl", "Berlin"),
        ("auf der stra", "Straße"),
        ("ein großes hau", "Haus"),
        ("heute ist fussballspi", "Fußballspiel"),
        ("und vieleicht", "vielleicht"),
        ("das ist natuerlich", "natürlich"),
    ],
)
def test_german_completes_and_corrects(german, text, wanted):
    assert wanted in offered(german, text)


def test_german_offers_no_misspelling_and_no_swearing(german):
    assert "vieleicht" not in offered(german, "und vieleic")
    assert not [word for word in offered(german, "so eine schei") if "ß" in word]


def test_german_nouns_and_verbs_are_told_apart():
    words = vocabulary_of("de")
    for before, wanted in [("das", "Essen"), ("wir", "essen"), ("ich", "frage"), ("die", "Frage")]:
        assert spelt(words, f"{before} {wanted.lower()}") == wanted


# Words as they are written, and misspellings of common words.
EXAMPLES = {
    "ar": ("مدرسة", "لاكن"),
    "cs": ("Praha děkuji", "protoze"),
    "da": ("Danmark spørgsmål", ""),
    "es": ("México España mundo gracias", "tambien despues espanol"),
    "fa": ("ایران", ""),
    "fi": ("Helsingissä huomenna", "enään paiva"),
    "fil": ("salamat", ""),
    "fr": ("France Paris dont merci", "etre deja"),
    "hi": ("भारत", ""),
    "hu": ("Budapest köszönöm", ""),
    "it": ("Roma Italia perché", "perche piu"),
    "nb": ("Norge spørsmål", ""),
    "nl": ("Nederland erin", "mischien"),
    "pl": ("Polska osobą kobietą", "moze sie"),
    "pt": ("Brasil Lisboa março", "nao voce"),
    "ru": ("Москва ещё еще", "вобще"),
    "sv": ("Sverige fråga", ""),
    "tr": ("İstanbul Türkiye'de mı", "cok degil"),
}


@pytest.mark.full
@pytest.mark.parametrize("code", EXAMPLES)
def test_each_starter_completes_its_words_and_marks_its_misspellings(code):
    predictor, (right, wrong) = Predictor.open(starter_model(code)), EXAMPLES[code]
    language = get_language(code)
    for word in right.split():
        # A word that an earlier bar showed gives way, so any bar before its last letter counts.
        begun = (f"x {language.case.fold(word)[:length]}" for length in range(1, len(word)))
        bars = (predictor.suggest(typed, max_suggestions=10) for typed in begun)
        assert word in [found.text for bar in bars for found in bar]
    assert with_trait(vocabulary_of(code), Trait.MISSPELT, wrong.split()) == wrong.split()
