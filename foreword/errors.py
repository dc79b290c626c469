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


def require_list(name: str, words: object) -> None:
    """A string would pass for a list of its letters."""
    if isinstance(words, str):
        raise InvalidRequestError(f"{name} is a list of words, not one string.")
