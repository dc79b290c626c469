"""Replaying each sender's history into a profile, to see what learning is worth."""

import secrets
from collections.abc import Sequence
from contextlib import suppress

from foreword.client import AsyncClient, AsyncStream, Connection
from foreword.errors import ForewordError
from foreword.progress import progress
from foreword_simulator.replay import Replay, Setup
from foreword_simulator.streams import open_streams, together
from foreword_simulator.typist import Transcript, type_message


async def replay_learning(
    connection: Connection, histories: Sequence[Sequence[str]], scored: int, setup: Setup
) -> Replay[Transcript]:
    """Types each sender's last `scored` messages, with a profile of all that came before each."""
    result = Replay(type_message, setup)
    waiting = enumerate(histories)
    typed: list[list[Transcript]] = [[] for _ in histories]
    profile_keys: list[str] = []

    async def typist(stream: AsyncStream) -> None:
        for sender, history in waiting:
            profile_keys.append(key := secrets.token_urlsafe(32))
            for index, message in enumerate(history):
                if index >= len(history) - scored:
                    typed[sender].append(await result.type(message, stream, {"profile_key": key}))
                # On the stream's own connection: another replica may take a second to show it.
                await stream.client.learn(key, message)
                bar.update()

    typists = min(setup.typists, len(histories))
    try:
        async with open_streams(connection, typists, setup.stream_options) as streams:
            with progress("Learning", sum(map(len, histories)), " messages") as bar:
                await together(map(typist, streams))
    except BaseException:
        with suppress(ForewordError):  # The first failure is the one to report.
            await _forget(connection, profile_keys)
        raise
    await _forget(connection, profile_keys)
    result.transcripts = [transcript for sender in typed for transcript in sender]
    return result


async def _forget(connection: Connection, profile_keys: Sequence[str]) -> None:
    async with AsyncClient(**connection) as client:
        for key in profile_keys:
            await client.forget(key)
