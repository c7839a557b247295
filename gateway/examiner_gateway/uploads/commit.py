"""Turns a whole upload into what it was meant to become, or discards it."""

import hashlib
import time

from google.protobuf.json_format import MessageToDict, ParseDict
from sqlalchemy import delete, exists, select
from sqlalchemy.orm import Session

from examiner_gateway.audits.opening import audited_datasets, no_audit
from examiner_gateway.context import Context
from examiner_gateway.corpora.tables import Corpus, Document
from examiner_gateway.datasets.tables import Dataset, Match, Rule, Version
from examiner_gateway.jobs.plan import Plan
from examiner_gateway.jobs.tables import Job
from examiner_gateway.labels.carrying import carry_labels
from examiner_gateway.models.tables import Model
from examiner_gateway.resources import hashed_id, new_id
from examiner_gateway.uploads.corpora import corpus_of
from examiner_gateway.uploads.parts import Part, part_ids, parts_of
from examiner_gateway.uploads.tables import Upload
from pattern_examiner.core.errors import InputError
from pattern_examiner.v1 import uploads_pb2 as pb
from pattern_examiner.v1.common_pb2 import Artifact
from pattern_examiner.v1.jobs_pb2 import ImportWordsTask, Task

IDLE_SECONDS = 3600


def settings_of(upload: Upload) -> pb.Upload:
    return ParseDict(upload.settings, pb.Upload(name=upload.name, result=upload.result or ""))


def files_path(upload_id: str) -> str:
    return f"files/{upload_id}/chunks"


def commit(session: Session, upload: Upload, pool_size: int) -> str:
    """Returns the name of the result."""
    settings = settings_of(upload)
    if settings.kind == pb.UPLOAD_KIND_WORD_VECTORS:
        return _import_words(session, upload, settings.title)
    if settings.for_check:
        _require_audit(session, settings.rule)
    elif settings.kind == pb.UPLOAD_KIND_DATASET and not (
        upload.match_count or (settings.allow_empty and parts_of(upload))
    ):
        raise InputError("The upload has no matches. Send at least one.")
    elif not (upload.document_count or upload.corpus_id):
        raise InputError("The upload has no documents. Send at least one.")
    # Tonight's empty table is news, though last month's was just the same.
    upload.documents_hash = upload.documents_hash or upload.id
    corpus = corpus_of(session, upload, settings.title)
    if settings.kind == pb.UPLOAD_KIND_CORPUS:
        return corpus.name
    for title, part in parts_of(upload).items():
        version = _version(session, _of_rule(settings, title) if title else settings)
        settings.results.append(_dataset(session, upload, settings, corpus, version, part, pool_size).name)
    upload.settings = upload.settings | MessageToDict(pb.Upload(results=settings.results))
    return corpus.name if settings.rule_field else settings.results[0]


def _of_rule(settings: pb.Upload, title: str) -> pb.Upload:
    guideline = next((one.guideline for one in settings.rules if one.title == title), "")
    return pb.Upload(rule=title, tag=settings.tag, guideline=guideline or settings.guideline)


def _dataset(
    session: Session,
    upload: Upload,
    settings: pb.Upload,
    corpus: Corpus,
    version: Version,
    part: Part,
    pool_size: int,
) -> Dataset:
    live = select(Dataset).filter_by(version_id=version.id, expired=False)
    fingerprint = _digest(upload.documents_hash, part.matches_hash)
    dataset = session.scalar(live.filter_by(fingerprint=fingerprint))
    if dataset and dataset.corpus is not corpus:  # the same texts and matches, but other patients
        fingerprint = _digest(fingerprint, corpus.fields_hash)
        dataset = session.scalar(live.filter_by(fingerprint=fingerprint))
    if dataset is None:
        dataset = Dataset(
            id=part.id,
            version=version,
            corpus=corpus,
            title=settings.title,
            match_count=part.match_count,
            fingerprint=fingerprint,
            metadata_fields=list(part.metadata_fields),
            pool_size=pool_size if part.match_count > pool_size else None,
            pool_seed=int(fingerprint[:8], 16),
        )
        session.add(dataset)
        session.flush()
        carry_labels(session, dataset)
    # The same matches may come again from a file with more bad rows. A report must not understate those.
    dataset.skipped_rows = max(dataset.skipped_rows, settings.summary.skipped_rows)
    return dataset


def clear_away(context: Context, upload_id: str) -> None:
    """Remove whatever an upload stored that no corpus, dataset or model took over. Safe to repeat."""
    _delete_spare_rows(context, upload_id)
    with context.database.write() as session:
        upload = session.get(Upload, upload_id, with_for_update=True)
        if upload is None:
            return
        session.execute(delete(Job).filter_by(owner=upload.name))
        paths = [upload.name]
        if _are_notes_spare(session, upload_id):
            session.execute(delete(Document).filter_by(corpus_id=upload_id))
            paths.append(f"corpora/{upload_id}")
        ids = part_ids(upload)
        if left := set(ids).difference(session.scalars(select(Dataset.id).where(Dataset.id.in_(ids)))):
            session.execute(delete(Match).where(Match.dataset_id.in_(left)))
            paths += [f"datasets/{one}" for one in left]
        if not (upload.result and settings_of(upload).kind == pb.UPLOAD_KIND_WORD_VECTORS):
            paths.append(f"files/{upload_id}")
        for path in paths:
            context.artifacts.delete(path)
        # A committed upload's row stays for a while, to answer a repeated commit.
        if not upload.result or upload.touched < time.time() - IDLE_SECONDS:
            session.delete(upload)


def _are_notes_spare(session: Session, upload_id: str) -> bool:
    """Those of a deleted corpus that a batch borrows from are left to the deletion, which hands them over first."""
    is_lent = exists().where(Document.lender_id == upload_id)
    return session.get(Corpus, upload_id) is None and not session.scalar(select(is_lent))


def _delete_spare_rows(context: Context, upload_id: str) -> None:
    """A committed upload's copy of what was stored already. In steps, since one transaction would hold up every label."""
    with context.database.read() as session:
        if not (upload := session.get(Upload, upload_id)) or not upload.result:
            return
        parts = [part.id for part in parts_of(upload).values() if session.get(Dataset, part.id) is None]
        has_spare_notes = upload.document_count and _are_notes_spare(session, upload_id)
    for part_id in parts:
        context.database.delete_in_steps(Match.dataset_id == part_id, Match.position)
    if has_spare_notes:
        context.database.delete_in_steps(Document.corpus_id == upload_id, Document.id)


def clear_idle_uploads(context: Context) -> None:
    with context.database.read() as session:
        idle = session.scalars(select(Upload.id).where(Upload.touched < time.time() - IDLE_SECONDS)).all()
    for upload_id in idle:
        clear_away(context, upload_id)


def _digest(*hashes: str) -> str:
    return hashlib.sha256("".join(hashes).encode()).hexdigest()


def _require_audit(session: Session, title: str) -> None:
    rule = session.scalar(select(Rule).filter_by(title=title))
    if rule is None or next(audited_datasets(session, rule.id), None) is None:
        raise no_audit(title)


def _version(session: Session, settings: pb.Upload) -> Version:
    rule = session.scalar(select(Rule).filter_by(title=settings.rule).with_for_update(key_share=True))
    if settings.version:
        return _numbered_version(rule, settings)
    if rule is None:
        rule = Rule(id=new_id(), title=settings.rule)
        session.add(rule)
    for version in rule.versions:
        same_guideline = settings.guideline in ("", version.guideline) or not version.guideline
        if (version.pattern, version.tag) == (settings.pattern, settings.tag) and same_guideline:
            version.guideline = settings.guideline or version.guideline
            return version
    latest = rule.versions[0] if rule.versions else None
    version = Version(
        id=new_id(),
        rule=rule,
        number=latest.number + 1 if latest else 1,
        pattern=settings.pattern,
        tag=settings.tag,
        guideline=settings.guideline or (latest.guideline if latest else ""),
    )
    session.add(version)
    return version


def _numbered_version(rule: Rule | None, settings: pb.Upload) -> Version:
    version = next((one for one in rule.versions if one.number == settings.version), None) if rule else None
    if version is None:
        raise InputError(f"The rule {settings.rule!r} has no version {settings.version}.")
    for field in ("pattern", "tag", "guideline"):
        if getattr(settings, field) not in ("", getattr(version, field)):
            raise InputError(
                f"Version {version.number} of {settings.rule!r} has another {field}. Leave one of the two out."
            )
    return version


def _import_words(session: Session, upload: Upload, title: str) -> str:
    if not upload.file_bytes:
        raise InputError("The upload is empty. Send a word2vec, GloVe or fastText file.")
    plan, file = Plan(session), Artifact(path=files_path(upload.id), digest=hashed_id(upload.id))
    job = plan.job(
        f"files/{upload.id}", f"Read {title}", Task(import_words=ImportWordsTask()), {"file": file}
    )
    plan.row(Model, id=job, job_id=job, role="words", title=title, corpus_id=None, recipe={})
    return plan.store(upload.id, f"Read the word vectors in {title}", f"models/{job}", None).name
