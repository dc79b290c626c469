"""Writing a bar into a protobuf message."""

from foreword.ranking.types import Bar
from foreword.v1 import predictor_pb2 as pb


def fill(message: pb.PredictResponse | pb.Bar, bar: Bar) -> None:
    """Fields that are usually empty are set only when they are not, which halves the time."""
    add = message.suggestions.add
    for text, probability, replaces, apply_on_space, kind, order, replaces_after in bar.suggestions:
        suggestion = add()
        suggestion.text = text
        suggestion.probability = probability
        suggestion.replaces = replaces
        suggestion.kind = kind  # type: ignore[assignment]
        suggestion.order = order
        if apply_on_space:
            suggestion.apply_on_space = True
        if replaces_after:
            suggestion.replaces_after = replaces_after
    if bar.expects:
        message.expects = bar.expects  # type: ignore[assignment]
