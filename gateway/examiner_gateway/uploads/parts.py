"""The datasets that an upload will become: one, or one for each value of its `rule_field`."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass

from examiner_common.imports.batches import ONLY
from examiner_gateway.resources import hashed_id
from examiner_gateway.uploads.tables import Upload
from pattern_examiner.core.errors import Code, InputError
from pattern_examiner.core.quoting import listing
from pattern_examiner.core.rule_titles import MAX_RULES, check_new_title, in_order
from pattern_examiner.v1 import uploads_pb2 as pb


@dataclass(frozen=True)
class Part:
    """One rule's matches so far. They are stored under its id, which becomes their dataset's."""

    id: str
    match_count: int = 0
    matches_hash: str = ""
    metadata_fields: Sequence[str] = ()


def rule_field_of(upload: Upload) -> str:
    return str(upload.settings.get("ruleField", ""))


def parts_of(upload: Upload) -> dict[str, Part]:
    """By their rules' titles, in order."""
    if not rule_field_of(upload):
        return {ONLY: Part(upload.id, upload.match_count, upload.matches_hash, upload.metadata_fields)}
    return {title: Part(**upload.by_rule[title]) for title in in_order(upload.by_rule)}


def keep_part(upload: Upload, title: str, part: Part) -> None:
    if title == ONLY:
        upload.matches_hash = part.matches_hash
    else:
        upload.by_rule = upload.by_rule | {title: asdict(part)}


def part_ids(upload: Upload) -> list[str]:
    """All that may have something stored. A batch that failed may have written the files of a part that it began."""
    return [
        upload.id,
        *(_part_id(upload, number) for number in range(MAX_RULES * bool(rule_field_of(upload)))),
    ]


def add_expected_rules(upload: Upload, settings: pb.Upload) -> None:
    """Before the commit, which needs a part for every rule."""
    begin_parts(upload, [one.title for one in settings.rules])
    empty = [title for title, part in parts_of(upload).items() if title and not part.match_count]
    if empty and not settings.allow_empty:
        raise InputError(
            f"Nothing was stored, because these rules have no match: {listing(empty)}. "
            "Check their titles, or allow empty datasets.",
            code=Code.NO_MATCHES,
        )


def begin_parts(upload: Upload, titles: Iterable[str]) -> None:
    """Each rule that is new gets one."""
    for title in titles:
        if title not in upload.by_rule:
            check_new_title(title, upload.by_rule, rule_field_of(upload))
            keep_part(upload, title, Part(_part_id(upload, len(upload.by_rule))))


def _part_id(upload: Upload, number: int) -> str:
    return hashed_id(upload.id, "part", number)
