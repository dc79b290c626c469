"""One certificate for every listener, read again when its files change."""

import ssl
from pathlib import Path

import grpc

from foreword.errors import ForewordError
from foreword_service.access.watched import WatchedFiles
from foreword_service.telemetry.logs import log


class Tls:
    def __init__(self, certificate: Path, key: Path) -> None:
        self._certificate, self._key = certificate, key
        self._watch = WatchedFiles(certificate, key)
        self._read()

    def refresh(self) -> None:
        """Open connections are left as they are."""
        if self._watch.changed():
            try:
                self._read()
                log.info("file read again", file=str(self._certificate))
            except (ForewordError, OSError) as error:
                log.warning("keeping the earlier certificate", cause=str(error))

    def for_http(self) -> ssl.SSLContext:
        self._context.sni_callback = lambda peer, *_: setattr(peer, "context", self._context)
        return self._context

    def for_grpc(self) -> grpc.ServerCredentials:
        given = self._pair

        def if_changed() -> grpc.ServerCertificateConfiguration | None:
            nonlocal given
            if given is self._pair:
                return None
            given = self._pair
            return grpc.ssl_server_certificate_configuration([given])

        first = grpc.ssl_server_certificate_configuration([given])
        return grpc.dynamic_ssl_server_credentials(first, if_changed)  # type: ignore[arg-type]

    def _read(self) -> None:
        pair = (self._key.read_bytes(), self._certificate.read_bytes())
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        try:
            context.load_cert_chain(self._certificate, self._key, password="")
        except ssl.SSLError as error:
            raise ForewordError(
                f"{self._certificate} and {self._key} are not a certificate and its unencrypted "
                "key, as PEM."
            ) from error
        self._pair, self._context = pair, context
