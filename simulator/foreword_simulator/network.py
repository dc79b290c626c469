"""The wait that a typist sees across a slow network.

The delay and the pace run on a clock of their own, so a replay takes no longer for them. The time
that the service takes is measured, and added.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from foreword.client import foreseen_bars
from foreword.v1.predictor_pb2 import Bar, PredictResponse

HUMAN_PACE = 5.0


@dataclass(frozen=True)
class Network:
    round_trip_ms: float = 0.0
    pace: float = HUMAN_PACE
    """Keys a second."""


class Timeline:
    """When each key of one message is pressed, and when its bar shows, in milliseconds."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._next_key_at = 0.0
        self._reply_at = 0.0
        self._bars: dict[str, Bar] = {}
        self._excluded: Sequence[str] = ()
        self.wrong_bars = 0

    def wait(
        self, text: str, excluded: Sequence[str], reply: PredictResponse, latency_ms: float
    ) -> float:
        """Presses the next key, and returns how long its bar takes to show."""
        pressed_at = self._next_key_at
        earlier_reply_at = self._reply_at
        # Replies on a stream cannot overtake each other.
        self._reply_at = max(pressed_at + self._network.round_trip_ms + latency_ms, self._reply_at)
        shown_at = self._reply_at
        if (bar := self._bars.get(text)) and list(excluded) == list(self._excluded):
            if bar.suggestions == reply.suggestions:
                shown_at = max(pressed_at, earlier_reply_at)
            else:
                self.wrong_bars += 1
        self._bars, self._excluded = foreseen_bars(text, reply), excluded
        # The typist reads every bar, so a late one holds up the next key.
        self._next_key_at = max(pressed_at + 1000 / self._network.pace, shown_at)
        return shown_at - pressed_at
