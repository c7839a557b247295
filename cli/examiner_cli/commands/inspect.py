"""A look at an input, which stores nothing."""

from collections import Counter
from typing import Any

from examiner_cli.options import InputPath, Json, Pattern
from examiner_cli.output import in_context, progress_bar, say, show_json, show_table
from pattern_examiner.formats import ReadOptions, read_records
from pattern_examiner.matches import Match
from pattern_examiner.v1.common_pb2 import Context

_SHOWN = 10
_REACH = 80


def inspect(path: InputPath, reading: ReadOptions, pattern: Pattern = None, as_json: Json = False) -> None:
    """Show what would be imported. With --json, list every match."""
    counts: Counter[str] = Counter()
    fields: dict[str, None] = {}
    listed: list[dict[str, Any]] = []
    with progress_bar("Reading") as progress:
        for record in read_records(path, pattern, progress=progress, **reading.model_dump()):
            counts[type(record).__name__] += 1
            if isinstance(record, Match):
                fields |= dict.fromkeys(record.metadata)
                if as_json or len(listed) < _SHOWN:
                    listed.append(_describe(record))
    if as_json:
        show_json(listed)
        return
    say(f"{counts['Match']:,} matches in {counts['Document']:,} documents.")
    say(f"Metadata fields: {', '.join(fields) or 'none'}.")
    rows = [
        (
            match["id"],
            in_context(Context(left=match["left"], match=match["match"], right=match["right"])),
            ", ".join(f"{name}: {value}" for name, value in match["extracted"].items()),
        )
        for match in listed
    ]
    show_table(("id", "match", "extracted"), rows)


def _describe(match: Match) -> dict[str, Any]:
    return {
        "id": match.id,
        "document_id": match.document_id,
        "start": match.start,
        "end": match.end,
        "left": match.text[max(0, match.start - _REACH) : match.start],
        "match": match.matched,
        "right": match.text[match.end : match.end + _REACH],
        "extracted": dict(match.extracted),
        "metadata": dict(match.metadata),
    }
