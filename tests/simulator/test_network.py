from foreword.v1.predictor_pb2 import Bar, PredictResponse, Suggestion
from foreword_simulator.network import Network, Timeline

PROMISED = [Suggestion(text="yes")]
REPLY = PredictResponse(suggestions=PROMISED, look_ahead=[Bar(key="a", suggestions=PROMISED)])


def waits(round_trip_ms, *texts):
    """At five keys a second, with a service that takes 2 ms and always foresees an `a`."""
    timeline = Timeline(Network(round_trip_ms, pace=5))
    return [timeline.wait(text, (), REPLY, 2) for text in texts]


def test_a_foreseen_key_waits_for_nothing_and_any_other_for_the_round_trip():
    assert waits(100, "", "a", "aa", "aab", "aaba") == [102, 0, 0, 102, 0]


def test_a_foreseen_bar_waits_for_the_reply_that_carries_it():
    assert waits(300, "", "a", "aa") == [302, 0, 102]


def test_a_bar_foreseen_wrongly_or_for_other_exclusions_does_not_count():
    timeline = Timeline(Network(100))
    timeline.wait("", (), REPLY, 0)
    assert timeline.wait("a", ["no"], REPLY, 0) == 100
    assert timeline.wait("aa", ["no"], PredictResponse(), 0) == 100
    assert timeline.wrong_bars == 1
