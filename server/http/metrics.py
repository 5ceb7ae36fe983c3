"""Prometheus metrics: each request's status and time, and the work in hand."""

import time
from collections.abc import Callable, Collection

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, Histogram
from prometheus_client import generate_latest as exposition
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_BUCKETS = (0.01, 0.1, 0.3, 1, 3, 10, 30, 100, 600)
_HUNG_UP = 499


class Metrics:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        name, labels = "mathesis_request_seconds", ("route", "status")
        self._seconds = Histogram(
            name, "Requests", labels, buckets=_BUCKETS, registry=self._registry
        )

    def watch(self, name: str, description: str, value: Callable[[], float]) -> None:
        Gauge(f"mathesis_{name}", description, registry=self._registry).set_function(value)

    async def metrics(self) -> Response:
        """In Prometheus's text format."""
        return Response(exposition(self._registry), media_type=CONTENT_TYPE_LATEST)

    def around(self, app: ASGIApp, routes: Collection[str]) -> ASGIApp:
        async def timed(scope: Scope, receive: Receive, send: Send) -> None:
            started, status = time.monotonic(), _HUNG_UP

            async def noting(message: Message) -> None:
                nonlocal status
                status = message.get("status", status)
                await send(message)

            try:
                await app(scope, receive, noting)
            finally:
                route = scope["path"] if scope["path"] in routes else "other"
                self._seconds.labels(route, status).observe(time.monotonic() - started)

        return timed
