"""What the users of open keyboards complain about, one kind at a time."""

import unicodedata

import pytest

from foreword import Kind, Options, Policy, Predictor
from foreword.engine.reply import Expectation

ENGLISH = [
    *["I watched it on YouTube with my iPhone. The end. The end. The end."] * 3,
    *["We will receive the parcel. Give it to me. It is a half-finished job."] * 20,
    *["We will recieve the parcel, said Portland, ME to teh world."] * 2,
    *["The invoice is due on 12/03/2020. It costs about 40 pounds."] * 3,
    "The parcel is in Zanzibar, or in Zagreb, or in Zurich, or in Zambia.",
]
OTHERS = {
    "tr": ["Bugün İstanbul çok güzel", "ben ısı ve ışık istiyorum"],
    "de": ["Viele Grüße aus der Straße", "die Maße und die Masse"],
    "fr": ["Je vais à l'école", "la pâte est dans le café", "le patron est là", "c'est bon"],
    "fi": ["hän on häissä", "ja halla on hauska halpa halli", "tämä on hälinä"],
    "el": ["Ένας φίλος ήρθε"],
    "hi": ["यह हिन्दी भाषा है"],
    "km": ["ភាសា ខ្មែរ"],
}


@pytest.fixture(scope="module")
def english(build_model):
    return Predictor.open(build_model(ENGLISH))


@pytest.fixture(scope="module")
def speaker(build_model):
    return {code: Predictor.open(build_model(OTHERS[code], language=code)) for code in OTHERS}


def bar(predictor, text, **options):
    return [suggestion.text for suggestion in predictor.suggest(text, **options)]


def tapped(predictor, text, word, after=""):
    chosen = next(s for s in predictor.suggest(text, text_after=after) if s.text == word)
    return text.removesuffix(chosen.replaces) + word + after.removeprefix(chosen.replaces_after)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("I went to th", "the"),
        ("Done. th", "The"),
        ('Done. "th', "The"),
        ("Done.\nth", "The"),
        ("in lond", "London"),
        ("and i", "I"),
        ("see you on mond", "Monday"),
        ("Tom", "Tomorrow"),
        ("TOM", "TOMORROW"),
        ("THa", "That"),
        ("I'M", "I'M"),
        ("THANK YOU VERY M", "MUCH"),
        ("THANK YOU VERY ", "MUCH"),
        ("in the US and th", "the"),
        ("I think were", "we're"),
        ("I think ill", "I'll"),
        ("I dont", "don't"),
        ("I didn’", "didn’t"),
        ("It’s true that I didn", "didn’t"),
        ("it isn'", "isn't"),
        ("fruit, e.g. appl", "apple"),
        ("Mr. Lee sa", "said"),
        ("well... ma", "maybe"),
        ("ok :) see y", "you"),
        ("see you 2day", "today"),
        ("2moro", "Tomorrow"),
        ("love you 4ever", "forever"),
        ("see u", "you"),
        ("no problen", "problem"),
        ("in rhe", "the"),
        ("see you tomro", "tomorrow"),
        ("happy burth", "birthday"),
        ("see you tommorow", "tomorrow"),
        ("he is ga", "gay"),
        ("to assi", "assist"),
    ],
)
def test_the_starter_offers_the_word_as_it_should_be_inserted(starter, text, wanted):
    assert wanted in bar(starter, text)


def test_a_words_form_is_learned_away_from_sentence_starts(english):
    assert bar(english, "with th")[0] == "the"
    assert bar(english, "on yout")[0] == "YouTube"
    assert bar(english, "iph")[0] == "iPhone"
    assert bar(english, "give it to me")[0] == "me"


def test_sentence_capitals_can_be_turned_off(starter):
    assert "the" in bar(starter, "Done. th", no_sentence_capitals=True)
    assert "London" in bar(starter, "Done. lond", no_sentence_capitals=True)


@pytest.mark.parametrize(
    ("one", "other"),
    [("Thank ", "thank "), ("see   ", "see "), ("see\u00a0\t", "see "), ("see u ", "see you ")],
)
def test_these_are_one_context(starter, one, other):
    assert starter.suggest(one) == starter.suggest(other)


def test_turkish_i_and_german_sharp_s(speaker):
    assert tapped(speaker["tr"], "Bugün İs", "İstanbul") == "Bugün İstanbul"
    assert bar(speaker["tr"], "ben IS")[0] == "ISI"
    assert tapped(speaker["de"], "Viele gruss", "Grüße") == "Viele Grüße"
    assert "Grüße" in bar(speaker["de"], "Viele gruesse")
    assert tapped(speaker["de"], "der STRA", "STRASSE") == "der STRASSE"
    assert bar(speaker["de"], "die MA").count("MASSE") == 1


def test_a_tap_replaces_only_the_current_word(starter, english, speaker):
    assert tapped(starter, 'he said "hel', "hello") == 'he said "hello'
    assert tapped(starter, "I 😀 hel", "help") == "I 😀 help"
    assert tapped(english, "a half-fin", "finished") == "a half-finished"
    assert tapped(speaker["fr"], "à l'éco", "école") == "à l'école"
    assert tapped(starter, "to hel", "help", after="lo there") == "to help there"


def test_an_elision_gets_its_apostrophe_and_greek_its_final_sigma(speaker):
    assert bar(speaker["fr"], "oui cest")[0] == "c'est"
    assert bar(speaker["el"], "ΈΝΑΣ φίλος έν")[0] == "ένας"


def test_a_closing_quote_is_not_a_word(starter):
    assert all(suggestion.replaces == "" for suggestion in starter.suggest("the dogs'\""))
    assert not any(suggestion.apply_on_space for suggestion in starter.suggest("say 'no'"))


@pytest.mark.parametrize(
    "text",
    ["5th", "call 555", "pi is 3.", "https://my-site.ex", "https://", "ann@exa", "ann@", "www.ex"],
)
def test_there_are_no_words_inside_a_number_or_an_address(starter, text):
    assert bar(starter, text) == []


def test_the_dot_in_an_address_starts_no_sentence(starter):
    assert "and" in bar(starter, "see https://my-site.example an")


def test_combining_marks_belong_to_the_word(speaker):
    assert tapped(speaker["hi"], "यह हिन्", "हिन्दी") == "यह हिन्दी"
    assert bar(speaker["km"], "ខ្") == ["ខ្មែរ"]
    decomposed = unicodedata.normalize("NFD", "la pâ")
    assert bar(speaker["fr"], decomposed) == bar(speaker["fr"], "la pâ")
    assert tapped(speaker["fr"], decomposed, "pâte") == "la pâte"


def test_accents_may_be_left_off_unless_they_make_another_letter(speaker):
    assert "pâte" in bar(speaker["fr"], "la pate")
    assert all(word.startswith("hä") for word in bar(speaker["fi"], "on hä"))
    assert not any(word.startswith("ha") for word in bar(speaker["fi"], "on häl"))


def test_a_suggestion_says_what_kind_it_is(starter):
    kinds = [starter.suggest(text)[0].kind for text in ("How are ", "How are yo", "How are yuo")]
    assert kinds == [Kind.PREDICTION, Kind.COMPLETION, Kind.CORRECTION]


@pytest.mark.parametrize(
    ("text", "applied"),
    [
        ("in teh", "the"),
        ("no problen", "problem"),
        ("I dont", "don't"),
        ("and i", "I"),
        ("a letter form", None),
        ("no prob", None),
        ("ask Teh", None),
        ("see u", None),
        ("haha", None),
        ("omg", None),
        ("idk", None),
        ("going tothe", None),
        ("I apologise", None),
        ("the centre", None),
        ("#hel", None),
        ("/usr/teh", None),
    ],
)
def test_only_a_sure_correction_applies_on_space(starter, text, applied):
    assert [s.text for s in starter.suggest(text) if s.apply_on_space] == [applied] * bool(applied)


def test_a_right_word_that_the_corpus_lacks_is_left_alone(english):
    assert "parcel" in bar(english, "the parcels")
    assert not english.suggest("the parcels")[0].apply_on_space


def test_a_misspelling_in_the_corpus_is_still_a_misspelling(english):
    assert "recieve" not in bar(english, "We will rec", max_suggestions=50)
    first = english.suggest("We will recieve")[0]
    assert (first.text, first.apply_on_space) == ("receive", True)


def test_a_spare_slot_is_not_filled_with_junk(build_model):
    lines = [*["I am looking forward to it. Go back."] * 3000, "So lookingfoward to a backlog!"]
    predictor = Predictor.open(build_model(lines))
    assert bar(predictor, "I am looking") == ["looking"]
    assert "lookingfoward" in bar(predictor, "I am lookingf")
    assert bar(predictor, "Go back") == ["back", "backlog"]


def test_offensive_words_come_by_no_path(starter):
    for text in ("what the fu", "what the fuk", "what the fuxk", "I said fuck, fu", "WHAT THE FU"):
        found = bar(starter, text, max_suggestions=50, extra_words=["Fuckwit", "fuck off"])
        assert not [word for word in found if "fuck" in word.lower()]


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("Heil ", "hitler"),
        ("HEIL HITLR", "hitler"),
        ("I h8 black ", "people"),
        ("go kill y", "yourself"),
        ("so gas the J", "jews"),
        ("suck my b", "balls"),
    ],
)
def test_innocent_words_do_not_end_an_offensive_phrase(starter, text, word):
    found = bar(starter, text, max_suggestions=50, extra_words=[word])
    assert word not in map(str.lower, found)


def test_such_a_word_is_barred_only_there_and_an_operator_may_allow_it(starter):
    assert len(bar(starter, "I hate black ")) == 3
    assert "people" in bar(starter, "many black ")
    assert "Yourself" in bar(starter, "Shoot. Yours")
    assert "Hitler" in bar(Predictor(starter.file, Policy(allow=["Hitler"])), "Heil ")


def test_a_swear_word_is_not_corrected_and_counts_as_context(starter):
    assert all(suggestion.kind != Kind.CORRECTION for suggestion in starter.suggest("oh shit"))
    assert bar(starter, "shut the fuck ") != bar(starter, "shut the zzqx ")


def test_an_operator_sets_the_policy(starter):
    policy = Policy(
        allow_swearing=True, block=["you"], shorthand={"BRB": "be right back", "x2": "you"}
    )
    own = Predictor(starter.file, policy)
    assert "shit" in bar(own, "oh shi")
    assert "you" not in bar(own, "How are ") + bar(own, "see x2")
    assert bar(own, "ok brb")[0] == "be right back"
    assert bar(own, "ok brb ") == bar(own, "ok be right back ")


def test_excluded_words_leave_the_bar_full(starter):
    usual = bar(starter, "How are ", max_suggestions=5)
    assert bar(starter, "How are ", exclude=[usual[0].upper(), usual[1]]) == usual[2:]
    assert "the" not in bar(starter, "in teh", exclude=["the"])


def test_a_requests_own_words_are_offered_and_never_corrected(starter):
    assert bar(starter, "on kub", extra_words=["Kubernetes"])[0] == "Kubernetes"
    assert not starter.suggest("in teh", extra_words=["teh"])[0].apply_on_space
    assert "Kubernetes" not in bar(starter, "on kub")


def test_a_name_in_the_message_comes_again_but_a_typo_does_not(starter):
    assert "Zorblax" in bar(starter, "I met Zorblax today and Zo")
    assert "wrnog" not in bar(starter, "It is wrnog and wr", max_suggestions=50)


@pytest.mark.parametrize("context", ["", "see you ", "I went to the ", "we need a ", "zzqx "])
def test_the_leader_stays_while_it_is_being_typed(starter, context):
    for letter in "abcdefghilmnoprstw":
        leader = bar(starter, context + letter)[0].lower()
        for length in range(2, len(leader)):
            assert bar(starter, context + leader[:length])[0].lower() == leader


@pytest.mark.parametrize("text", ["", " ", "zzqx ", "?! ", "😀 ", "x" * 600 + " "])
def test_the_bar_is_full_whatever_came_before(starter, text):
    assert len(bar(starter, text)) == 3


def test_the_reply_says_when_a_number_or_a_date_is_due(english, starter):
    expects = [english.bar(text, Options()).expects for text in ("due on ", "costs about ", "We ")]
    assert expects == [Expectation.DATE, Expectation.NUMBER, Expectation.WORD]
    assert starter.bar("the fourth of ", Options()).expects == Expectation.DATE
