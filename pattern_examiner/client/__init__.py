"""The client that pipelines import."""

from pattern_examiner.client.channel import ServiceError
from pattern_examiner.client.client import Client, OperationError
from pattern_examiner.client.messages import method

__all__ = ["Client", "OperationError", "ServiceError", "method"]
