import pytest

from foreword import Client, Options, Predictor
from foreword.engine.keystroke import Keystroke
from foreword.engine.personal import Personal
from foreword.errors import InvalidRequestError
from foreword.language import get_language
from foreword.learning.sentences import sentences_of


@pytest.fixture(scope="module")
def reply(small_model):
    predictor = Predictor.open(small_model)

    def to(text, *messages, **options):
        profile = Personal([s for each in messages for s in sentences_of(each, get_language("en"))])
        asked = Options(max_emoji=10, **options)
        return predictor.run(Keystroke(predictor.models, text, asked, profile))

    return to


def texts(suggestions):
    return [suggestion.text for suggestion in suggestions]


@pytest.mark.parametrize("message", ["pizza 🤤", "Pizza🤤🤤", "pizza! 🤤", "so, pizza… 🤤 Yes"])
@pytest.mark.parametrize("text", ["I want pizza", "I want pizza "])
def test_what_followed_a_word_comes_before_its_own_emoji(reply, message, text):
    assert texts(reply(text, message).emoji) == ["🤤", *texts(reply(text).emoji)]
    assert not reply("I want the ", message).emoji


def test_a_words_emoji_are_ordered_by_use(reply):
    first, second, *rest = texts(reply("cat ").emoji)
    used = reply("cat ", second, f"ok {second} 🚜", f"fine {first}")
    assert texts(used.emoji) == [second, first, *rest]


def test_ones_own_skin_tone_replaces_the_plain_one(reply):
    assert "👍" in texts(reply("thumbs up").emoji)
    offered = texts(reply("thumbs up", "👍🏽").emoji)
    assert offered[0] == "👍🏽" and "👍" not in offered


def test_favourites_obey_the_block_list_and_exclude(reply):
    assert not reply("shit ", "shit 🚜").emoji
    assert texts(reply("zorb ", "zorb 🖕🏽🚜🚀", exclude=["🚜"]).emoji) == ["🚀"]


def test_an_emoji_is_never_a_word_but_is_still_context(reply):
    messages = ["hi 🚜 zorb"] * 3
    assert all(word.isascii() for word in texts(reply("hi ", *messages, "🚜").suggestions))
    assert reply("so 🚀 ", *messages).suggestions[0].text == "zorb"
    assert texts(reply("How are ", "🚜").suggestions) == texts(reply("How are ").suggestions)


def test_emoji_are_exported_and_forgotten(redis_server, start_server, small_model):
    redis_server.load(small_model)
    key = "0123456789abcdef" * 2
    with Client(start_server("--redis", redis_server.url).target) as client:

        def held():
            phrases = client.export_profile(key)
            return {phrase.text: phrase.uses for phrase in phrases if not phrase.text.isascii()}

        client.learn(key, "zorb 👍🏽🚜 and 🚜 my password is 🚀")
        assert texts(client.suggest("zorb", profile_key=key, max_emoji=3).emoji) == ["👍🏽", "🚜"]
        assert held() == {"👍🏽": 1, "zorb 👍🏽": 1, "🚜": 2, "zorb 🚜": 1, "and 🚜": 1}
        client.forget(key, "👍")
        assert "zorb 🚜" in held() and not any("👍" in text for text in held())
        client.forget(key, "zorb")
        assert held() == {"🚜": 2, "and 🚜": 1}
        with pytest.raises(InvalidRequestError, match="one word or emoji"):
            client.forget(key, "🚜🚀")
