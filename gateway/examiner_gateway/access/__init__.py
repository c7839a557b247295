"""Who is calling, what they may do, and the log of what they did."""

from examiner_gateway.access.callers import caller, request_key

__all__ = ["caller", "request_key"]
