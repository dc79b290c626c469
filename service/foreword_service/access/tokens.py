"""Bearer tokens, fixed or JWT, and what each grants."""

import math
import re
from collections.abc import Callable, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from foreword.errors import AccessDeniedError, ForewordError
from foreword_service.access import jwts
from foreword_service.access.watched import WatchedFiles
from foreword_service.lists import read_tokens
from foreword_service.telemetry.logs import log


class Grant(NamedTuple):
    subject: str = ""
    expires: float = math.inf  # In seconds since 1970.
    models: frozenset[str] | None = None  # None is all of them.

    def allows(self, model: str) -> bool:
        return self.models is None or model in self.models


class _SecretFile[Entry]:
    """What a token file or a key file holds now."""

    def __init__(self, path: Path, read: Callable[[Path], list[Entry]]) -> None:
        self._path, self._read = path, read
        self._watch = WatchedFiles(path)
        self.entries = read(path)

    def refresh(self) -> bool:
        if not self._watch.changed():
            return False
        try:
            self.entries = self._read(self._path)
            log.info("file read again", file=str(self._path))
        except (ForewordError, OSError) as error:
            self.entries = []  # Emptying or deleting a file must revoke what it held.
            log.warning("a file now lets nobody in", file=str(self._path), cause=str(error))
        return True


class Tokens:
    """With no token and no key, it lets everyone in."""

    def __init__(
        self,
        fixed: Sequence[str] = (),
        files: Sequence[Path] = (),
        jwt_keys: Sequence[Path] = (),
        audience: str | None = None,
    ) -> None:
        if audience and not jwt_keys:
            raise ForewordError("--jwt-audience needs --jwt-key.")
        self.required = bool(fixed or files or jwt_keys)
        self._audience = audience
        self._given = [(_digest(token), Grant()) for token in fixed]
        self._token_files = [_SecretFile(path, _read_token_file) for path in files]
        self._key_files = [_SecretFile(path, jwts.read_keys) for path in jwt_keys]
        self._index()

    def refresh(self) -> bool:
        """Reads again the files that have changed, and says whether any had."""
        changed = [file.refresh() for file in self._token_files]
        changed += [file.refresh() for file in self._key_files]
        if any(changed):
            self._index()
        return any(changed)

    def check(self, authorization: str | None) -> Grant:
        """Takes the value of an Authorization header. Raises `AccessDeniedError`."""
        if not self.required:
            return Grant()
        scheme, _, token = (authorization or "").strip().partition(" ")
        token = token.strip()
        if scheme.lower() != "bearer" or not token:
            raise AccessDeniedError(
                "This service needs a token: `authorization: Bearer TOKEN`, or --token."
            )
        if token.isascii() and token.isprintable():
            if grant := self._grants.get(_digest(token)):
                return grant
            if claims := jwts.verified_claims(token, self._keys, self._audience):
                return _grant_of(claims)
        raise AccessDeniedError("The token is not one that this service accepts.")

    def _index(self) -> None:
        self._keys = [key for file in self._key_files for key in file.entries]
        self._grants: dict[bytes, Grant] = {}
        filed = (entry for file in self._token_files for entry in file.entries)
        for digest, grant in (*self._given, *filed):
            earlier = self._grants.get(digest, grant)
            if earlier.models is None or grant.models is None:
                self._grants[digest] = Grant()
            else:  # A token on several lines has the models of them all.
                self._grants[digest] = Grant(models=earlier.models | grant.models)


def _digest(token: str) -> bytes:
    """Comparing digests takes a time that says nothing of the tokens."""
    if not (token.strip() and token.isascii() and token.isprintable()):
        raise ForewordError("A token must be one line of ASCII, and not empty.")
    return sha256(token.strip().encode()).digest()


def _read_token_file(path: Path) -> list[tuple[bytes, Grant]]:
    lines = (line.partition("\t") for line in read_tokens([path]))
    return [
        (_digest(token), Grant(models=_names(names) if names else None))
        for token, _, names in lines
    ]


def _names(listed: str) -> frozenset[str]:
    return frozenset(re.findall(r'[^\s,;"]+', listed))


def _grant_of(claims: dict[str, Any]) -> Grant:
    subject, models = claims.get("sub", ""), claims.get("models", [])
    if type(subject) not in (str, int):
        raise AccessDeniedError("The token's `sub` must be a string or a whole number.")
    if not (isinstance(models, list) and all(isinstance(name, str) for name in models)):
        raise AccessDeniedError("The token's `models` must be a list of names.")
    return Grant(
        str(subject), float(claims["exp"]), frozenset(models) if "models" in claims else None
    )
