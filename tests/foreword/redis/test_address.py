import pytest
from hypothesis import given
from hypothesis import strategies as st
from redis.crc import key_slot

from foreword.errors import ForewordError
from foreword.redis.address import Address, Node
from foreword.redis.commands import slot_of


@pytest.mark.parametrize(
    ("url", "address"),
    [
        ("redis://cache", Address(Node("cache", 6379))),
        (" REDIS://cache:7000/3\n", Address(Node("cache", 7000), 3)),
        ("redis://:p%40ss@[::1]:7000/", Address(Node("::1", 7000), password="p@ss")),
        ("rediss://ann:p@cache?db=2", Address(Node("cache", 6379), 2, "ann", "p", {})),
        ("unix:///run/redis.sock?db=1", Address(Node("/run/redis.sock", 0), 1)),
    ],
)
def test_urls_mean_what_they_do_to_redis_py(url, address):
    assert Address.parse(url) == address


@pytest.mark.parametrize(
    "url",
    [
        "",
        "cache:6379",
        "http://:hunter2@cache",
        "redis://:hunter2@cache:port",
        "redis://:hunter2@cache/db",
        "redis://:hunter2@a..b",
        "redis://ann:hunter2/x@cache",
        "redis://hunter2#x@cache",
        "redis://hunter2?x@cache",
        "redis://cache?hunter2=1",
        "redis://:hunter2@cache?ssl_ca_certs=ca.pem",
    ],
)
def test_a_bad_url_is_refused_without_being_quoted(url):
    with pytest.raises(ForewordError, match="A Redis URL") as refusal:
        Address.parse(url)
    assert "hunter2" not in str(refusal.value)


@given(st.binary().filter(lambda key: b"{" not in key))
def test_slots_are_those_of_redis_py(key):
    assert slot_of(key) == key_slot(key)
