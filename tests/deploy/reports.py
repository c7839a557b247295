"""An audit's report, in a form that can be compared."""

import json

from pattern_examiner.v1.audits_pb2 import GetReportRequest


def report(client, audit):
    """Without the time at which it was made, and the digest that covers that."""
    request = GetReportRequest(name=audit, format="json", with_text=True)
    found = json.loads(client.audits.GetReport(request).data)
    del found["made"], found["digests"]["wording"]
    return found
