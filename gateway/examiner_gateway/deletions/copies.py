"""Finds the copies and excerpts of notes anywhere in a project. It reads every text, and so locks nothing.

A document goes only on evidence that it is the same note. One that merely looks like it stays, and is listed.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from grpc import StatusCode
from sqlalchemy import select
from sqlalchemy.orm import InstrumentedAttribute, Session

from examiner_gateway.corpora.documents import load_texts
from examiner_gateway.corpora.tables import Corpus, Document
from examiner_gateway.datasets.tables import Dataset, Match
from examiner_gateway.deletions.titles import holder_of
from examiner_gateway.storage.slices import slices
from examiner_gateway.uploads.parts import parts_of
from examiner_gateway.uploads.tables import Upload
from pattern_examiner.core.errors import InputError
from pattern_examiner.core.ids import text_id
from pattern_examiner.core.tokens import composed
from pattern_examiner.transport.channel import ServiceError
from pattern_examiner.v1.deletions_pb2 import Affected

NOTE_FIELDS = ("document_id", "note_id", "other_document_id")
"""Where a match's metadata names the note that its document is an excerpt of."""
_TELLING = 200
"""So many characters, if no other note of either import has them, do not come about twice by chance."""
_RUN, _STRIDE = 24, 8
"""The notes are indexed by runs of characters that start this far apart. So a piece of 31 characters is found."""
_SHORTEST = _RUN + _STRIDE - 1
_LONG_STRIDE = 64
"""Where there is more text than could be indexed so closely."""
_LISTED_IDS = 20
_IDLE_SECONDS = 60


class _Text(NamedTuple):
    owner: str
    """The id of its corpus, or of an upload that is not committed."""
    id: str
    plain: str


@dataclass
class Copies:
    going: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """By the id of a corpus or an upload, the documents that are the notes."""
    uploads: list[str] = field(default_factory=list)
    """Abandoned uploads of files, which cannot be searched and so go whole."""
    staying: list[Affected] = field(default_factory=list)


def copies_of_notes(
    session: Session, names: Collection[str], within: Collection[str] | None, where: str
) -> Copies:
    """`names` are ids in the corpora `within` or, without those, anywhere. `where` says that to a person."""
    owners = _owners(session)
    first = {owner: _named(session, owner, names) for owner in (owners if within is None else within)}
    if missing := sorted(set(names).difference(*first.values())):
        raise ServiceError(
            StatusCode.NOT_FOUND,
            f"{len(missing):,} of the documents are not in {where}, so none was deleted: "
            f"{', '.join(repr(one[:50]) for one in missing[:5])}.",
        )
    notes: dict[str, list[_Text]] = defaultdict(list)
    for name in names:
        _check_is_one_note(session, name, [own[name] for own in first.values() if name in own], where)
    for owner, own in first.items():
        # An excerpt that is named by its own id brings the other excerpts of its note.
        ids = {one.id for texts in own.values() for one in texts}
        others = _named(
            session, owner, {name for name, _ in _excerpts(session, owner, Match.document_id, ids)}
        )
        for name, texts in (own | others).items():
            notes[name] += texts
    found, look_alikes = Copies(), defaultdict[str, set[str]](set)
    for one in (one for texts in notes.values() for one in texts):
        found.going[one.owner].add(one.id)
    for owner in owners:
        for name, texts in _named(session, owner, notes).items():
            (found.going if _overlap(texts, notes[name]) else look_alikes)[owner].update(
                one.id for one in texts
            )
    _find_by_text(session, owners, {one for texts in notes.values() for one in texts}, found, look_alikes)
    for owner, ids in look_alikes.items():
        if ids := ids - found.going.get(owner, set()):
            found.staying.append(_staying(session, owner, ids))
    _add_unsearched(session, found)
    return found


def copies_of_corpora(session: Session, corpus_ids: Collection[str]) -> Copies:
    """Other imports of the same notes stay, and are listed. Unfinished uploads of them go."""
    found, others = Copies(), [one for one in _owners(session) if one not in corpus_ids]
    if not corpus_ids:
        return found
    digests, runs = set(), set[int]()
    for one in (one for owner in corpus_ids if others for one in _texts(session, owner) if one.plain):
        digests.add(hash(one.plain))
        runs.update(hash(one.plain[at : at + _RUN]) for at in range(0, len(one.plain), _LONG_STRIDE))
    for owner in others:
        ids = {
            one.id
            for one in _texts(session, owner)
            if hash(one.plain) in digests or _is_covered(one.plain, runs)
        }
        for corpus_id in corpus_ids:
            ids.update(excerpt for excerpt, _ in _excerpts_of_notes(session, owner, corpus_id))
            ids.update(note for _, note in _excerpts_of_notes(session, corpus_id, owner))
        if ids and session.get(Corpus, owner) is not None:
            found.staying.append(_staying(session, owner, ids))
        elif ids:
            found.uploads.append(owner)
    _add_unsearched(session, found)
    return found


def _find_by_text(
    session: Session,
    owners: Collection[str],
    notes: Collection[_Text],
    found: Copies,
    look_alikes: dict[str, set[str]],
) -> None:
    """Under any id: the same text, a piece of it, or a text or a field that holds it."""
    texts, every = {one.plain for one in notes} - {""}, "\0".join(one.plain for one in notes)
    runs = {hash(every[start : start + _RUN]) for start in range(0, len(every), _STRIDE)}

    def is_piece(text: str) -> bool:
        ends = (text, text[-_RUN - _STRIDE :])
        return (
            all(any(hash(end[at : at + _RUN]) in runs for at in range(_STRIDE)) for end in ends)
            and text in every
        )

    holds_a_note, same = _holder_test(texts), list[_Text]()
    for one in (one for owner in owners for one in _texts(session, owner)):
        if one.plain in texts:
            same.append(one)
        elif is_piece(one.plain) or holds_a_note(one.plain):
            look_alikes[one.owner].add(one.id)
    for one in (one for owner in owners for one in _long_fields(session, owner)):
        if holds_a_note(one.plain):
            look_alikes[one.owner].add(one.id)
    common = {
        text for (_, text), count in Counter((one.owner, one.plain) for one in same).items() if count > 1
    }
    for one in same:
        [text] = load_texts(session, one.owner, [one.id]).values()
        is_nameless = one.id.partition("#")[0] == text_id(text) and not any(
            _excerpts(session, one.owner, Match.document_id, [one.id])
        )
        is_copy = is_nameless or (len(one.plain) >= _TELLING and one.plain not in common)
        (found.going if is_copy else look_alikes)[one.owner].add(one.id)


def _holder_test(notes: Collection[str]) -> Callable[[str], bool]:
    """Whether a text holds one of the notes whole. Long ones are found by a run from their start."""
    short = [one for one in notes if _SHORTEST <= len(one) < _RUN + _LONG_STRIDE]
    starts = defaultdict(list)
    for note in notes:
        for at in range(_LONG_STRIDE if len(note) >= _RUN + _LONG_STRIDE else 0):
            starts[note[at : at + _RUN]].append(note)

    def holds(text: str) -> bool:
        runs = (text[at : at + _RUN] for at in range(0, len(text), _LONG_STRIDE))
        return any(one in text for one in {*short, *(one for run in runs for one in starts.get(run, ()))})

    return holds


def _is_covered(text: str, runs: Collection[int]) -> bool:
    """Whether every stretch of a text has one of the runs that were taken from whole notes."""
    starts = range(0, len(text) - _RUN - _LONG_STRIDE + 1, _LONG_STRIDE)
    return bool(starts) and all(
        any(hash(text[at : at + _RUN]) in runs for at in range(start, start + _LONG_STRIDE))
        for start in starts
    )


def _long_fields(session: Session, owner: str) -> Iterator[_Text]:
    """Values that could be a note, in the metadata of the owner's documents and of their matches."""
    datasets = select(Dataset.id).filter_by(corpus_id=owner)
    for rows in (
        select(Document.id, Document.fields).filter_by(corpus_id=owner),
        select(Match.document_id, Match.fields).where(
            Match.dataset_id.in_(datasets) | (Match.dataset_id == owner)
        ),
    ):
        for document_id, fields in session.execute(rows.execution_options(yield_per=1000)):
            yield from (
                _Text(owner, document_id, _plain(one)) for one in fields.values() if len(one) >= _SHORTEST
            )


def _check_is_one_note(session: Session, name: str, imports: list[list[_Text]], where: str) -> None:
    """Ids such as row numbers recur in imports that have nothing to do with each other."""
    same, *rest = imports
    while joining := [texts for texts in rest if _overlap(texts, same)]:
        same, rest = (
            [*same, *(one for texts in joining for one in texts)],
            [one for one in rest if one not in joining],
        )
    if rest:
        places = "; ".join(
            f"{one.name} ({one.title})" for one in (holder_of(session, t[0].owner) for t in [same, *rest[:4]])
        )
        raise InputError(
            f"The id {name[:50]!r} has different texts in {where}, so nothing was deleted. "
            f"Name the dataset whose note it is: {places}."
        )


def _owners(session: Session) -> list[str]:
    corpora, uploads = select(Corpus.id).filter_by(expired=False), select(Upload.id).filter_by(result=None)
    return [*session.scalars(corpora), *session.scalars(uploads)]


def _named(session: Session, owner: str, names: Collection[str]) -> dict[str, list[_Text]]:
    """By name, the documents that have it as their id, or as their matches' note."""
    pairs = {(name, name) for name in names}.union(_excerpts(session, owner, None, names))
    texts, named = load_texts(session, owner, {document_id for _, document_id in pairs}), defaultdict(list)
    for name, document_id in pairs:
        if document_id in texts:
            named[name].append(_Text(owner, document_id, _plain(texts[document_id])))
    return dict(named)


def _excerpts(
    session: Session,
    owner: str,
    column: InstrumentedAttribute[str] | None = None,
    values: Collection[str] | None = None,
) -> Iterator[tuple[str, str]]:
    """A note's id, and that of a document that is an excerpt of it. `values` are of `column`, or else notes' ids."""
    datasets = session.execute(select(Dataset.id, Dataset.metadata_fields).filter_by(corpus_id=owner)).all()
    waiting = session.scalars(select(Upload).filter_by(id=owner, result=None))
    uploads = [(part.id, part.metadata_fields) for one in waiting for part in parts_of(one).values()]
    for dataset_id, fields in (*datasets, *uploads):
        for name in (Match.fields[one].as_string() for one in NOTE_FIELDS if one in fields):
            pairs = (
                select(name, Match.document_id)
                .where(Match.dataset_id == dataset_id, name.is_not(None))
                .distinct()
            )
            wanted = name if column is None else column
            for query in (
                [pairs] if values is None else (pairs.where(wanted.in_(one)) for one in slices(list(values)))
            ):
                yield from ((note, excerpt) for note, excerpt in session.execute(query).all())


def _excerpts_of_notes(session: Session, excerpts: str, notes: str) -> Iterator[tuple[str, str]]:
    """The documents of one owner that are named as, and are, pieces of the other's; with the id of that whole."""
    for pairs in slices(list(_excerpts(session, excerpts)), 500):
        wholes = _named(session, notes, {name for name, _ in pairs})
        pieces = load_texts(session, excerpts, {own for name, own in pairs if name in wholes})
        for name, own in pairs:
            piece = [_Text(excerpts, own, _plain(pieces.get(own, "")))]
            yield from ((own, whole.id) for whole in wholes.get(name, ()) if _overlap(piece, [whole]))


def _texts(session: Session, owner: str) -> Iterator[_Text]:
    rows = select(Document.id, Document.text).filter_by(corpus_id=owner).execution_options(yield_per=1000)
    return (
        _Text(owner, document_id, _plain(text.decode()))
        for document_id, text in session.execute(rows)
        if text is not None
    )


def _plain(text: str) -> str:
    """Without what two exports of one note may differ in."""
    return "".join(composed(text).split())


def _overlap(some: Iterable[_Text], others: Collection[_Text]) -> bool:
    return any(
        one.plain == other.plain
        or (one.plain and other.plain and (one.plain in other.plain or other.plain in one.plain))
        for one in some
        for other in others
    )


def _staying(session: Session, owner: str, ids: Collection[str]) -> Affected:
    holder = holder_of(session, owner)
    holder.document_count = len(ids)
    holder.document_ids.extend(sorted(ids)[:_LISTED_IDS])
    return holder


def _add_unsearched(session: Session, found: Copies) -> None:
    """Files that wait for their commit. One that someone is still sending or reading is theirs, and stays."""
    for upload in session.scalars(
        select(Upload).filter_by(result=None).where(Upload.file_bytes.is_not(None))
    ):
        if upload.touched < time.time() - _IDLE_SECONDS:
            found.uploads.append(upload.id)
        elif upload.id not in (*found.going, *found.uploads):
            found.staying.append(holder_of(session, upload.id))
