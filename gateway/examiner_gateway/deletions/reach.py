"""What a deletion reaches."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from grpc import StatusCode
from sqlalchemy import select
from sqlalchemy.orm import Session

from examiner_gateway.access.tables import Project
from examiner_gateway.corpora.borrowing import with_borrowers
from examiner_gateway.corpora.documents import load_texts
from examiner_gateway.corpora.tables import Corpus
from examiner_gateway.datasets.tables import Dataset, Rule, Version
from examiner_gateway.deletions.copies import Copies, copies_of_corpora, copies_of_notes
from examiner_gateway.jobs.tables import Job
from examiner_gateway.models.tables import Model
from examiner_gateway.resources import check_text, find, not_ready
from examiner_gateway.uploads.tables import Upload
from pattern_examiner.core.errors import InputError
from pattern_examiner.core.limits import MAX_ID
from pattern_examiner.transport.channel import ServiceError

MAX_DOCUMENTS = 1000


@dataclass
class Reach:
    datasets: Sequence[Dataset] = ()
    corpora: Sequence[Corpus] = ()
    texts: dict[str, dict[str, str]] = field(default_factory=dict)
    """By corpus and id, the documents that go. If there are any, the datasets and corpora stay."""
    keepers: Sequence[Dataset] = ()
    """They share a corpus with a dataset that goes."""
    files: Sequence[str] = ()
    """The owners of imported models."""
    uploads: Sequence[Upload] = ()
    """Unfinished ones, which are discarded."""
    expiring: bool = False
    """Only the text of the datasets goes."""
    project: Project | None = None
    """It goes whole."""

    @property
    def removed(self) -> list[str]:
        """The ids of the datasets of which nothing stays."""
        return [] if self.texts or self.expiring else [one.id for one in self.datasets]

    @property
    def owners(self) -> set[str]:
        """The names under whose prefixes its jobs and artifacts lie."""
        return {row.name for row in (*self.datasets, *self.corpora)} | set(self.files)


def find_copies(session: Session, target: str, document_ids: Sequence[str]) -> Copies:
    """The first step, which may take long and needs no lock."""
    if len(document_ids) > MAX_DOCUMENTS:
        raise InputError(
            f"One deletion takes at most {MAX_DOCUMENTS:,} documents, not {len(document_ids):,}."
        )
    if names := {check_text("A document's id", one, MAX_ID) for one in document_ids}:
        within = _named(session, target, lock=False)[0] if target else None
        return copies_of_notes(session, names, within, target or "this project")
    if target.startswith(("models/", "uploads/")):
        return Copies()
    corpus_ids, datasets = _named(session, target, lock=False)
    on_them = session.scalars(select(Dataset).where(Dataset.corpus_id.in_(corpus_ids))).all()
    return copies_of_corpora(session, corpus_ids - {one.corpus_id for one in _keepers(on_them, datasets)})


def find_reach(session: Session, target: str, copies: Copies) -> Reach:
    """It locks the corpora and the datasets, so that nothing is added to them meanwhile."""
    ids = [*copies.uploads, *([find(session, Upload, target).id] if target.startswith("uploads/") else [])]
    if copies.going:
        return reach_of_documents(session, copies.going, ids)
    uploads = _lock_unfinished(session, ids)
    if target.startswith("uploads/"):
        if not uploads:
            raise not_ready(f"{target} is committed. Delete what it became.")
        return Reach(uploads=uploads)
    if target.startswith("models/"):
        owner = find(session, Model, target).job.owner
        if not owner.startswith("files/"):
            raise InputError(f"{target} was trained here, and goes with its notes. Delete {owner}.")
        return Reach(files=[owner])
    corpus_ids, datasets = _named(session, target, lock=True)
    corpora, on_them = lock_corpora(session, corpus_ids)
    keepers = _keepers(on_them, datasets)
    kept = {one.corpus_id for one in keepers}
    return Reach(
        datasets=[one for one in on_them if datasets is None or one in datasets],
        corpora=[one for one in corpora if one.id not in kept],
        keepers=keepers,
        uploads=uploads,
    )


def _lock_unfinished(session: Session, ids: Collection[str]) -> Sequence[Upload]:
    return session.scalars(
        select(Upload).filter_by(result=None).where(Upload.id.in_(ids)).with_for_update()
    ).all()


def _keepers(on_the_corpora: Iterable[Dataset], going: Collection[Dataset] | None) -> list[Dataset]:
    return [one for one in on_the_corpora if going is not None and one not in going and not one.expired]


def jobs_resting_on(session: Session, owners: Collection[str]) -> dict[str, str]:
    """By id, the owner of each job that belongs to `owners` or, however indirectly, uses what does."""
    users, owner_of = defaultdict(list), {}
    for job_id, owner, inputs in session.execute(select(Job.id, Job.owner, Job.inputs)):
        owner_of[job_id] = owner
        users[owner].append(job_id)
        for given in inputs.values():
            users[given.get("job") or _maker(given["path"])].append(job_id)
    found, left = {}, list(owners)
    while left:
        for job_id in users.pop(left.pop(), ()):
            found[job_id] = owner_of[job_id]
            left.append(job_id)
    return found


def _maker(path: str) -> str:
    """The id of the job that made an artifact, or the name of the corpus or dataset whose records it is."""
    collection, owner_id, part, *rest = path.split("/")
    return rest[0] if part == "jobs" else f"{collection}/{owner_id}"


def _named(session: Session, target: str, lock: bool) -> tuple[set[str], Collection[Dataset] | None]:
    """The ids of the target's corpora, and which of their datasets it means, unless all."""
    match target.partition("/")[0]:
        case "corpora":
            return {find(session, Corpus, target).id}, None
        case "datasets":
            datasets = {find(session, Dataset, target)}
        case "rules":
            rule = find(session, Rule, target, lock=lock)
            datasets = set(
                session.scalars(select(Dataset).join(Dataset.version).where(Version.rule_id == rule.id))
            )
        case _:
            raise InputError(
                f"Name a dataset, a rule, a corpus, a project, an upload or imported word vectors, not {target[:100]!r}."
            )
    return {one.corpus_id for one in datasets}, datasets


def reach_of_documents(
    session: Session, ids: Mapping[str, Collection[str]], upload_ids: Collection[str] = ()
) -> Reach:
    """`ids` are by corpus or upload. A note that borrows its text from one of them is the same note."""
    ids = with_borrowers(session, ids)
    uploads = _lock_unfinished(session, [*ids, *upload_ids])
    corpora, datasets = lock_corpora(session, ids)
    corpora = [one for one in corpora if not one.expired]  # its rows may be waiting for their sweep
    if with_borrowers(session, ids) != ids:
        raise ServiceError(StatusCode.UNAVAILABLE, "A batch with these documents is being stored. Try again.")
    if any(corpus.erasing for corpus in corpora):
        raise ServiceError(
            StatusCode.UNAVAILABLE, "An earlier deletion of documents is under way. Try again."
        )
    return Reach(
        datasets=[one for one in datasets if not one.expired],
        corpora=corpora,
        texts={corpus.id: load_texts(session, corpus.id, ids[corpus.id]) for corpus in corpora},
        uploads=uploads,
    )


def lock_corpora(session: Session, corpus_ids: Iterable[str]) -> tuple[Sequence[Corpus], Sequence[Dataset]]:
    """The corpora, and all their datasets."""
    ids, fresh = list(corpus_ids), {"populate_existing": True}
    corpora = select(Corpus).where(Corpus.id.in_(ids)).order_by(Corpus.id).with_for_update()
    datasets = select(Dataset).where(Dataset.corpus_id.in_(ids)).order_by(Dataset.id).with_for_update()
    return (
        session.scalars(corpora, execution_options=fresh).all(),
        session.scalars(datasets, execution_options=fresh).all(),
    )
