"""A profile's key: the name that it is stored under, and the encryption of its sentences.

An encrypted sentence is the byte `2`, a 12-byte nonce, and the sentence under AES-256-GCM. One in
format 1 is plain UTF-8, and begins with a space.
"""

import os
from functools import cached_property
from hashlib import sha256

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from foreword.errors import DamagedModelError, InvalidRequestError

KEY_LENGTHS = range(32, 257)
_LEAST_VARIETY = 8  # Distinct characters, which "aaaa..." lacks.
_ENCRYPTED = b"2"
_NONCE = slice(1, 13)


class ProfileKey:
    def __init__(self, secret: str) -> None:
        if len(secret) not in KEY_LENGTHS or len(set(secret)) < _LEAST_VARIETY:
            raise InvalidRequestError(
                "profile_key must be a random secret of 32 to 256 code points, such as 32 random "
                "bytes in hex."
            )
        self._secret = secret.encode()
        self.name = sha256(self._secret).hexdigest()

    def encrypt(self, sentence: str) -> bytes:
        nonce = os.urandom(_NONCE.stop - _NONCE.start)
        return _ENCRYPTED + nonce + self._cipher.encrypt(nonce, sentence.encode(), None)

    def decrypt(self, item: bytes) -> str:
        try:
            if is_encrypted(item):
                item = self._cipher.decrypt(item[_NONCE], item[_NONCE.stop :], None)
            return item.decode()
        except InvalidTag, ValueError:
            raise DamagedModelError(
                "The profile is damaged; forget it all to start again."
            ) from None

    @cached_property
    def _cipher(self) -> AESGCM:
        # The secret is HMAC's message here and never its key, so `name` says nothing of the result.
        derivation = HKDF(SHA256(), 32, salt=b"foreword profile", info=b"format 2")
        return AESGCM(derivation.derive(self._secret))


def is_encrypted(item: bytes) -> bool:
    return item.startswith(_ENCRYPTED)
