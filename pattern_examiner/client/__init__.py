"""The client that pipelines import."""

from pattern_examiner.client.client import Client
from pattern_examiner.client.connection import OperationError
from pattern_examiner.client.query import Query
from pattern_examiner.transport.channel import ServiceError
from pattern_examiner.transport.messages import method

__all__ = ["Client", "OperationError", "Query", "ServiceError", "method"]
