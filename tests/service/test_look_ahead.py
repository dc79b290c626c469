import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foreword.client import foreseen_bars
from foreword.engine.request import Policy
from foreword.errors import InvalidRequestError
from foreword.v1.predictor_pb2 import PredictRequest
from foreword_service.access.tokens import Grant
from foreword_service.answering.answers import Answerer
from foreword_service.models.catalog import Catalog

BITS = ["How are ", "see u", "Done.", "teh", "Lond", "5", "TH", "didn’", "x " * 260, *" ,-ty"]


@pytest.fixture(scope="module")
def answer(starter):
    answerer = Answerer(Catalog.from_files({"default": starter.file.path}, Policy()))
    return lambda request: answerer.answer(request, Grant())


@settings(max_examples=40)
@given(st.lists(st.sampled_from(BITS), max_size=4).map("".join), st.booleans())
async def test_each_bar_is_what_the_service_would_answer(answer, text, with_options):
    options = (
        {"exclude": ["the"], "extra_words": ["Tybalt"], "max_suggestions": 2}
        | {"phrase": True, "max_emoji": 2}
        if with_options
        else {}
    )
    reply = await answer(PredictRequest(text=text, look_ahead=True, **options))
    bars = foreseen_bars(text, reply)
    assert bars
    for after, bar in bars.items():
        actual = await answer(PredictRequest(text=after, **options))
        for field in ("suggestions", "corrections", "expects", "phrase", "emoji"):
            assert getattr(bar, field) == getattr(actual, field)


async def test_it_covers_each_tap_the_space_and_the_likely_letters_in_about_3_kb(answer):
    reply = await answer(PredictRequest(text="I went to th", look_ahead=True))
    assert [bar.tap for bar in reply.look_ahead if bar.HasField("tap")] == [0, 1, 2]
    assert set(" eiar") <= {bar.key for bar in reply.look_ahead}
    assert reply.ByteSize() <= 3072


@pytest.mark.parametrize("text", ["\u095b" * 512, "\ufb2c" * 43, "語" * 512], ids=range(3))
async def test_a_run_too_long_for_a_word_gets_none_even_if_it_grows_as_it_is_folded(answer, text):
    assert not (await answer(PredictRequest(text=text, look_ahead=True))).suggestions


async def test_it_is_opt_in_and_bounded(answer):
    assert not (await answer(PredictRequest(text="th"))).look_ahead
    with pytest.raises(InvalidRequestError, match="look_ahead"):
        await answer(PredictRequest(text="th", look_ahead=True, max_suggestions=11))
