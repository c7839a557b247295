"""Small datasets on a running gateway."""

import json
import re
from uuid import uuid4

from pattern_examiner.client import method
from pattern_examiner.core.matches import Match
from pattern_examiner.demo import demo_matches
from pattern_examiner.report import verify_report
from pattern_examiner.v1.audits_pb2 import GetReportRequest
from pattern_examiner.v1.embeddings_pb2 import EmbeddingSpec

MATCHES = demo_matches(60)
TRUTH = [match.metadata["ok"] == "true" for match in MATCHES]
QUICK = EmbeddingSpec(recipe=method("tfidf", language="none"))
"""A recipe that trains nothing."""


def new_rule():
    return f"Rule {uuid4().hex[:8]}"


def upload(client, matches=MATCHES, **options):
    return client.upload(matches, new_rule(), **options)


def numbered(count):
    """Matches of the numbers from 0, each in a note of its own."""
    return [Match(f"m{n}", f"d{n}", f"Reading {n} today.", 8, 8 + len(str(n))) for n in range(count)]


def templated(count):
    """Two templates in turn, whose notes differ in spacing and far from the match."""
    texts = [
        f"Visit {n}. {'Seen today. ' * 8}{('Denies', 'Takes')[n % 2]}{' ' * (1 + n % 3)}aspirin."
        for n in range(count)
    ]
    return [Match(str(n), f"n{n}", text, len(text) - 8, len(text) - 1) for n, text in enumerate(texts)]


def label_draws(client, audit, count, truth=TRUTH):
    """Answer `count` drawn matches truly, and return their indices."""
    done = []
    while len(done) < count and (queue := client.draw(audit, min(5, count - len(done)))):
        for match in queue:
            client.label(match.name, truth[match.index])
            done.append(match.index)
    return done


def write_table(path, matches=MATCHES):
    rows = [{"id": m.id, "text": m.text, "start": m.start, "end": m.end, **m.metadata} for m in matches]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def verified_report(client, audit, folder, **options):
    """An audit's report as JSON, and the text of its page. Both verify."""
    for ending in ("json", "html"):
        report = client.audits.GetReport(GetReportRequest(name=audit, format=ending, **options))
        (folder / f"report.{ending}").write_bytes(report.data)
        assert verify_report(folder / f"report.{ending}") == []
    page = re.sub(
        r"<script.*</script>|<[^>]*>",
        "",
        (folder / "report.html").read_text(encoding="utf-8"),
        flags=re.DOTALL,
    )
    return json.loads((folder / "report.json").read_text()), " ".join(page.split())
