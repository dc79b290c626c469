"""Clients of a Foreword service, blocking and asyncio. See docs/python.md."""

from foreword.client.aio import AsyncClient, AsyncStream
from foreword.client.base import DEFAULT_TARGET, Connection
from foreword.client.blocking import Client, Stream
from foreword.client.errors import ServiceError, UnreachableError
from foreword.client.requests import CONTEXT_LIMIT, Options, foreseen_bars
from foreword.errors import AccessDeniedError, OverloadedError, UnsupportedError

__all__ = [
    "CONTEXT_LIMIT",
    "DEFAULT_TARGET",
    "AccessDeniedError",
    "AsyncClient",
    "AsyncStream",
    "Client",
    "Connection",
    "Options",
    "OverloadedError",
    "ServiceError",
    "Stream",
    "UnreachableError",
    "UnsupportedError",
    "foreseen_bars",
]
