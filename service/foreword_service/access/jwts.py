"""Checking JSON Web Tokens. A key's own kind decides the algorithm, and never the token."""

import base64
import json
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import jwt
from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization

from foreword.errors import AccessDeniedError, ForewordError

CLOCK_SKEW_SECONDS = 60  # How far ahead of ours an issuer's clock may be.

_SECRET_BYTES = 32  # RFC 7518, section 3.2.
_FOR_SECRETS = ("HS256", "HS384", "HS512")
_FOR_PUBLIC_KEYS = (
    *("RS256", "RS384", "RS512", "PS256", "PS384", "PS512"),
    *("ES256", "ES384", "ES512", "EdDSA"),
)
_PUBLIC_KEY_LOADERS: list[Callable[[bytes], Any]] = [
    serialization.load_pem_public_key,
    serialization.load_der_public_key,
    serialization.load_ssh_public_key,
    lambda data: x509.load_pem_x509_certificate(data).public_key(),
    lambda data: x509.load_der_x509_certificate(data).public_key(),
]
# Signs of a key that could not be loaded: PEM, a JWK, XML, and OpenSSH as text or as its blob.
_KEY_SIGNS = re.compile(
    rb"---- ?BEGIN|\bkty\b|^\s*\{\s*\"|KeyValue>|ssh-(rsa|dss|ed25519)|ecdsa-sha2-"
)
_NOT_A_KEY = (ValueError, TypeError, LookupError, UnsupportedAlgorithm, jwt.PyJWTError)


def verified_claims(
    token: str, keys: Sequence[jwt.Key], audience: str | None
) -> dict[str, Any] | None:
    """None unless one of the keys signed it. It must have an `exp`."""
    for key in keys:
        try:
            claims = jwt.decode(
                token,
                key,
                audience=audience,
                leeway=CLOCK_SKEW_SECONDS,
                options={"require": ["exp"], "verify_iat": False, "verify_sub": False},
            )
        except jwt.ExpiredSignatureError:
            claims = {"exp": 0}
        except jwt.ImmatureSignatureError:
            raise AccessDeniedError("The token is not valid yet; check the clocks.") from None
        except jwt.PyJWTError:
            continue
        if float(claims["exp"]) <= time.time():  # The leeway is for `nbf` alone.
            raise AccessDeniedError("The token has expired; get a new one.")
        return claims
    return None


def read_keys(path: Path) -> list[jwt.Key]:
    """A file's public keys or its secret, once for each algorithm that suits."""
    content = path.read_bytes()
    text = b""
    with suppress(UnicodeError):  # JSON's rule reads the byte-order marks that editors write.
        text = content.decode(json.detect_encoding(content)).strip().encode()
    forms = dict.fromkeys([content, *_unwrapped(text)])
    public = [key for form in forms for key in _public_keys(form)]
    keys = [key for each in public for key in _bind(each, _FOR_PUBLIC_KEYS)]
    is_one_line = len(text) >= _SECRET_BYTES and b"\n" not in text
    if is_one_line and not (public or any(map(_KEY_SIGNS.search, forms))):
        keys = _bind(text, _FOR_SECRETS)
    if not keys:
        raise ForewordError(
            f"{path} holds neither a public key (RSA, EC or Ed25519, as PEM, DER, JWK or OpenSSH) "
            f"nor a secret of at least {_SECRET_BYTES} characters on one line."
        )
    return keys


def _unwrapped(text: bytes, depth: int = 2) -> Iterator[bytes]:
    """The text, and what any run of base64 or hex in it stands for, as a key is often pasted so."""
    yield text
    joined = re.sub(rb"\\[nr]|\s", b"", text)
    runs = {*re.findall(rb"[\w+/-]{40,}", joined), *re.findall(rb"[\w+/-]{40,}", text)}
    decoded = []
    for run in runs:
        with suppress(ValueError):
            decoded.append(base64.urlsafe_b64decode(run + b"=="))
    with suppress(ValueError):
        decoded.append(bytes.fromhex(joined.removeprefix(b"0x").replace(b":", b"")))
    for each in decoded if depth else ():
        yield from _unwrapped(each, depth - 1)


def _public_keys(data: bytes) -> list[Any]:
    found = []
    for load in _PUBLIC_KEY_LOADERS:
        with suppress(*_NOT_A_KEY):
            found.append(load(data))
    with suppress(*_NOT_A_KEY, AttributeError):
        fields = json.loads(data)
        key_set = jwt.PyJWKSet(fields.get("keys", [fields]))
        found += [each.key for each in key_set.keys if each.key_type != "oct"]
    return found


def _bind(material: Any, algorithms: Sequence[str]) -> list[jwt.Key]:
    keys = []
    for algorithm in algorithms:
        with suppress(jwt.InvalidKeyError):  # It is for another kind of key.
            keys.append(jwt.Key.load(material, algorithm))
    return keys
