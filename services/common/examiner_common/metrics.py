"""What a process counts. A label's value comes from the proto or the code, never from a user."""

from prometheus_client import Histogram, disable_created_metrics

disable_created_metrics()  # type: ignore[no-untyped-call]

CALLS = Histogram(
    "pattern_examiner_call_seconds",
    "How long calls took to answer, by gRPC or as JSON.",
    ["method", "code"],
    buckets=(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60),
)
JOBS = Histogram(
    "pattern_examiner_job_seconds",
    "How long this worker's attempts at jobs took.",
    ["kind", "outcome"],
    buckets=(0.1, 1, 5, 15, 60, 300, 900, 3600, 6 * 3600),
)
