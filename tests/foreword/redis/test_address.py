import pytest

from foreword.errors import ForewordError
from foreword.redis.address import Address


@pytest.mark.parametrize(
    ("url", "servers", "options"),
    [
        ("redis://cache", "cache:6379", {}),
        (" REDIS://cache:7000/3\n", "cache:7000", {"db": 3}),
        ("redis://:p%40ss@[::1]:7000/", "[::1]:7000", {"password": "p@ss"}),
        (
            "rediss://ann@cache?db=2",
            "cache:6379",
            {"db": 2, "username": "ann", "ssl": True, "ssl_check_hostname": True},
        ),
        ("unix:///run/redis.sock?db=1", "/run/redis.sock", {"db": 1}),
        ("redis+sentinel://:p@a,b:7/main/4", "a:26379,b:7", {"db": 4, "password": "p"}),
    ],
)
def test_urls_mean_what_they_do_to_redis_py(url, servers, options):
    address = Address.parse(url)
    assert (str(address), address.options) == (servers, {"db": 0} | options)


@pytest.mark.parametrize(
    "url",
    [
        "",
        "cache:6379",
        "redis://a,b",
        "redis+sentinel://:hunter2@a",
        "redis+sentinel://:hunter2/x@a/main",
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
