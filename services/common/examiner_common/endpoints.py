"""RPCs as plain functions, whatever carries them. Here callers are checked and errors become status codes."""

import hmac
import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import TypeAlias

from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from grpc import StatusCode

from examiner_common.logs import describe
from pattern_examiner.client.channel import ServiceError
from pattern_examiner.errors import InputError

log = logging.getLogger(__name__)

Guard: TypeAlias = Callable[[str, str], AbstractContextManager[None]]
"""Given a method's full name and the caller's secret, surrounds the call or raises `ServiceError`."""

Servicers: TypeAlias = Mapping[ServiceDescriptor, object]
"""For each service, an object with a method for each RPC that takes the request and returns the response."""


@dataclass(frozen=True)
class Endpoint:
    method: MethodDescriptor
    handler: Callable[[Message], Message]
    guard: Guard

    @property
    def request_type(self) -> type[Message]:
        return GetMessageClass(self.method.input_type)

    @property
    def response_type(self) -> type[Message]:
        return GetMessageClass(self.method.output_type)

    @property
    def path(self) -> str:
        return f"/{self.method.containing_service.full_name}/{self.method.name}"

    def __call__(self, request: Message, authorization: str) -> Message:
        """Answer a call. Raises nothing but `ServiceError`."""
        try:
            with self.guard(self.method.full_name, bearer(authorization)):
                return self.handler(request)
        except ServiceError:
            raise
        except InputError as error:
            # gRPC drops a status that does not fit in its 8 KB of headers.
            raise ServiceError(StatusCode.INVALID_ARGUMENT, str(error)[:800]) from None
        except OSError as error:
            log.exception("%s could not read or write", self.method.name)
            raise ServiceError(StatusCode.UNAVAILABLE, f"Storage failed ({describe(error)}).") from None
        except Exception as error:
            log.exception("%s failed", self.method.name)
            raise ServiceError(StatusCode.INTERNAL, f"Internal error ({describe(error)}).") from None


def endpoints(servicers: Servicers, guard: Guard) -> list[Endpoint]:
    return [
        Endpoint(method, getattr(servicer, method.name), guard)
        for service, servicer in servicers.items()
        for method in service.methods
    ]


def bearer(authorization: str) -> str:
    """The secret in an `authorization` header."""
    scheme, _, secret = authorization.partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


def same_secret(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(), expected.encode())


def only_holders_of(service_secret: str) -> Guard:
    """The guard of an internal service."""

    @contextmanager
    def guard(method: str, secret: str) -> Iterator[None]:
        if not same_secret(secret, service_secret):
            # Not UNAUTHENTICATED: the gateway passes this on, and its own caller's token is fine.
            raise ServiceError(
                StatusCode.PERMISSION_DENIED,
                "This service is internal. Give it and the gateway the same PATTERN_EXAMINER_SERVICE_SECRET.",
            )
        yield

    return guard
