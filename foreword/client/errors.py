"""gRPC statuses as Foreword's own errors."""

from collections.abc import Iterator
from contextlib import contextmanager

import grpc

from foreword.errors import (
    AccessDeniedError,
    ForewordError,
    InvalidRequestError,
    OverloadedError,
    UnavailableError,
    UnknownModelError,
    UnsupportedError,
)
from foreword.v1.predictor_pb2 import Error


class UnreachableError(UnavailableError):
    """No replica answered in time."""


class ServiceError(ForewordError):
    """The service failed in a way that the caller cannot mend."""


_BY_STATUS: dict[grpc.StatusCode, type[ForewordError]] = {
    grpc.StatusCode.INVALID_ARGUMENT: InvalidRequestError,
    grpc.StatusCode.NOT_FOUND: UnknownModelError,
    grpc.StatusCode.UNAVAILABLE: UnavailableError,
    grpc.StatusCode.RESOURCE_EXHAUSTED: OverloadedError,
    grpc.StatusCode.UNAUTHENTICATED: AccessDeniedError,
    grpc.StatusCode.PERMISSION_DENIED: AccessDeniedError,
    grpc.StatusCode.FAILED_PRECONDITION: UnsupportedError,
    grpc.StatusCode.UNIMPLEMENTED: UnsupportedError,
}
_BY_NUMBER = {status.value[0]: kind for status, kind in _BY_STATUS.items()}


def refusal(error: Error) -> ForewordError:
    """The error for one refused request on a stream that goes on."""
    return _BY_NUMBER.get(error.code, ServiceError)(error.message)


def silence(target: str) -> UnreachableError:
    return UnreachableError(f"The service at {target} did not answer in time.")


def failure(error: grpc.RpcError, target: str) -> ForewordError:
    """The error for a call that ended badly."""
    status = error.code()
    details = " ".join((error.details() or status.name).split())
    if status is grpc.StatusCode.DEADLINE_EXCEEDED:
        return silence(target)
    if status is grpc.StatusCode.UNAVAILABLE:
        # gRPC wraps the cause in several layers of its own, and puts it last.
        cause = details.rpartition("last error: ")[2].removeprefix("UNKNOWN: ").rstrip(".")
        remedy = "Check that `foreword serve` runs there, and whether it uses TLS."
        if "CERTIFICATE_VERIFY_FAILED" in cause:
            remedy = "To trust a private authority, give its certificate as --tls-ca or `tls_ca`."
        return UnreachableError(f"The service at {target} is unavailable ({cause}). {remedy}")
    if status in _BY_STATUS:
        return _BY_STATUS[status](details)
    return ServiceError(f"The service at {target} failed with {status.name}: {details}")


@contextmanager
def translated(target: str) -> Iterator[None]:
    """Raises a ForewordError in place of an RpcError."""
    try:
        yield
    except grpc.RpcError as error:
        raise failure(error, target) from error
    except UnicodeError:
        raise unencodable() from None


def unencodable() -> InvalidRequestError:
    return InvalidRequestError("The request holds text that is not valid Unicode.")
