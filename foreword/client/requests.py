"""What a client sends, and which later requests a reply has already answered."""

from collections.abc import Sequence
from typing import TypedDict

from foreword.client.errors import unencodable
from foreword.errors import InvalidRequestError, require_list
from foreword.v1.predictor_pb2 import Bar, PredictRequest, PredictResponse

CONTEXT_LIMIT = 512
"""The service reads only this many code points before the cursor."""


class Options(TypedDict, total=False):
    """The optional fields of `PredictRequest`, which predictor.proto describes."""

    max_suggestions: int
    model: str
    profile_key: str
    deadline_ms: int
    text_after: str
    exclude: Sequence[str]
    extra_words: Sequence[str]
    no_sentence_capitals: bool
    look_ahead: bool
    replying_to: str


def predict_request(text: str, options: Options) -> PredictRequest:
    """A request without the text that the service would not read."""
    for name in ("exclude", "extra_words"):
        require_list(name, options.get(name))
    try:
        request = PredictRequest(text=text[-CONTEXT_LIMIT:], **options)
    except UnicodeError:
        raise unencodable() from None
    except ValueError as error:
        raise InvalidRequestError(f"The request has a bad option: {error}") from None
    if "text_after" in options:
        request.text_after = request.text_after[:CONTEXT_LIMIT]
    if "replying_to" in options:
        request.replying_to = request.replying_to[-CONTEXT_LIMIT:]
    return request


def foreseen_bars(text: str, reply: PredictResponse) -> dict[str, Bar]:
    """The look-ahead in the reply to `text`, keyed by the text that each bar answers."""
    bars = {}
    for bar in reply.look_ahead:
        if bar.WhichOneof("after") == "key":
            later = text + bar.key
        else:
            tapped = reply.suggestions[bar.tap]
            later = f"{text.removesuffix(tapped.replaces)}{tapped.text} "
        bars[later[-CONTEXT_LIMIT:]] = bar
    return bars
