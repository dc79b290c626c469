import pytest
from hypothesis import given
from hypothesis import strategies as st

from foreword import Options
from foreword.engine.keystroke import Keystroke
from foreword.engine.personal import Personal
from foreword.language import get_language
from foreword.learning.sentences import sentences_of


def learned(*messages):
    return Personal([s for message in messages for s in sentences_of(message, get_language("en"))])


def phrases(*messages):
    return {text: uses for text, uses, _ in learned(*messages).phrases()}


def bar(predictor, profile, text):
    keystroke = Keystroke(predictor.models, text, Options(), profile)
    return [suggestion.text for suggestion in predictor.run(keystroke).suggestions]


def test_a_profile_holds_phrases_of_up_to_three_tokens():
    assert phrases("Go home. Go") == {
        "go": 2,
        "<s> go": 2,
        "home": 1,
        "go home": 1,
        "<s> go home": 1,
    }


@pytest.mark.parametrize(
    "secret",
    ["hunter2", "p@ssword", "Tr0ub4dor&3", "4111-1111", "ann@example.com", "https://x.example/reset",
     "xKqPzRw", "open_sesame", "sesame!open", "qwrtpsdfg", "$wordfish"],
)  # fmt: skip
def test_a_secret_is_never_kept_and_its_neighbours_are_not_joined(secret):
    assert set(phrases(f"use {secret} now")) == {"use", "<s> use", "now"}


@pytest.mark.parametrize(
    "message",
    [
        "My password is swordfish",
        "password-swordfish",
        "pw/swordfish",
        "PIN,swordfish",
        "passwordswordfish",
        "my p/w is swordfish",
        "my P.W. is swordfish",
        "the pass word is swordfish",
        "pass-phrase swordfish",
        "my p@ssw0rd is swordfish",
        "wifi key: swordfish",
        "the pass is swordfish",
        "swordfish is the new password for us",
        "passwords:\r\n\r\n\r\n\r\nswordfish",
        "The WiFiPassword - for - the guest network is swordfish",
    ],
)
def test_what_follows_a_word_like_password_is_not_kept(message):
    kept = "".join(sentences_of(f"{message} now. Goodbye", get_language("en")))
    assert "swordfish" not in kept
    assert "goodbye" in kept


def test_ordinary_text_is_kept():
    assert {"salt", "spinning", "door"} <= set(phrases("pass the salt, spinning key to the door"))
    assert {"wait", "what", "no", "Rechtschreibung"} <= set(
        phrases("wait—what yes/no Rechtschreibung")
    )


def test_shouting_teaches_no_spelling(starter):
    assert bar(starter, learned(*["I LOVE YOU SO MUCH"] * 2), "thank ")[0] == "you"


@given(st.text(max_size=300))
def test_any_message_can_be_learned(message):
    assert all(uses >= 1 and text[-1] != ">" for text, uses in phrases(message).items())


def test_an_unknown_word_needs_two_uses_and_keeps_its_spelling(starter):
    assert "McZorb" not in bar(starter, learned("ask McZorb"), "ask mcz")
    assert bar(starter, learned("ask McZorb", "tell McZorb"), "ask mcz")[0] == "McZorb"


def test_a_typo_sent_once_is_never_suggested(starter):
    assert "teh" not in bar(starter, learned("in teh house"), "in te")


def test_a_persons_phrases_come_first_and_recent_ones_before_old(starter):
    old, new = ["feed the llama"] * 3, ["feed the zebra"] * 3
    filler = ["nothing else"] * 50
    assert bar(starter, learned(*old, *filler, *new), "feed the ")[:2] == ["zebra", "llama"]


def test_a_sentence_start_teaches_no_capital(starter):
    assert bar(starter, learned("Maybe so", "Maybe not"), "well mayb")[0] == "maybe"


def test_block_lists_still_apply(starter):
    assert "shit" not in bar(starter, learned(*["oh shit"] * 5), "oh ")
