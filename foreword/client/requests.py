"""What a client sends, and which later requests a reply has already answered."""

from collections.abc import Sequence
from typing import Any, TypedDict

from foreword.client.errors import unencodable
from foreword.errors import InvalidRequestError, require_list
from foreword.keyboard import MAX_TAPS, Tap
from foreword.v1 import predictor_pb2 as pb
from foreword.v1.predictor_pb2 import Bar, PredictRequest, PredictResponse

CONTEXT_LIMIT = 512
"""The service reads only this many code points before the cursor."""
_CLEAN_HIT = 0.99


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
    taps: Sequence[Tap | pb.Tap]
    phrase: bool
    also_models: Sequence[str]
    max_emoji: int
    next_keys: bool


def predict_request(text: str, options: Options) -> PredictRequest:
    """A request without the text that the service would not read."""
    for name in ("exclude", "extra_words", "also_models"):
        require_list(name, options.get(name))
    try:
        fields: dict[str, Any] = {**options}
        if taps := options.get("taps"):
            fields["taps"] = [_as_message(tap) for tap in taps[-MAX_TAPS:]]
        request = PredictRequest(text=text[-CONTEXT_LIMIT:], **fields)
    except UnicodeError:
        raise unencodable() from None
    except ValueError as error:
        raise InvalidRequestError(f"The request has a bad option: {error}") from None
    if "text_after" in options:
        request.text_after = request.text_after[:CONTEXT_LIMIT]
    if "replying_to" in options:
        request.replying_to = request.replying_to[-CONTEXT_LIMIT:]
    return request


def _as_message(tap: Tap | pb.Tap) -> pb.Tap:
    return pb.Tap(keys=[pb.Key(text=key.text, probability=key.probability) for key in tap.keys])


def is_foreseen(earlier: PredictRequest, bar: Bar, later: PredictRequest) -> bool:
    """Whether the taps are as a bar assumes: those of before, then clean hits."""
    if not bar.key:
        return True  # A new word begins, so none is read.
    kept, added = later.taps[: -len(bar.key)], later.taps[-len(bar.key) :]
    shared = min(len(kept), len(earlier.taps))
    if kept[len(kept) - shared :] != earlier.taps[len(earlier.taps) - shared :]:
        return False
    if bool(kept) != bool(earlier.taps) and bar.key != " ":
        return False
    return all(map(_is_clean_hit, reversed(added), reversed(bar.key), strict=False))


def _is_clean_hit(tap: pb.Tap, key: str) -> bool:
    own = sum(each.probability for each in tap.keys if each.text.lower() == key.lower())
    return own >= _CLEAN_HIT * sum(each.probability for each in tap.keys)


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
