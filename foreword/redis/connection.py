"""redis-py's clients for a lone Redis, a cluster or Sentinel, and its errors as ours."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

import redis
import redis.asyncio
from redis import exceptions
from redis.asyncio.retry import Retry as AsyncRetry
from redis.backoff import NoBackoff
from redis.retry import Retry

from foreword.errors import ForewordError, UnavailableError
from foreword.redis.address import Address

type Client = redis.Redis | redis.RedisCluster
type AsyncClient = redis.asyncio.Redis | redis.asyncio.RedisCluster
type Command = tuple[Any, ...]

FAILURES = (exceptions.RedisError, exceptions.RedisClusterException, OSError)

_CONNECT_SECONDS = 5
_SENTINEL_SECONDS = 0.5  # Before the next Sentinel is asked.


class FullError(ForewordError):
    """Redis has reached its `maxmemory`."""


@contextmanager
def connect(address: Address, timeout: float = 20) -> Iterator[Client]:
    """A blocking client that repeats no command. Its errors leave the block as ours."""
    settings = {"retry": Retry(NoBackoff(), 0)}
    try:
        with _client(redis, address, timeout, _is_cluster(address), settings) as client:
            yield client
    except (exceptions.RedisError, exceptions.RedisClusterException) as error:
        raise explain(error, address) from None


def connect_async(address: Address, timeout: float) -> AsyncClient:
    """Blocks until Redis has answered. The client is only for commands that are safe to repeat."""
    try:
        is_cluster = _is_cluster(address)
    except FAILURES as error:
        raise explain(error, address) from None
    # A primary that has been replaced keeps its connections, and answers writes with READONLY.
    reconnect = AsyncRetry(NoBackoff(), 1, (exceptions.ConnectionError, exceptions.ReadOnlyError))
    client: AsyncClient = _client(redis.asyncio, address, timeout, is_cluster, {"retry": reconnect})
    return client


def pipeline_of(client: Client | AsyncClient, commands: Iterable[Command]) -> Any:
    """To be executed. Each command has one key, so it suits a cluster too."""
    pipeline = client.pipeline(transaction=False)
    for command in commands:
        pipeline.execute_command(*command)
    return pipeline


def explain(error: Exception, address: Address) -> ForewordError:
    # Redis and redis-py quote a failed command's arguments, and one may be a password.
    reason = str(error).rpartition("caused error: ")[2].partition(", with args")[0]
    reason = " ".join(reason.partition(" script: ")[0].split()).rstrip(".? ")
    match error:
        case exceptions.OutOfMemoryError():
            return FullError(
                f"Redis at {address} is out of memory; raise its maxmemory, or drop a model."
            )
        case exceptions.AuthenticationError():
            return ForewordError(
                f"Redis at {address} wants the right password: use redis://[USER]:PASSWORD@HOST."
            )
        case exceptions.ReadOnlyError():
            return UnavailableError(f"Redis at {address} is a replica; name the primary.")
        case exceptions.InvalidResponse():
            return UnavailableError(f"The server at {address} is not Redis.")
        case exceptions.ResponseError():
            return UnavailableError(f"Redis at {address} refused: {reason}.")
        case redis.sentinel.MasterNotFoundError():
            return UnavailableError(
                f"No Sentinel at {address} names a primary for {address.service}. Check that name, "
                "and whether they need a sentinel_password."
            )
    return UnavailableError(
        f"Redis at {address} cannot be reached ({reason}). "
        "Check that it runs there, and whether it uses TLS (rediss://)."
    )


def _is_cluster(address: Address) -> bool:
    settings = {"retry": Retry(NoBackoff(), 0)}
    with _client(redis, address, _CONNECT_SECONDS, False, settings) as client:
        client.ping()
        try:
            client.execute_command("CLUSTER", "SLOTS")
        except exceptions.ResponseError:
            return False
        return True


def _client(
    library: ModuleType, address: Address, timeout: float, is_cluster: bool, more: dict[str, Any]
) -> Any:
    """`library` is `redis` or `redis.asyncio`, whose classes take the same arguments."""
    # With no driver_info, it does not send CLIENT SETINFO, which an ACL may forbid.
    common = {"protocol": 2, "driver_info": None}
    waits = {"socket_timeout": timeout, "socket_connect_timeout": min(timeout, _CONNECT_SECONDS)}
    settings = {k: v for k, v in address.options.items() if not k.startswith("sentinel_")}
    settings |= common | waits | more
    if address.service:
        for_sentinels = {
            name.removeprefix("sentinel_"): value
            for name, value in address.options.items()
            if name.startswith(("ssl", "sentinel_"))
        }
        for_sentinels |= common | dict.fromkeys(waits, _SENTINEL_SECONDS)
        sentinels = library.Sentinel(address.servers, sentinel_kwargs=for_sentinels)
        return sentinels.master_for(address.service, **settings)
    [(host, port)] = address.servers
    if is_cluster:
        del settings["db"]  # A cluster has only one.
        return library.RedisCluster(host, port, require_full_coverage=False, **settings)
    place = {"host": host, "port": port} if port else {"unix_socket_path": host}
    return library.Redis(**place, **settings)
