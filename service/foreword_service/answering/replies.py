"""Writing the engine's reply into a protobuf message."""

from foreword.engine.reply import Reply, Suggestion
from foreword.v1 import predictor_pb2 as pb

_BYTES_PER_SUGGESTION = 1000  # With look-ahead. So a reply with three is at most about 3 KB.


def fill_response(message: pb.PredictResponse, reply: Reply, slots: int) -> None:
    _fill(message, reply)
    if reply.degraded or reply.neural:
        message.degraded, message.neural = reply.degraded, reply.neural
    if not reply.look_ahead:
        return
    room = _BYTES_PER_SUGGESTION * max(3, slots) - message.ByteSize()
    for step, later in reply.look_ahead:
        bar = message.look_ahead.add()
        if isinstance(step, int):
            bar.tap = step
        else:
            bar.key = step
        _fill(bar, later)
        room -= bar.ByteSize() + 3
        if room < 0 and bar.key > " ":
            del message.look_ahead[-1]
            break


def _fill(message: pb.PredictResponse | pb.Bar, reply: Reply) -> None:
    """Fields that are usually empty are set only when they are not, which halves the time."""
    for suggestion in reply.suggestions:
        _write(message.suggestions.add(), suggestion)
    for suggestion in reply.corrections:
        _write(message.corrections.add(), suggestion)
    for suggestion in reply.emoji:
        _write(message.emoji.add(), suggestion)
    for text, probability in reply.next_keys:
        message.next_keys.add(text=text, probability=probability)
    if reply.phrase:
        _write(message.phrase, reply.phrase)
    if reply.expects:
        message.expects = reply.expects  # type: ignore[assignment]


def _write(message: pb.Suggestion, suggestion: Suggestion) -> None:
    text, probability, replaces, apply_on_space, kind, order, replaces_after = suggestion
    message.text = text
    message.probability = probability
    message.replaces = replaces
    message.kind = kind  # type: ignore[assignment]
    message.order = order
    if apply_on_space:
        message.apply_on_space = True
    if replaces_after:
        message.replaces_after = replaces_after
