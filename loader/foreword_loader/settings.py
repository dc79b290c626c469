"""What a user chooses about a model. `docs/building.md` describes each setting."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from foreword.language import get_language
from foreword.model.header import Description


@dataclass(frozen=True)
class Settings:
    order: int = 5
    budget: int = 200_000_000
    language: str = "en"
    smoothing: str = "kneser-ney"
    min_count: int = 1
    min_sources: int = 1
    base: Path | None = None
    vocabulary: Sequence[str] | None = None
    dictionary: Path | None = None
    memory: int = 4_000_000_000
    scratch: Path | None = None  # Beside the output if None, since /tmp is often memory.

    def describe(self, order: int, smoothing: str, corpus_words: int = 0) -> Description:
        closed = self.vocabulary is not None
        code = get_language(self.language).code
        return Description(code, order, smoothing, [], closed, corpus_words)
