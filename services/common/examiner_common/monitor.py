"""The port on which a process tells an orchestrator how it is."""

from contextlib import AbstractContextManager, nullcontext

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from examiner_common.endpoints import bearer, same_secret
from examiner_common.http_server import listen, serve_http
from examiner_common.lifecycle import Lifecycle
from examiner_common.settings import PREFIX, Settings


def serve_monitor(settings: Settings, lifecycle: Lifecycle) -> AbstractContextManager[None]:
    """Serve until the block ends, if there is a monitor port. Enter it first, so that it outlasts the drain."""
    if settings.monitor_port is None:
        return nullcontext()

    async def alive(_: Request) -> Response:
        return PlainTextResponse("ok")

    async def ready(_: Request) -> Response:
        if lifecycle.ready:
            return PlainTextResponse("ready")
        return PlainTextResponse("draining" if lifecycle.draining else "starting", 503)

    def metrics(request: Request) -> Response:
        if settings.metrics_token is None:
            return PlainTextResponse(f"Metrics are closed. Set {PREFIX}METRICS_TOKEN to open them.", 403)
        given = bearer(request.headers.get("authorization", ""))
        if not same_secret(given, settings.metrics_token.get_secret_value()):
            return PlainTextResponse(
                f"Send {PREFIX}METRICS_TOKEN as a bearer token.", 401, {"www-authenticate": "Bearer"}
            )
        return Response(generate_latest(), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    app = Starlette(routes=[Route("/healthz", alive), Route("/readyz", ready), Route("/metrics", metrics)])
    return serve_http(app, listen(settings.host, settings.monitor_port), settings, Lifecycle(), patience=1)
