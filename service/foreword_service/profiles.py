"""Learn, Forget and ExportProfile, and the profiles that a worker holds for keystrokes."""

import mmap
import os
from dataclasses import dataclass
from hashlib import sha256
from time import monotonic

from cachetools import LRUCache

from foreword.errors import InvalidRequestError, UnavailableError
from foreword.language import APOSTROPHES, Language, get_language, language_codes
from foreword.learning.profile import Profile
from foreword.learning.sentences import sentences_of
from foreword.redis.profiles import ProfileStore
from foreword.text import is_word
from foreword.v1 import predictor_pb2 as pb

KEY_LENGTHS = range(32, 257)
MAX_MESSAGE = 10_000
_LEAST_KEY_VARIETY = 8  # Distinct characters, which "aaaa..." lacks.
_FRESH_SECONDS = 0.8  # So that another replica's change shows within a second.
_CACHE_BYTES = 32_000_000


def profile_name(key: str) -> str:
    if len(key) not in KEY_LENGTHS or len(set(key)) < _LEAST_KEY_VARIETY:
        raise InvalidRequestError(
            "profile_key must be a random secret of 32 to 256 code points, such as 32 random "
            "bytes in hex."
        )
    return sha256(key.encode()).hexdigest()


class ProfileChanges:
    """Memory that a replica's workers share, so each sees another's Learn or Forget at once."""

    _SLOTS = 1 << 14

    def __init__(self) -> None:
        self._marks = memoryview(mmap.mmap(-1, 8 * self._SLOTS)).cast("Q")

    def mark(self, name: str) -> int:
        return self._marks[int(name[:4], 16) % self._SLOTS]

    def post(self, name: str) -> None:
        # Random, because two workers adding one at once could leave a count as it was read.
        self._marks[int(name[:4], 16) % self._SLOTS] = int.from_bytes(os.urandom(8))


@dataclass
class _Held:
    profile: Profile
    stamp: bytes | None
    mark: int
    checked_at: float


class Profiles:
    def __init__(self, store: ProfileStore, changes: ProfileChanges) -> None:
        self._store = store
        self._changes = changes
        self._held: LRUCache[str, _Held] = LRUCache(_CACHE_BYTES, lambda held: held.profile.nbytes)

    def fresh(self, name: str) -> Profile | None:
        """The profile, if it can be used without asking Redis."""
        held = self._held.get(name)
        if held and monotonic() - held.checked_at < _FRESH_SECONDS:
            return held.profile if held.mark == self._changes.mark(name) else None
        return None

    async def get(self, name: str) -> tuple[Profile | None, bool]:
        """The profile, and whether Redis vouched for it."""
        held, mark, asked_at = self._held.get(name), self._changes.mark(name), monotonic()
        if held and held.mark != mark:
            held = None  # It may hold what has just been forgotten.
        try:
            if held and await self._store.stamp(name) == [held.stamp]:
                held.checked_at = asked_at
                return held.profile, True
            held = None
            stamp, sentences = await self._store.read(name)
        except UnavailableError:
            return held.profile if held else None, False
        profile = Profile(sentences)
        self._held[name] = _Held(profile, stamp, mark, asked_at)
        return profile, True

    async def learn(self, request: pb.LearnRequest, language: Language) -> pb.LearnResponse:
        name = profile_name(request.profile_key)
        if len(request.text) > MAX_MESSAGE:
            raise InvalidRequestError(f"Learn takes at most {MAX_MESSAGE:,} code points at a time.")
        if sentences := sentences_of(request.text, language):
            try:
                await self._store.add(name, sentences)
            finally:
                self._changed(name)
        return pb.LearnResponse()

    async def forget(self, request: pb.ForgetRequest) -> pb.ForgetResponse:
        name, word = profile_name(request.profile_key), request.word.strip(APOSTROPHES + " ")
        if request.word and not is_word(word):
            raise InvalidRequestError("word must be one word; leave it empty to forget everything.")
        try:
            if word:
                # It may have been learned under any language's rules for case.
                tokens = {get_language(code).fold(word) for code in language_codes()}
                await self._store.remove_words(name, tokens)
            else:
                await self._store.remove(name)
        finally:
            self._changed(name)
        return pb.ForgetResponse()

    async def export(self, request: pb.ExportProfileRequest) -> pb.ExportProfileResponse:
        _, sentences = await self._store.read(profile_name(request.profile_key))
        phrases = Profile(sentences).phrases()
        return pb.ExportProfileResponse(
            phrases=[
                pb.Phrase(text=text, uses=uses, weight=weight) for text, uses, weight in phrases
            ]
        )

    def _changed(self, name: str) -> None:
        self._held.pop(name, None)
        self._changes.post(name)
