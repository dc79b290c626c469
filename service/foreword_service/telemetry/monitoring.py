"""The HTTP listener for Prometheus and for probes."""

from collections.abc import Callable, Iterator
from itertools import accumulate

from aiohttp import web
from grpc import StatusCode
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector

from foreword.errors import AccessDeniedError
from foreword_service.access.guard import Guard
from foreword_service.access.tokens import Grant
from foreword_service.models.catalog import Catalog
from foreword_service.telemetry.metrics import ENDINGS, METHODS, REFUSALS, SECONDS, SharedCounters


def create_monitor(guard: Guard, catalog: Catalog, is_ready: Callable[[], bool]) -> web.Application:
    async def metrics(request: web.Request) -> web.Response:
        try:
            grant = guard.tokens.check(request.headers.get("Authorization"))
        except AccessDeniedError as error:
            challenge = {"WWW-Authenticate": "Bearer"}
            return web.Response(status=401, text=f"{error}\n", headers=challenge)
        exporter = _Exporter(guard.metrics.counters, catalog, grant)
        content_type = {"Content-Type": CONTENT_TYPE_PLAIN_0_0_4}
        return web.Response(body=generate_latest(exporter), headers=content_type)

    async def alive(_: web.Request) -> web.Response:
        return web.Response(text="alive\n")

    async def ready(_: web.Request) -> web.Response:
        status, text = (200, "ready\n") if is_ready() else (503, "not ready\n")
        return web.Response(status=status, text=text)

    app = web.Application()
    app.add_routes(
        [web.get("/metrics", metrics), web.get("/healthz", alive), web.get("/readyz", ready)]
    )
    return app


class _Exporter(Collector):
    def __init__(self, counters: SharedCounters, catalog: Catalog, grant: Grant) -> None:
        self._grant = grant
        self._total = counters.total
        self._catalog = catalog

    def collect(self) -> Iterator[Metric]:
        yield from self._requests()
        yield from self._workers()
        yield from self._models()

    def _requests(self) -> Iterator[Metric]:
        total = self._total
        requests = CounterMetricFamily(
            "foreword_requests", "Requests, each keystroke being one.", labels=["method", "code"]
        )
        for method in METHODS:
            for code in StatusCode:
                if (count := total((method, code))) or code is StatusCode.OK:
                    requests.add_metric([method, code.name], count)
        yield requests
        bounds = [*map(str, SECONDS), "+Inf"]
        counts = accumulate(total(("bucket", at)) for at in range(len(bounds)))
        yield HistogramMetricFamily(
            "foreword_prediction_seconds",
            "From reading a request to having its reply.",
            buckets=list(zip(bounds, counts, strict=True)),
            sum_value=total("seconds"),
        )
        yield CounterMetricFamily(
            "foreword_degraded_replies", "Replies marked as degraded.", total("degraded")
        )
        yield CounterMetricFamily(
            "foreword_neural_replies", "Replies that a neural model took part in.", total("neural")
        )
        refused = CounterMetricFamily(
            "foreword_learning_refused", "Messages with no safe room in Redis.", labels=["reason"]
        )
        for reason in REFUSALS:
            refused.add_metric([reason], total(("refused", reason)))
        yield refused

    def _workers(self) -> Iterator[Metric]:
        yield GaugeMetricFamily("foreword_streams", "Open Predict streams.", self._total("streams"))
        ended = CounterMetricFamily(
            "foreword_streams_ended", "Streams that the server ended.", labels=["reason"]
        )
        for reason in ENDINGS:
            ended.add_metric([reason], self._total(("ended", reason)))
        yield ended
        yield CounterMetricFamily(
            "foreword_worker_starts", "Workers started, or replaced.", self._total("starts")
        )

    def _models(self) -> Iterator[Metric]:
        yield GaugeMetricFamily(
            "foreword_store_up", "1 if the tables are in reach and whole.", self._catalog.whole
        )
        models = GaugeMetricFamily(
            "foreword_model_info", "The versions being served.", labels=["name", "version"]
        )
        for model in self._catalog.describe(self._grant):
            models.add_metric([model.name, model.version], 1)
        yield models
