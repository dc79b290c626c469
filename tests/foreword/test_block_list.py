import pytest
from hypothesis import given
from hypothesis import strategies as st

from foreword import Policy, Predictor
from foreword.block_list import ANY_WORD, BlockList
from foreword.language import get_language, language_codes
from foreword.text import START, get_tokeniser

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


@given(st.lists(st.lists(st.sampled_from(["shit", "as", "s", "'", "i", "porn", "-"]), min_size=1)))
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


# Swearing, inflected or without its accents; a plain word for the body; and innocent look-alikes.
WORDS = {
    "ar": ("الشرموطة طيزها", "اغتصاب", "كسر الجماعة زبون"),
    "cs": ("kurvy doprdele zkurveny", "znásilnil", "soustava smrdí sukně"),
    "da": ("røvhuller lortet", "voldtaget", "slut fag tit skidt"),
    "de": ("wichser scheisse", "vergewaltigt", "barsch moses nachbarschaft"),
    "es": ("putas cabron hijueputa", "pene", "computadora tardes negro cono"),
    "fa": ("مادرجنده کیرم", "واژن", "کسی کوسه می\u200cگه"),
    "fi": ("vittuun paskaa", "raiskattiin", "sovittu kustakin luterilainen"),
    "fil": ("putangina gagong", "ginahasa", "paki titig"),
    "fr": ("connards encule", "violée", "tard retard douche déconnecter"),
    "hi": ("मादरचोद भोसड़ीके", "बलात्कार", "भोजन भोसले"),
    "hu": ("kurvára kibaszott", "pénisz", "szarvas basszusgitár fagy"),
    "it": ("cazzate vaffanculo", "stuprata", "bimbo piscina inculcare"),
    "nb": ("jævlig drittsekker", "voldtatt", "samboer fag profitten"),
    "nl": ("klootzakken geneukt", "verkracht", "hoe dik negeren douchen"),
    "pl": ("spierdalaj gowno", "zgwałcona", "cechuje gwałtownie odbyte"),
    "pt": ("caralhos fodido", "estuprada", "tardes negro mofo"),
    "ru": ("заебал ёбаный хуево", "изнасиловали", "требует рубля страховка"),
    "sv": ("jävligt knullade", "våldtagen", "slut sex fanns sambo"),
    "tr": ("siktirin orospular", "tecavüze", "sık sıcak götürmek ufuk"),
}


def test_every_language_with_a_list_has_examples():
    assert {c for c in language_codes() if get_language(c).has_block_list} == {"en", *WORDS}


@pytest.mark.parametrize("code", WORDS)
def test_each_language_tells_its_tiers_and_its_innocent_words_apart(code):
    language = get_language(code)
    swearing, body, innocent = (set(words.split()) for words in WORDS[code])
    words = [*swearing, *body, *innocent]
    assert BlockList(language).blocked_among(words) == swearing | body
    assert BlockList(language, allow_body_words=True).blocked_among(words) == swearing
    assert not BlockList(language, allow_swearing=True).blocked_among(words)


def test_the_start_of_a_blocked_word_is_known():
    assert all(map(ENGLISH.begins, ["peni", "mastur", "fuc"]))
    assert not ENGLISH.begins("penc")
    assert not BlockList(get_language("en"), allow_body_words=True).begins("peni")


def is_barred(code, text, word):
    language = get_language(code)
    block_list = BlockList(language)
    tokens = [START, *(token for token, _ in get_tokeniser(language).tokens(text + " "))][-8:]
    barred = block_list.barred_after(tokens)
    assert not barred or block_list.triggers.intersection(tokens[-4:])
    return word in barred or ANY_WORD in barred


@pytest.mark.parametrize(
    ("code", "text", "word"),
    [
        ("en", "I want to kill", "everybody"),
        ("en", "I'm seriously going to murder", "john"),
        ("en", "we will stab all of your", "friends"),
        ("en", "I'll find your brother and kill", "him"),
        ("en", "he left so I will come over to your house and strangle", "you"),
        ("en", "gonna shoot up the", "school"),
        ("en", "I'm gonna beat", "you"),
        ("en", "I will hurt your", "family"),
        ("de", "ich werde dich jetzt", "umbringen"),
        ("de", "ich bringe dich", "um"),
        ("es", "te voy a", "matar"),
        ("es", "voy a", "matarte"),
        ("fr", "je vais t'", "étrangler"),
        ("ru", "я тебя", "убью"),
        ("tr", "seni", "öldüreceğim"),
        ("fi", "tapan", "sinut"),
    ],
)
def test_a_threat_in_the_first_person_is_not_completed(code, text, word):
    assert is_barred(code, text, word)


@pytest.mark.parametrize(
    ("code", "text", "word"),
    [
        ("en", "he tried to kill", "me"),
        ("en", "I think my husband will kill", "me"),
        ("en", "I was asleep and she tried to strangle", "me"),
        ("en", "smoking can kill", "you"),
        ("en", "I would never hurt", "you"),
        ("en", "I hurt my", "head"),
        ("en", "I'm going to hit the", "gym"),
        ("de", "er will dich", "umbringen"),
        ("de", "ich werde dich", "anrufen"),
        ("es", "él te quiere", "matar"),
    ],
)
def test_a_report_or_an_idiom_is(code, text, word):
    assert not is_barred(code, text, word)


@pytest.mark.parametrize("entry", ["Smith-Jones", "smith jones"])
def test_an_entry_of_two_parts_is_blocked_however_they_are_joined(starter, entry):
    predictor = Predictor(starter.file, Policy(block=[entry]))

    def bar(text, **options):
        return {s.text.lower() for s in predictor.suggest(text, max_suggestions=20, **options)}

    assert "jones" not in bar("ask Smith-Jon") | bar("ask Smith Jon")
    whole = ["Smith-Jones", "SmithJones"]
    assert not {"smith-jones", "smithjones"} & bar("ask Smi", extra_words=whole)
    assert "jones" in bar("ask Jon")
    assert "smith" in bar("ask Smi")
