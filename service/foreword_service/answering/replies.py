"""Writing a bar into a protobuf message."""

from foreword.ranking.types import Bar
from foreword.v1 import predictor_pb2 as pb


def fill(message: pb.PredictResponse | pb.Bar, bar: Bar) -> None:
    """Fields that are usually empty are set only when they are not, which halves the time."""
    words, replaces, apply_on_space, replaces_after, expects = bar
    add = message.suggestions.add
    for text, probability, kind, order in words:
        suggestion = add()
        suggestion.text = text
        suggestion.probability = probability
        suggestion.replaces = replaces
        suggestion.kind = kind  # type: ignore[assignment]
        suggestion.order = order
        if replaces_after:
            suggestion.replaces_after = replaces_after
    if apply_on_space:
        message.suggestions[0].apply_on_space = True
    if expects:
        message.expects = expects  # type: ignore[assignment]
