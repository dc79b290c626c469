"""Faults that a user can mend. Each message is one line, and never quotes typed text."""


class ForewordError(Exception):
    """The command prints these without a traceback."""


class InvalidRequestError(ForewordError):
    """A request is malformed or past a limit."""


class UnknownModelError(ForewordError):
    """No model has the name that was asked for."""


class DamagedModelError(ForewordError):
    """A model is cut short, altered, or in a format that this release cannot read."""


class UnavailableError(ForewordError):
    """Redis or the service cannot be reached now; the same call may work later."""


class OverloadedError(UnavailableError):
    """The service is at one of its limits of size, number or rate."""


class AccessDeniedError(ForewordError):
    """The token is missing, wrong or expired."""


class ForbiddenError(AccessDeniedError):
    """The token is good, but not for that model."""


class UnsupportedError(ForewordError):
    """The service is not set up for this call, such as Learn without Redis."""


def require_list(name: str, words: object) -> None:
    """A string would pass for a list of its letters."""
    if isinstance(words, str):
        raise InvalidRequestError(f"{name} is a list of words, not one string.")
