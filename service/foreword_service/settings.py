"""What an operator sets. docs/operations.md describes each setting."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from foreword.engine.request import Policy


@dataclass(frozen=True)
class Limits:
    """For each worker."""

    max_streams: int = 5000
    idle_seconds: int = 300
    rate: int = 0  # Requests a second for each caller; 0 is no limit.
    request_kib: int = 4096

    @property
    def request_bytes(self) -> int:
        return 1024 * self.request_kib


@dataclass(frozen=True)
class Settings:
    redis: str | None = field(default=None, repr=False)
    redis_timeout_ms: int = 60
    only: Sequence[str] = ()
    model_files: Mapping[str, Path] = field(default_factory=dict)
    policy: Policy = field(default_factory=Policy)
    max_profiles: int = 10_000
    profile_quota: int = 20
    profile_days: int = 180
    neural: str | None = None
    neural_language: str = "en"
    neural_primers: Mapping[str, str] = field(default_factory=dict, repr=False)

    listen: str = "127.0.0.1:50051"
    web: str | None = None
    web_origins: Sequence[str] = ()
    metrics: str | None = None
    workers: int = 1
    limits: Limits = field(default_factory=Limits)

    tls_cert: Path | None = None
    tls_key: Path | None = None
    tokens: Sequence[str] = field(default=(), repr=False)
    token_files: Sequence[Path] = ()
    jwt_keys: Sequence[Path] = ()
    jwt_audience: str | None = None
    allow_anonymous: bool = False
