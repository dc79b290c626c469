"""redis-py's own client, for work that is not done on every keystroke."""

from typing import Any

from redis.asyncio import BlockingConnectionPool, Redis, RedisCluster
from redis.asyncio.connection import Connection, SSLConnection, UnixDomainSocketConnection
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from foreword.redis.address import Address


def general_client(address: Address, is_cluster: bool, timeout: float = 2) -> Redis | RedisCluster:
    """Connects when first used, and never repeats a command: it may have been carried out."""
    host, port = address.node
    settings: dict[str, Any] = {
        "username": address.username or None,
        "password": address.password or None,
        "socket_timeout": timeout,
        "socket_connect_timeout": timeout,
        "retry": Retry(NoBackoff(), 0),
        "protocol": 2,
        **({"host": host, "port": port} if port else {"path": host}),
    }
    tls = address.tls_options is not None
    if address.tls_options is not None:
        settings |= address.tls_options | {"ssl_check_hostname": address.checks_hostname}
    if is_cluster:
        return RedisCluster(ssl=tls, require_full_coverage=False, **settings)
    kind = SSLConnection if tls else Connection if port else UnixDomainSocketConnection
    # The default pool raises when it is full; this one makes a burst wait its turn.
    pool = BlockingConnectionPool(
        connection_class=kind, timeout=timeout, db=address.database, **settings
    )
    return Redis.from_pool(pool)
