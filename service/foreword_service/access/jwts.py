"""Checking JSON Web Tokens. A key's own kind decides the algorithm, and never the token."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jwt
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from cryptography.hazmat.primitives.serialization import load_pem_public_key

from foreword.errors import AccessDeniedError, ForewordError
from foreword.reading import open_text

_SECRET_BYTES = 32  # RFC 7518, section 3.2.
_ALGORITHMS: list[tuple[type, list[str]]] = [
    (rsa.RSAPublicKey, ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512"]),
    (ec.EllipticCurvePublicKey, ["ES256", "ES384", "ES512"]),
    (ed25519.Ed25519PublicKey, ["EdDSA"]),
]


class Verifier:
    def __init__(self, key_files: Sequence[Path], audience: str | None) -> None:
        self._keys = [_read_key(path) for path in key_files]
        self._audience = audience

    def claims(self, token: str) -> dict[str, Any] | None:
        """None unless one of the keys signed it. It must have an `exp`."""
        for key, algorithms in self._keys:
            try:
                return jwt.decode(
                    token,
                    key,
                    algorithms,
                    audience=self._audience,
                    # An issuer whose clock is ahead makes fresh tokens look unissued.
                    options={"require": ["exp"], "verify_iat": False},
                )
            except jwt.ExpiredSignatureError:
                raise AccessDeniedError("The token has expired; get a new one.") from None
            except jwt.PyJWTError:
                continue
        return None


def _read_key(path: Path) -> tuple[Any, list[str]]:
    with open_text(path) as file:
        content = file.read().strip().encode()
    unusable = ForewordError(
        f"{path} holds neither a public key in PEM form (RSA, EC or Ed25519) "
        f"nor a secret of at least {_SECRET_BYTES} characters on one line."
    )
    if b"-----BEGIN" not in content:
        # A public key in another form must not pass for a secret.
        if len(content) < _SECRET_BYTES or b"\n" in content or content.startswith((b"{", b"ssh-")):
            raise unusable
        return content, ["HS256", "HS384", "HS512"]
    try:
        key = load_pem_public_key(content)
    except ValueError, UnsupportedAlgorithm:
        raise unusable from None
    for kind, algorithms in _ALGORITHMS:
        if isinstance(key, kind):
            return key, algorithms
    raise unusable
