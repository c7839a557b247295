"""A gRPC server with health checks and reflection, which drains when it stops."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import grpc
from google.protobuf.message import Message
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from examiner_common.endpoints import Endpoint, Guard, Servicers, bearer, endpoints
from pattern_examiner.client.channel import MESSAGE_OPTIONS, ServiceError
from pattern_examiner.errors import InputError

REFLECTION = f"{reflection.SERVICE_NAME}.ServerReflectionInfo"
DRAIN_SECONDS = 20
_THREADS = 32


@contextmanager
def serve_grpc(servicers: Servicers, guard: Guard, host: str, port: int) -> Iterator[int]:
    """Serve until the block ends. Gives the port, which is a free one if `port` is 0."""
    options = [
        *MESSAGE_OPTIONS,
        ("grpc.so_reuseport", 0),  # or two servers would silently share a port
        ("grpc.max_connection_age_ms", 300_000),  # callers then look the name up again, and find new replicas
    ]
    server = grpc.server(
        ThreadPoolExecutor(_THREADS), interceptors=[_GuardedReflection(guard)], options=options
    )
    for endpoint in endpoints(servicers, guard):
        service, handlers = (
            endpoint.method.containing_service.full_name,
            {endpoint.method.name: _bind(endpoint)},
        )
        server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(service, handlers)])
    checks = health.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    names = [service.full_name for service in servicers]
    reflection.enable_server_reflection([*names, health.SERVICE_NAME, reflection.SERVICE_NAME], server)
    for name in names:
        checks.set(name, health_pb2.HealthCheckResponse.SERVING)
    try:
        port = server.add_insecure_port(f"[{host}]:{port}" if ":" in host else f"{host}:{port}")
    except RuntimeError:
        raise InputError(
            f"Cannot listen on {host}, port {port}. Is it in use? Choose another port."
        ) from None
    server.start()
    try:
        yield port
    finally:
        checks.enter_graceful_shutdown()
        server.stop(DRAIN_SECONDS).wait()


def _authorization(metadata: Any) -> str:
    return str(dict(metadata or ()).get("authorization", ""))


def _bind(endpoint: Endpoint) -> "grpc.RpcMethodHandler[Any, Any]":
    def answer(request: Message, context: grpc.ServicerContext) -> Message:
        try:
            return endpoint(request, _authorization(context.invocation_metadata()))
        except ServiceError as error:
            context.abort(error.code, str(error))

    return grpc.unary_unary_rpc_method_handler(
        answer, endpoint.request_type.FromString, endpoint.response_type.SerializeToString
    )


class _GuardedReflection(grpc.ServerInterceptor):
    """Only health checks are open without a token."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard

    def intercept_service(
        self, continuation: Callable[[Any], Any], handler_call_details: grpc.HandlerCallDetails
    ) -> Any:
        handler = continuation(handler_call_details)
        if not handler_call_details.method.startswith(f"/{reflection.SERVICE_NAME}/") or handler is None:
            return handler

        def guarded(requests: Iterator[Message], context: grpc.ServicerContext) -> Iterator[Message]:
            try:
                with self._guard(REFLECTION, bearer(_authorization(context.invocation_metadata()))):
                    return handler.stream_stream(requests, context)
            except ServiceError as error:
                context.abort(error.code, str(error))

        return grpc.stream_stream_rpc_method_handler(
            guarded, handler.request_deserializer, handler.response_serializer
        )
