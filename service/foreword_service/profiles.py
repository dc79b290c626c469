"""Learn, Forget and ExportProfile, and the profiles that a worker holds for keystrokes."""

import asyncio
import mmap
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import batched
from time import monotonic
from uuid import uuid4

from cachetools import LRUCache
from emoji import is_emoji
from redis.exceptions import OutOfMemoryError
from xxhash import xxh3_64_hexdigest

from foreword.engine.personal import Personal
from foreword.errors import InvalidRequestError, OverloadedError, UnavailableError, UnsupportedError
from foreword.language import Language
from foreword.learning.keys import ProfileKey
from foreword.learning.sentences import forms_of, sentences_of, without
from foreword.letter_case import APOSTROPHES
from foreword.redis.batching import Batcher
from foreword.redis.connection import FAILURES
from foreword.redis.profiles import ProfileStore, read_profile, read_stamp
from foreword.text import is_word
from foreword.v1 import predictor_pb2 as pb
from foreword_service.settings import Settings
from foreword_service.telemetry.logs import log
from foreword_service.telemetry.metrics import Metrics

MAX_MESSAGE = 10_000
MAX_REQUEST_ID = 128
PAGE_BYTES = 3_000_000  # A gRPC client refuses a reply over 4 MB.
_PHRASES_PER_TURN = 250  # Of the event loop, so that an export holds up no keystroke.
_FRESH_SECONDS = 0.8  # So that another replica's change shows within a second.
_CACHE_BYTES = 32_000_000
_SWEEP_SECONDS = 5
_CONCURRENT_CHANGES = 16  # Each takes a connection, and redis-py's pool refuses past 100.


class ProfileChanges:
    """Memory that a replica's workers share, so each sees another's Learn or Forget at once."""

    _SLOTS = 1 << 14

    def __init__(self) -> None:
        self._marks = memoryview(mmap.mmap(-1, 8 * self._SLOTS)).cast("Q")

    def latest(self, name: str) -> int:
        return self._marks[int(name[:4], 16) % self._SLOTS]

    def note(self, name: str) -> None:
        # Random, because two workers adding one at once could leave a count as it was read.
        self._marks[int(name[:4], 16) % self._SLOTS] = int.from_bytes(os.urandom(8))


@dataclass
class _Cached:
    profile: Personal
    stamp: bytes
    change: int = 0
    checked_at: float = 0


class Profiles:
    def __init__(
        self,
        store: ProfileStore,
        batcher: Batcher,
        changes: ProfileChanges,
        settings: Settings,
        metrics: Metrics,
    ) -> None:
        self._store, self._batcher, self._changes = store, batcher, changes
        self._settings, self._metrics = settings, metrics
        self._cache: LRUCache[str, _Cached] = LRUCache(
            _CACHE_BYTES, lambda cached: min(cached.profile.nbytes, _CACHE_BYTES)
        )
        self._changing = asyncio.Semaphore(_CONCURRENT_CHANGES)
        self._warned_of_policy = False

    def fresh(self, key: ProfileKey) -> Personal | None:
        """The profile, if it can be used without asking Redis."""
        cached = self._cache.get(key.name)
        if cached and monotonic() - cached.checked_at < _FRESH_SECONDS:
            return cached.profile if cached.change == self._changes.latest(key.name) else None
        return None

    async def get(self, key: ProfileKey) -> Personal | None:
        """None while Redis is down: a cached one may hold what has since been forgotten."""
        try:
            return (await self._current(key)).profile
        except UnavailableError:
            return None

    async def learn(
        self, request: pb.LearnRequest, language: Language, subject: str
    ) -> pb.LearnResponse:
        key, register = ProfileKey(request.profile_key), self._store.register
        if len(request.text) > MAX_MESSAGE:
            raise InvalidRequestError(f"Learn takes at most {MAX_MESSAGE:,} code points at a time.")
        if len(request.request_id) > MAX_REQUEST_ID:
            raise InvalidRequestError(f"request_id has at most {MAX_REQUEST_ID} code points.")
        if sentences := await asyncio.to_thread(sentences_of, request.text, language):
            renew = partial(register.renew, key.name, subject, self._settings.profile_days * 86_400)
            async with self._change(key):
                await self._refuse_eviction(key)
                if limit := await renew(self._settings.max_profiles, self._settings.profile_quota):
                    raise self._no_room(limit, subject)
                await self._store.append(key, sentences, request.request_id or uuid4().hex)
                await renew()
        return pb.LearnResponse()

    async def forget(self, request: pb.ForgetRequest) -> pb.ForgetResponse:
        key, word = ProfileKey(request.profile_key), request.word.strip(APOSTROPHES + " ")
        if request.word and not (is_word(word) or is_emoji(word)):
            raise InvalidRequestError(
                "word must be one word or emoji; leave it empty to forget everything."
            )
        async with self._change(key):
            if word:
                await self._store.edit(key, partial(without, forms_of(word)))
            else:
                await self._store.remove(key.name)
        return pb.ForgetResponse()

    async def export(self, request: pb.ExportProfileRequest) -> pb.ExportProfileResponse:
        cached = await self._current(ProfileKey(request.profile_key))
        version = xxh3_64_hexdigest(cached.stamp)
        of_version, _, skip = (request.page_token or f"{version}:0").partition(":")
        if of_version != version or not (skip.isdecimal() and len(skip) < 10):
            raise InvalidRequestError("The profile has changed since that page; start again.")
        page, size = pb.ExportProfileResponse(), 0
        phrases = await asyncio.to_thread(cached.profile.phrases, int(skip))
        for some in batched(phrases, _PHRASES_PER_TURN, strict=False):
            if size > PAGE_BYTES:
                page.next_page_token = f"{version}:{int(skip) + len(page.phrases)}"
                break
            for text, uses, weight in some:
                size += page.phrases.add(text=text, uses=uses, weight=weight).ByteSize() + 3
            await asyncio.sleep(0)
        return page

    async def sweep_forever(self) -> None:
        cleared = False
        while True:
            with suppress(*FAILURES):  # The catalog logs an outage.
                if not cleared:
                    await self._store.clear_expiries()
                    cleared = True
                await self._store.sweep()
            await asyncio.sleep(_SWEEP_SECONDS)

    async def _current(self, key: ProfileKey) -> _Cached:
        change, asked_at = self._changes.latest(key.name), monotonic()
        cached = self._cache.get(key.name)
        is_current = cached and cached.change == change
        if not (cached and is_current and cached.stamp == await read_stamp(self._batcher, key)):
            stamp, sentences = await read_profile(self._batcher, key)
            profile = await asyncio.to_thread(Personal, sentences)  # A full one takes 0.1 s.
            cached = self._cache[key.name] = _Cached(profile, stamp, change)
        cached.checked_at = asked_at
        return cached

    @asynccontextmanager
    async def _change(self, key: ProfileKey) -> AsyncIterator[None]:
        try:
            async with self._changing:
                yield
        except OutOfMemoryError:
            self._metrics.learning_refused("memory")
            raise OverloadedError("Redis is out of memory, so nothing was learned.") from None
        except FAILURES:
            raise UnavailableError("Redis did not confirm the change; try again.") from None
        finally:
            self._cache.pop(key.name, None)
            self._changes.note(key.name)

    async def _refuse_eviction(self, key: ProfileKey) -> None:
        policy = await self._store.eviction_policy(key.name)
        if policy is None and not self._warned_of_policy:
            self._warned_of_policy = True
            log.warning("Redis will not tell its maxmemory-policy; allkeys-* would lose profiles")
        if policy and policy.startswith("allkeys"):
            self._metrics.learning_refused("eviction")
            raise UnsupportedError(
                f"Redis's maxmemory-policy is {policy}, which may delete profiles at any time, so "
                "nothing is learned; set it to noeviction."
            )

    def _no_room(self, limit: str, subject: str) -> OverloadedError:
        self._metrics.learning_refused(limit)
        log.warning("new profile refused", reason=limit, subject=subject)
        settings = self._settings
        return OverloadedError(
            f"The service has its {settings.max_profiles:,} profiles (--max-profiles)."
            if limit == "full"
            else f"This caller has its quota of {settings.profile_quota:,} profiles "
            "(--profile-quota); forget one first."
        )
