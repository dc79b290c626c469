"""deploy/haproxy.cfg, unchanged, over two replicas that it finds by DNS as it does in Compose."""

import re
import socket
import struct
import sys
import threading
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection
from pathlib import Path
from socketserver import BaseRequestHandler, UDPServer

import pytest
import trustme

from foreword import Client
from foreword.errors import AccessDeniedError
from tests.servers import Process, environment, free_port

pytestmark = [
    pytest.mark.full,
    pytest.mark.skipif(sys.platform != "linux", reason="Needs several loopback addresses"),
]

CONFIG = Path(__file__).parents[2] / "deploy/haproxy.cfg"
HOSTS = ["127.0.0.2", "127.0.0.3"]
TOKEN = "a-token-for-these-tests"


class NameServer(BaseRequestHandler):
    """Any name has the addresses of both replicas (RFC 1035, section 4.1)."""

    def handle(self):
        query, link = self.request
        question = query[12 : query.index(0, 12) + 5]
        hosts = HOSTS if question.endswith(b"\0\1\0\1") else []
        header = query[:2] + struct.pack("!5H", 0x8180, 1, len(hosts), 0, 0)
        answers = (struct.pack("!3HIH", 0xC00C, 1, 1, 60, 4) + socket.inet_aton(h) for h in hosts)
        link.sendto(header + question + b"".join(answers), self.client_address)


class Proxy(Process):
    def __init__(self, **variables):
        super().__init__()
        self.port = free_port()
        self.target = f"127.0.0.1:{self.port}"
        self._launch(
            ["haproxy", "-db", "-f", CONFIG],
            lambda: len(set(re.findall(r"(replica\d+) succeeded", self.output))) == len(HOSTS),
            env=environment(PROXY_LISTEN=self.target, **variables),
        )


@pytest.fixture
def start_stack(start_server, redis_server, small_model):
    redis_server.load(small_model)
    port, metrics = free_port(), free_port()
    replicas = [
        start_server(
            *("--redis", redis_server.url, "--listen", f"{host}:{port}"),
            *("--metrics", f"{host}:{metrics}", "--token", TOKEN),
        )
        for host in HOSTS
    ]
    with UDPServer(("127.0.0.1", 0), NameServer) as dns, ExitStack() as stack:
        threading.Thread(target=dns.serve_forever).start()
        stack.callback(dns.shutdown)
        places = {
            "PROXY_DNS": f"127.0.0.1:{dns.server_address[1]}",
            "REPLICA_PORT": str(port),
            "REPLICA_METRICS_PORT": str(metrics),
        }
        yield lambda **variables: (stack.enter_context(Proxy(**places, **variables)), replicas)


def open_streams(replica):
    with closing(HTTPConnection(replica.monitor.removeprefix("http://"), timeout=30)) as link:
        link.request("GET", "/metrics", headers={"Authorization": f"Bearer {TOKEN}"})
        return int(re.search(rb"\nforeword_streams (\d+)", link.getresponse().read())[1])


@pytest.mark.parametrize("ending", ["kill", "stop"])
def test_streams_spread_over_replicas_and_outlive_one(start_stack, ending):
    proxy, replicas = start_stack()
    with Client(proxy.target, token=TOKEN) as client:
        streams = [client.stream() for _ in range(6)]

        def bars():
            return [stream.round_trip("How are ").suggestions[0].text for stream in streams]

        assert bars() == ["you"] * 6
        assert [open_streams(replica) for replica in replicas] == [3, 3]
        getattr(replicas[0], ending)()
        assert bars() == ["you"] * 6
        assert open_streams(replicas[1]) == 6


def test_the_proxy_serves_tls_and_passes_refusals_on(start_stack, tmp_path):
    authority, trusted, pair = trustme.CA(), tmp_path / "ca.pem", tmp_path / "certificate.pem"
    authority.cert_pem.write_to_path(trusted)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pair)
    proxy, _ = start_stack(PROXY_CERTIFICATE=str(pair))
    with Client(proxy.target, token=TOKEN, tls_ca=trusted) as client:
        assert client.suggest("How are ").suggestions[0].text == "you"
    with Client(proxy.target, tls_ca=trusted) as client, pytest.raises(AccessDeniedError):
        client.suggest("How are ")


def test_an_address_has_a_limited_number_of_connections(start_stack):
    proxy, _ = start_stack(PROXY_CONNECTIONS_PER_ADDRESS="1")
    with Client(proxy.target, token=TOKEN) as client, client.stream() as stream:
        stream.round_trip("How ")
        address = ("127.0.0.1", proxy.port)
        with suppress(ConnectionResetError), socket.create_connection(address, 5) as second:
            assert second.recv(1) == b""
        assert stream.round_trip("How are ").suggestions[0].text == "you"
