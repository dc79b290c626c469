import json
import math

import pytest
from google.protobuf.json_format import MessageToDict, Parse
from hypothesis import given
from hypothesis import strategies as st

from foreword.errors import InvalidRequestError
from foreword.v1 import predictor_pb2 as pb
from foreword_service.web.messages import parse, serialise

NUMBERS = st.integers(0, 2**32 - 1)
SEQUENCES = st.integers(0, 2**64 - 1)
SUGGESTIONS = st.lists(
    st.builds(
        pb.Suggestion,
        text=st.text(),
        probability=st.floats(0, 1, width=32),
        kind=st.sampled_from(pb.Kind.values()),
        apply_on_space=st.booleans(),
    ),
    max_size=3,
)
BARS = st.builds(pb.Bar, key=st.text(), suggestions=SUGGESTIONS) | st.builds(pb.Bar, tap=NUMBERS)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=4,
)


@given(st.builds(pb.PredictResponse, sequence=SEQUENCES, look_ahead=st.lists(BARS, max_size=3)))
def test_a_reply_is_written_as_protobuf_writes_it(reply):
    def close(digits):
        return pytest.approx(float(digits), rel=1e-5, abs=1e-44)

    theirs = MessageToDict(reply, True, preserving_proto_field_name=True)
    assert json.loads(serialise(reply), parse_float=close) == theirs


@given(
    st.builds(
        pb.PredictRequest,
        text=st.text(),
        sequence=SEQUENCES,
        max_suggestions=NUMBERS,
        extra_words=st.lists(st.text()),
        look_ahead=st.booleans(),
    ),
    st.booleans(),
)
def test_a_request_is_read_in_either_case(request, snake_case):
    fields = MessageToDict(request, preserving_proto_field_name=snake_case)
    assert parse(pb.PredictRequest, json.dumps(fields).encode()) == request


@given(st.sampled_from(["text", "sequence", "maxSuggestions", "exclude", "look_ahead"]), VALUES)
def test_any_value_is_taken_or_refused_as_protobuf_would(name, value):
    body = json.dumps({name: value})
    try:
        theirs = Parse(body, pb.PredictRequest())
    except Exception:
        with pytest.raises(InvalidRequestError, match="must be"):
            parse(pb.PredictRequest, body.encode())
    else:
        assert parse(pb.PredictRequest, body.encode()) == theirs


@pytest.mark.parametrize("value", [math.inf, math.nan, -1, 2**32, 1.5, True])
def test_a_count_is_a_whole_number_in_range(value):
    with pytest.raises(InvalidRequestError, match="max_suggestions must be a whole number"):
        parse(pb.PredictRequest, json.dumps({"max_suggestions": value}).encode())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_body_saved_by_any_editor_is_read(encoding):
    assert parse(pb.PredictRequest, '{"text": "é😀"}\r\n'.encode(encoding)).text == "é😀"


@given(st.text('[{"\\'))
def test_brackets_inside_a_string_are_not_nesting(text):
    body = json.dumps({"text": text, "text_after": "[" * 10_000})
    assert parse(pb.PredictRequest, body.encode()).text == text
