"""Checks a batch's documents and matches, and lays the matches out as the database takes them.

Workers do this for what they read, so that a large import does not wait for the one gateway that stores it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from json.encoder import encode_basestring_ascii as _json

from examiner_common.imports.ids import MAX_ID_BYTES, is_storable_id
from pattern_examiner.core.errors import Code, InputError
from pattern_examiner.core.limits import MAX_FIELDS, MAX_ID, MAX_NOTE
from pattern_examiner.core.matches import Document
from pattern_examiner.core.rule_titles import rule_title, title_fault
from pattern_examiner.formats import field_name
from pattern_examiner.v1.jobs_pb2 import Batch, MatchColumns
from pattern_examiner.v1.uploads_pb2 import DocumentRecord, MatchRecord, Records

ONLY = ""
"""Stands for the rule of an upload without a `rule_field`, which may get its title as late as the commit."""


def checked_ahead(batches: Iterable[Records], rule_field: str) -> Iterator[Batch]:
    """Matches are left to the gateway if one has a fault, or if its note is stored or came long before."""
    before: dict[str, Document] = {}
    for records in batches:
        try:
            notes = checked_notes(records.documents)
            known, before = before | notes, notes
            checked = checked_matches(list(records.matches), known, rule_field, is_stored=False)
        except InputError:
            yield Batch(records=records)
        else:
            del records.matches[:]
            yield Batch(records=records, checked=checked, is_checked=True)


def checked_notes(records: Sequence[DocumentRecord]) -> dict[str, Document]:
    """By id."""
    notes = list(map(_checked_note, records))
    _check_ids("Document", [one.id for one in notes])
    return {one.id: one for one in notes}


def checked_matches(
    matches: Sequence[MatchRecord], notes: Mapping[str, Document], rule_field: str, is_stored: bool
) -> list[MatchColumns]:
    """Those of each rule. They get their notes' metadata."""
    for match in matches:
        _inherit_and_check(match, notes.get(match.document_id), is_stored)
    return [_columns(rule, own) for rule, own in _by_rule(matches, rule_field).items() if own]


def comes_twice(kind: str, repeated: str) -> InputError:
    return InputError(f"{kind} {repeated!r} comes twice. Give each {kind.lower()} its own id.")


def fields_as_json(fields: Mapping[str, str], names: set[str] | None = None) -> str:
    """What `json.dumps` gives with sorted keys, in a third of the time. It adds them to `names`."""
    if not fields:
        return "{}"
    own = sorted(fields)
    if names is not None:
        names.update(own)
    return "{" + ", ".join([f"{_json(name)}: {_json(fields[name])}" for name in own]) + "}"


def _by_rule(matches: Sequence[MatchRecord], given: str) -> Mapping[str, Sequence[MatchRecord]]:
    if not given:
        return {ONLY: matches}
    by_rule = defaultdict(list)
    for match in matches:
        field = given if given in match.metadata else field_name(given)
        if fault := title_fault(title := rule_title(match.metadata.get(field, "")), given):
            raise InputError(f"Match {match.id!r}: {fault}", code=Code.BAD_ROWS)
        match.metadata[field] = title
        by_rule[title].append(match)
    return by_rule


def _columns(rule: str, matches: Sequence[MatchRecord]) -> MatchColumns:
    _check_ids("Match", ids := [one.id for one in matches])
    names = set[str]()
    fields = [fields_as_json(one.metadata, names) for one in matches]
    return MatchColumns(
        rule=rule,
        records=Records(matches=matches).SerializeToString(),
        ids=ids,
        document_ids=[one.document_id for one in matches],
        starts=[one.start for one in matches],
        ends=[one.end for one in matches],
        extracted=[fields_as_json(one.extracted) for one in matches],
        fields=fields,
        field_names=sorted(names),
    )


def _check_ids(kind: str, ids: Sequence[str]) -> None:
    seen = set()
    for own in ids:
        if not is_storable_id(own):
            raise InputError(
                f"{kind} {own[:50]!r}: an id has 1 to {MAX_ID:,} characters, "
                f"at most {MAX_ID_BYTES:,} bytes of UTF-8, and no NUL."
            )
        if own in seen:
            raise comes_twice(kind, own)
        seen.add(own)


def _checked_note(record: DocumentRecord) -> Document:
    own, text, patient, given = record.id, record.text, record.patient_id, record.metadata
    if len(text) > MAX_NOTE:
        raise InputError(f"Document {own!r} has {len(text):,} characters. The most is {MAX_NOTE:,}.")
    if patient and not is_storable_id(patient):
        raise InputError(f"Document {own!r}: a patient's id has at most {MAX_ID:,} characters, and no NUL.")
    if metadata := {name: given[name] for name in given} if given else {}:
        _check_fields(f"Document {own!r}", metadata)
    return Document(own, text, patient, metadata)


def _inherit_and_check(match: MatchRecord, note: Document | None, is_stored: bool) -> None:
    """Give it its note's metadata. A refusal quotes no stored note, since the access log would not show that."""
    if note is None:
        missing = "is not in the corpus" if is_stored else "was not sent before it"
        raise InputError(f"Match {match.id[:300]!r}: its document {match.document_id[:50]!r} {missing}.")
    if not 0 <= match.start < match.end <= len(note.text):
        raise InputError(
            f"{_span(match)} is empty or lies outside its text of {len(note.text):,} characters. "
            "Offsets count code points from 0, and exclude the end."
        )
    if match.match and match.match != (held := note.text[match.start : match.end]):
        holds = "holds other text in the stored note" if is_stored else f"holds {held[:50]!r}"
        raise InputError(
            f"{_span(match)} {holds}, not {match.match[:50]!r}. "
            "Offsets count code points, not bytes or UTF-16 units."
        )
    if note.metadata:
        own = match.metadata
        for name, value in note.metadata.items():
            if name not in own:
                own[name] = value
    if match.ByteSize() > MAX_FIELDS:  # counting characters is slower
        _check_fields(f"Match {match.id!r}", match.extracted, match.metadata)


def _span(match: MatchRecord) -> str:
    return f"Match {match.id[:300]!r}: the span {match.start}–{match.end}"


def _check_fields(named: str, *fields: Mapping[str, str]) -> None:
    if sum(len(name) + len(value) for own in fields for name, value in own.items()) > MAX_FIELDS:
        raise InputError(f"{named}: its fields hold more than {MAX_FIELDS:,} characters.")
