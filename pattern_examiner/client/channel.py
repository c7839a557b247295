"""gRPC channels on which every call has a token, a deadline, retries and a plain exception."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import grpc

from pattern_examiner.errors import InputError

MAX_MESSAGE_BYTES = 48 * 2**20
"""Room for the longest note, at four bytes a character."""

MESSAGE_OPTIONS = [
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    ("grpc.max_send_message_length", MAX_MESSAGE_BYTES),
]


class ServiceError(Exception):
    """A call that was refused or could not be made. Bad input raises `InputError` instead."""

    def __init__(self, code: grpc.StatusCode, message: str) -> None:
        super().__init__(message)
        self.code = code


def connect(address: str, token: str, *, timeout: float, patience: float) -> grpc.Channel:
    """A channel to every replica at `address`.

    `timeout` is the deadline of a call that sets none. While the server is unavailable, a call is
    repeated for `patience` seconds; every RPC is safe to repeat.
    """
    options: list[tuple[str, Any]] = [
        *MESSAGE_OPTIONS,
        ("grpc.service_config", json.dumps({"loadBalancingConfig": [{"round_robin": {}}]})),
        ("grpc.initial_reconnect_backoff_ms", 200),
        ("grpc.max_reconnect_backoff_ms", 1000),
        ("grpc.enable_http_proxy", 0),  # a proxy from the environment must not see notes
    ]
    return grpc.intercept_channel(
        grpc.insecure_channel(address, options), _Calls(address, token, timeout, patience)
    )


@dataclass
class _Details(grpc.ClientCallDetails):
    method: str
    timeout: float | None
    metadata: tuple[tuple[str, str | bytes], ...] | None


class _Calls(grpc.UnaryUnaryClientInterceptor):
    def __init__(self, address: str, token: str, timeout: float, patience: float) -> None:
        if not (token.isascii() and token.isprintable()):
            raise InputError("The token holds a character that no token has. Copy it again.")
        self._address, self._timeout, self._patience = address, timeout, patience
        self._header = ("authorization", f"Bearer {token}")

    def intercept_unary_unary(
        self,
        continuation: Callable[[Any, Any], Any],
        client_call_details: grpc.ClientCallDetails,
        request: Any,
    ) -> Any:
        given = client_call_details
        details = _Details(
            given.method, given.timeout or self._timeout, (*(given.metadata or ()), self._header)
        )
        give_up, pause = time.monotonic() + self._patience, 0.05
        while True:
            call = continuation(details, request)
            code = call.code()
            if code == grpc.StatusCode.OK:
                return call
            if code != grpc.StatusCode.UNAVAILABLE or time.monotonic() + pause > give_up:
                raise self._error(code, call)
            time.sleep(pause)
            pause = min(2 * pause, 1)

    def _error(self, code: grpc.StatusCode, call: grpc.Call) -> Exception:
        if code == grpc.StatusCode.INVALID_ARGUMENT:
            return InputError(call.details())
        if code in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED):
            return ServiceError(code, f"No answer from {self._address}: {call.details()}")
        return ServiceError(code, call.details())
