"""Deletes single documents from corpora that stay.

A blank of the same length takes a document's place, and its matches keep their indices and spans. So audits keep
their draws, and comparisons their kept, added and removed matches. Ids and values become hashes, which are equal
where those were equal, under a salt that is then thrown away.
"""

import hashlib
import secrets
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Self

from sqlalchemy import Select, delete, select
from sqlalchemy.orm import Session

from examiner_common.artifacts import ArtifactStore
from examiner_common.records import BLANK_PREFIX
from examiner_gateway.corpora.cuts import erase_cuts
from examiner_gateway.corpora.documents import count_patients
from examiner_gateway.corpora.tables import Corpus, Document
from examiner_gateway.datasets.matches import deleted_mask
from examiner_gateway.datasets.tables import Dataset, Match
from examiner_gateway.labels.tables import MissLabel
from examiner_gateway.labels.writing import erase_remarks
from examiner_gateway.resources import hashed_id, new_id
from examiner_gateway.storage.bitmaps import pack
from examiner_gateway.uploads.batches import chain_hash
from pattern_examiner.v1.jobs_pb2 import NoteFile
from pattern_examiner.v1.uploads_pb2 import Records


def matches_in(dataset: Dataset, document_ids: Collection[str]) -> Select[int]:
    return (
        select(Match.position)
        .filter_by(dataset_id=dataset.id)
        .where(Match.document_id.in_(list(document_ids)))
    )


@dataclass(frozen=True)
class Erasure:
    salt: str
    blanks: dict[str, dict[str, str]]
    """By corpus and document, the id of the blank."""
    datasets: dict[str, str]
    """The corpus of each dataset on them."""

    @classmethod
    def of(cls, texts: Mapping[str, Mapping[str, str]], datasets: Collection[Dataset]) -> Self:
        salt = secrets.token_hex(16)
        blanks = {
            corpus_id: {key: BLANK_PREFIX + hashed_id(salt, key, text) for key, text in own.items()}
            for corpus_id, own in texts.items()
        }
        return cls(salt, blanks, {dataset.id: dataset.corpus_id for dataset in datasets})

    def erase_rows(self, session: Session, texts: Mapping[str, Mapping[str, str]]) -> None:
        """`texts` are those that it was made of. A row may only borrow its own, from one that is blank by then."""
        for corpus_id, blanks in self.blanks.items():
            corpus = session.get_one(Corpus, corpus_id)
            corpus.erasing, corpus.fingerprint = True, new_id()
            for document in session.scalars(
                select(Document).filter_by(corpus_id=corpus_id).where(Document.id.in_(blanks))
            ).all():
                document.own_text, document.lender_id = b" " * len(texts[corpus_id][document.id]), None
                document.id, document.patient_id, document.fields = blanks[document.id], "", {}
            erase_cuts(session, corpus, blanks)
            if corpus.fields_hash:
                corpus.fields_hash, corpus.patient_count = new_id(), count_patients(session, corpus_id)
        for dataset_id, corpus_id in self.datasets.items():
            self._erase_matches(session, session.get_one(Dataset, dataset_id), self.blanks[corpus_id])

    def erase_artifacts(self, store: ArtifactStore, corpus_id: str, working: Callable[[], None]) -> str:
        """Safe to repeat. `working` is called for each file. Returns the corpus's new fingerprint."""
        blanks, fingerprint = self.blanks[corpus_id], ""

        def change(data: bytes) -> bytes | None:
            nonlocal fingerprint
            working()
            records, changed = Records.FromString(data), False
            for document in records.documents:
                if document.id in blanks:
                    document.id, document.text, changed = blanks[document.id], " " * len(document.text), True
            for match in records.matches:
                if blank := blanks.get(match.document_id):
                    match.id, extracted = self._stand_ins(blank, match.id, match.extracted)
                    for name in ("match", "extracted", "metadata"):
                        match.ClearField(name)
                    match.document_id, changed = blank, True
                    match.extracted.update(extracted)
            fingerprint = chain_hash(fingerprint, ((one.id, one.text) for one in records.documents))
            fingerprint = chain_hash(fingerprint, (one.path for one in NoteFile.FromString(data).loans))
            return records.SerializeToString() if changed else None

        store.rewrite_each(f"corpora/{corpus_id}/documents", change)
        for dataset_id in (key for key, own in self.datasets.items() if own == corpus_id):
            if store.exists(
                path := f"datasets/{dataset_id}/matches"
            ):  # a later deletion may have been quicker
                store.rewrite_each(path, change)
        return fingerprint

    def _erase_matches(self, session: Session, dataset: Dataset, blanks: Mapping[str, str]) -> None:
        dataset.fingerprint = hashlib.sha256((dataset.fingerprint + self.salt).encode()).hexdigest()
        positions = matches_in(dataset, blanks)
        erase_remarks(session, dataset, positions)
        session.execute(
            delete(MissLabel).filter_by(dataset_id=dataset.id).where(MissLabel.document_id.in_(blanks))
        )
        deleted = deleted_mask(dataset).copy()
        for match in session.scalars(positions.with_only_columns(Match)).all():
            match.document_id, match.fields, deleted[match.position] = blanks[match.document_id], {}, True
            match.id, match.extracted = self._stand_ins(match.document_id, match.id, match.extracted)
        dataset.deleted = pack(deleted) if deleted.any() else None

    def _stand_ins(
        self, blank: str, match_id: str, extracted: Mapping[str, str]
    ) -> tuple[str, dict[str, str]]:
        values = {"deleted": hashed_id(self.salt, dict(extracted))} if extracted else {}
        return BLANK_PREFIX + hashed_id(self.salt, blank, match_id), values
