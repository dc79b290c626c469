"""What the blocking and the asyncio client share: the channel's settings and the defaults."""

import json
from pathlib import Path
from typing import TypedDict

import grpc

from foreword.client.requests import Options
from foreword.errors import ForewordError

DEFAULT_TARGET = "127.0.0.1:50051"

_SERVICE = "foreword.v1.PredictorService"
_RETRIES = {
    "name": [
        {"service": _SERVICE, "method": method}
        for method in ("Suggest", "ListModels", "Learn", "Forget", "ExportProfile")
    ],
    "retryPolicy": {
        "maxAttempts": 4,
        "initialBackoff": "0.05s",
        "maxBackoff": "0.5s",
        "backoffMultiplier": 3,
        "retryableStatusCodes": ["UNAVAILABLE"],
    },
}
_CHANNEL_OPTIONS: list[tuple[str, int | str]] = [
    # Often enough for a carrier's NAT, and only while a call is open, to let the radio sleep.
    ("grpc.keepalive_time_ms", 30_000),
    ("grpc.keepalive_timeout_ms", 10_000),
    ("grpc.http2.ping_timeout_ms", 10_000),  # This is what times out an unanswered ping.
    ("grpc.http2.max_pings_without_data", 0),
    # gRPC's own back-off grows to two minutes, and someone is waiting to type.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1_000),
    # Otherwise all the clients in a process would share one connection, and so one replica.
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.service_config", json.dumps({"methodConfig": [_RETRIES]})),
]


class Connection(TypedDict, total=False):
    """A client's arguments, for handing on: `Client(**connection)`."""

    target: str
    token: str
    tls: bool
    tls_ca: Path | str
    model: str
    timeout: float


class BaseClient:
    def __init__(
        self,
        target: str = DEFAULT_TARGET,
        *,
        token: str | None = None,
        tls: bool = False,
        tls_ca: Path | str | None = None,
        model: str = "",
        timeout: float = 10.0,
    ) -> None:
        """Nothing is sent until the first call.

        `tls` trusts the usual authorities, and `tls_ca` those in one PEM file. `timeout` is the
        longest that a call waits, in seconds, reconnecting included.
        """
        self.target = target
        self.model = model
        self.timeout = timeout
        self.metadata = _authorization(token)
        self.has_streamed = False
        self.profile_changes = 0
        self._closed = False
        options = _CHANNEL_OPTIONS
        if target.startswith(("127.", "localhost:", "[::1]")):
            options = [*options, ("grpc.enable_http_proxy", 0)]
        self._connect(_credentials(tls_ca) if tls or tls_ca else None, options)

    def _connect(
        self, credentials: grpc.ChannelCredentials | None, options: list[tuple[str, int | str]]
    ) -> None:
        raise NotImplementedError

    def _require_open(self) -> None:
        if self._closed:
            raise ForewordError("The client is closed.")

    def _with_model(self, options: Options) -> Options:
        return {"model": self.model, **options}

    def patience(self, deadline_ms: int) -> float:
        """How many seconds to wait for a prediction that may itself take `deadline_ms`."""
        return self.timeout + deadline_ms / 1000


def _authorization(token: str | None) -> tuple[tuple[str, str], ...]:
    token = (token or "").strip()
    if not (token.isascii() and token.isprintable()):
        raise ForewordError("A token must be one line of ASCII.")
    return (("authorization", f"Bearer {token}"),) if token else ()


def _credentials(authorities: Path | str | None) -> grpc.ChannelCredentials:
    if not authorities:
        return grpc.ssl_channel_credentials()
    try:
        certificates = Path(authorities).read_bytes()
    except OSError as error:
        raise ForewordError(f"{authorities}: {error.strerror}.") from error
    if b"-----BEGIN CERTIFICATE-----" not in certificates:
        raise ForewordError(f"{authorities} holds no certificate in PEM form.")
    return grpc.ssl_channel_credentials(certificates)
