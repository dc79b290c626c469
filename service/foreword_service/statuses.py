"""Errors as the statuses that gRPC and HTTP report."""

from typing import NamedTuple

from grpc import StatusCode

from foreword.errors import (
    AccessDeniedError,
    ForbiddenError,
    ForewordError,
    InvalidRequestError,
    OverloadedError,
    UnavailableError,
    UnknownModelError,
    UnsupportedError,
)
from foreword_service.telemetry.logs import log

# The first that fits is taken. The HTTP statuses are those of google/rpc/code.proto.
STATUSES: list[tuple[type[Exception], StatusCode, int]] = [
    (InvalidRequestError, StatusCode.INVALID_ARGUMENT, 400),
    (ForbiddenError, StatusCode.PERMISSION_DENIED, 403),
    (AccessDeniedError, StatusCode.UNAUTHENTICATED, 401),
    (UnknownModelError, StatusCode.NOT_FOUND, 404),
    (UnsupportedError, StatusCode.FAILED_PRECONDITION, 400),
    (OverloadedError, StatusCode.RESOURCE_EXHAUSTED, 429),
    (UnavailableError, StatusCode.UNAVAILABLE, 503),
    (Exception, StatusCode.INTERNAL, 500),
]


class Status(NamedTuple):
    code: StatusCode
    http: int
    message: str

    @property
    def number(self) -> int:
        """For `Error.code`."""
        return int(self.code.value[0])


def status_of(error: Exception) -> Status:
    """An error that is not one of ours is a bug, and its message may quote typed text."""
    code, http = next((code, http) for kind, code, http in STATUSES if isinstance(error, kind))
    if isinstance(error, ForewordError):
        return Status(code, http, str(error))
    log.error("request failed", exc_info=error)
    return Status(code, http, "The service failed; its log says where.")
