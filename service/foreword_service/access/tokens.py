"""Bearer tokens: fixed ones, several at once for rotation, and JWTs that expire."""

import math
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from foreword.errors import AccessDeniedError, ForewordError


class Grant(NamedTuple):
    subject: str = ""
    expires: float = math.inf  # In seconds since 1970.


_ANYONE = Grant()


class Tokens:
    """With no token and no key, it lets everyone in."""

    def __init__(
        self, fixed: Sequence[str] = (), jwt_keys: Sequence[Path] = (), audience: str | None = None
    ) -> None:
        if not all(token.strip() and token.isascii() and token.isprintable() for token in fixed):
            raise ForewordError("A token must be one line of ASCII, and not empty.")
        if audience and not jwt_keys:
            raise ForewordError("--jwt-audience needs --jwt-key.")
        self.required = bool(fixed or jwt_keys)
        # Comparing digests takes a time that says nothing of the tokens.
        self._digests = {sha256(token.strip().encode()).digest() for token in fixed}
        self._verifier = None
        if jwt_keys:
            from foreword_service.access.jwts import Verifier

            self._verifier = Verifier(jwt_keys, audience)

    def check(self, authorization: str | None) -> Grant:
        """Takes the value of an Authorization header. Raises `AccessDeniedError`."""
        if not self.required:
            return _ANYONE
        scheme, _, token = (authorization or "").strip().partition(" ")
        token = token.strip()
        if scheme.lower() != "bearer" or not token:
            raise AccessDeniedError(
                "This service needs a token: `authorization: Bearer TOKEN`, or --token."
            )
        if token.isascii():
            if sha256(token.encode()).digest() in self._digests:
                return _ANYONE
            if self._verifier and (claims := self._verifier.claims(token)):
                return Grant(claims.get("sub", ""), float(claims["exp"]))
        raise AccessDeniedError("The token is not one that this service accepts.")
