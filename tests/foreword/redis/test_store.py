import asyncio
import time
from contextlib import asynccontextmanager

import pytest
import trustme
from hypothesis import given, settings
from hypothesis import strategies as st
from redis.crc import key_slot

from foreword.errors import DamagedModelError, ForewordError, UnavailableError
from foreword.model.file import ModelFile
from foreword.model.pages import KEY_BYTES
from foreword.redis.address import Address
from foreword.redis.batching import Batcher
from foreword.redis.connection import connect, connect_async, pipeline_of
from foreword.redis.store import RedisStore
from foreword_loader.publishing_versions import Versions
from tests.servers import RedisCluster, RedisServer, free_port, load
from tests.tables import random_model


@pytest.fixture(scope="module")
def file(tmp_path_factory, small_model):
    return ModelFile(random_model(tmp_path_factory.mktemp("store") / "m.fwd", small_model, 1000))


@pytest.fixture(scope="module")
def cluster():
    with RedisCluster() as cluster:
        yield cluster


@asynccontextmanager
async def published(url, file, patience=10):
    load(url, file.path)
    with connect(Address.parse(url)) as client:
        edition = Versions(client, "default").read().live
    async with connect_async(Address.parse(url), 10) as client:
        head = await pipeline_of(client, edition.head_reads).execute()
        batcher = Batcher(client, patience)
        try:
            yield RedisStore(edition, head, batcher)
        finally:
            batcher.close()
            await asyncio.sleep(0)


async def assert_whole(store, file):
    assert await store.fetch(file.bounds) == file.pages(0, file.page_count)


async def recovered(store, file):
    async with asyncio.timeout(30):
        while True:
            try:
                return await assert_whole(store, file)
            except UnavailableError:
                await asyncio.sleep(0.02)


@pytest.fixture(params=["redis", "cluster", pytest.param("valkey", marks=pytest.mark.full)])
def url(request):
    if request.param == "cluster":
        yield request.getfixturevalue("cluster").url
    else:
        with RedisServer(program="valkey-server" if request.param == "valkey" else None) as server:
            yield server.url


def test_redis_gives_the_pages_that_the_file_does(url, file):
    def near(bound, step):
        return (int.from_bytes(bound) + step).to_bytes(KEY_BYTES)

    anywhere = st.builds(near, st.just(bytes(KEY_BYTES)), st.integers(0, 6 << 80))
    edges = st.sampled_from(file.bounds) | st.sampled_from(file.bounds[::64])
    with asyncio.Runner() as runner:
        opened = published(url, file)
        store = runner.run(opened.__aenter__())

        @settings(deadline=None, derandomize=True)
        @given(st.lists(anywhere | st.builds(near, edges, st.integers(-1, 1)), max_size=5))
        def check(keys):
            assert runner.run(store.fetch(keys)) == [file.page(key) for key in keys]

        check()
        assert (store.version, store.header) == (file.version, file.header)
        runner.run(opened.__aexit__(None, None, None))


async def test_concurrent_fetches_share_one_write(redis_server, file):
    async with published(redis_server.url, file) as store:
        before = redis_server.client.info("stats")["total_reads_processed"]
        found = await asyncio.gather(*(store.fetch([key]) for key in file.bounds[:100]))
        assert [page for (page,) in found] == file.pages(0, 100)
        assert redis_server.client.info("stats")["total_reads_processed"] - before < 10


async def test_a_page_on_its_way_is_asked_for_once_even_if_the_first_asker_leaves(
    redis_server, file
):
    async with published(redis_server.url, file) as store:
        first, *others = (asyncio.create_task(store.fetch(file.bounds[:1])) for _ in range(20))
        await asyncio.sleep(0)
        first.cancel()
        assert await asyncio.gather(*others) == [file.pages(0, 1)] * 19
        asked = redis_server.client.info("commandstats")["cmdstat_zrevrangebylex"]
        assert asked["calls"] == 1


async def test_a_cancelled_fetch_does_not_put_the_others_out_of_step(redis_server, file):
    async with published(redis_server.url, file) as store:
        abandoned = asyncio.create_task(store.fetch(file.bounds[5:9]))
        await asyncio.sleep(0)
        abandoned.cancel()
        await assert_whole(store, file)


async def test_an_evicted_set_never_passes_for_an_unseen_context(redis_server, file):
    async with published(redis_server.url, file) as store:
        redis_server.client.delete(store.edition.set_keys[1])
        with pytest.raises(UnavailableError, match="left Redis"):
            await store.fetch([file.bounds[0], file.bounds[70]])
        assert store.lost_pages
        assert await store.fetch(file.bounds[:1]) == file.pages(0, 1)


def test_an_altered_header_is_noticed(redis_server, file):
    redis_server.load(file.path)
    with connect(Address.parse(redis_server.url)) as client:
        edition = Versions(client, "default").read().live
        redis_server.client.setrange(edition.head_keys[0], 3, "!")
        with pytest.raises(DamagedModelError, match="load it again"):
            Versions(client, "default").header(edition)


async def test_a_frozen_redis_fails_a_fetch_then_all_without_waiting(redis_server, file):
    async with published(redis_server.url, file, patience=0.3) as store:
        with redis_server.frozen():
            with pytest.raises(UnavailableError):
                await asyncio.wait_for(store.fetch(file.bounds[:2]), 20)
            with pytest.raises(UnavailableError):
                store.fetch(file.bounds[2:4]).send(None)
        await recovered(store, file)


async def test_a_restarted_redis_is_found_again(redis_server, file):
    async with published(redis_server.url, file) as store:
        redis_server.client.save()
        redis_server.kill()
        with pytest.raises(UnavailableError):
            await store.fetch(file.bounds[:1])
        redis_server.start()
        await recovered(store, file)


async def test_a_stall_of_our_own_is_not_blamed_on_redis(redis_server, file):
    async with published(redis_server.url, file, patience=0.2) as store:
        with redis_server.frozen():
            fetching = asyncio.create_task(store.fetch(file.bounds[:1]))
            await asyncio.sleep(0.001)
            time.sleep(0.6)  # noqa: ASYNC251
            await asyncio.sleep(0.001)
        assert await fetching == file.pages(0, 1)


async def test_a_backlog_that_we_are_slow_to_read_is_not_blamed_on_redis(
    redis_server, small_model, tmp_path
):
    file = ModelFile(random_model(tmp_path / "large.fwd", small_model, 400, 20_000))
    async with published(redis_server.url, file, patience=0.2) as store:
        fetching = asyncio.create_task(assert_whole(store, file))
        while not fetching.done():
            time.sleep(0.1)  # noqa: ASYNC251
            await asyncio.sleep(0)
        await fetching


async def test_tls_a_user_and_a_database(start_redis, file, tmp_path):
    authority, port = trustme.CA(), free_port()
    ca, pem = tmp_path / "ca.pem", tmp_path / "both.pem"
    authority.cert_pem.write_to_path(ca)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    server = start_redis(
        *("--tls-port", port, "--tls-cert-file", pem, "--tls-key-file", pem),
        *("--tls-ca-cert-file", ca, "--user", "ann", "on", ">p@ss", "~foreword:*", "+@all"),
        password="other",
    )
    url = f"rediss://ann:p%40ss@127.0.0.1:{port}/2?ssl_certfile={pem}&ssl_ca_certs={ca}"
    async with published(url, file) as store:
        await assert_whole(store, file)
    assert list(server.client.info("keyspace")) == ["db2"]
    with pytest.raises(ForewordError, match="certificate verify failed"):
        load(url.partition("&")[0], file.path)
    with pytest.raises(ForewordError, match="password") as refusal:
        load(url.replace("p%40ss", "hunter2"), file.path)
    assert "hunter2" not in str(refusal.value)


async def test_a_unix_socket(redis_server, file):
    url = f"unix://{redis_server.socket}"
    async with published(url, file) as store:
        await assert_whole(store, file)


def test_tables_spread_evenly_over_a_cluster(cluster, small_model, tmp_path):
    before = [node.client.dbsize() for node in cluster.nodes]
    cluster.load(random_model(tmp_path / "wide.fwd", small_model, 600 * 64, 1), "wide")
    added = [node.client.dbsize() - had for node, had in zip(cluster.nodes, before, strict=True)]
    assert all(160 < keys < 240 for keys in added)


async def test_resharding_fails_no_fetch(cluster, file):
    async with published(cluster.url, file) as store:
        key, ask = store.edition.set_keys[0], cluster.ask
        slot = key_slot(key)
        with connect(Address.parse(cluster.url)) as client:
            port = client.get_node_from_key(key).port
            source, target, _ = sorted(cluster.nodes, key=lambda node: node.port != port)
            ask(target, "SETSLOT", slot, "IMPORTING", ask(source, "MYID"))
            ask(source, "SETSLOT", slot, "MIGRATING", ask(target, "MYID"))
            keys = ask(source, "GETKEYSINSLOT", slot, 1000)
            source.client.migrate("127.0.0.1", target.port, keys, 0, 10_000)
            await assert_whole(store, file)  # By ASK.
            assert Versions(client, "default").is_whole(store.edition)
            for node in (target, source):
                ask(node, "SETSLOT", slot, "NODE", ask(target, "MYID"))
            await assert_whole(store, file)  # By MOVED.
            assert Versions(client, "default").is_whole(store.edition)
        assert {"errorstat_ASK", "errorstat_MOVED"} <= source.client.info("errorstats").keys()
