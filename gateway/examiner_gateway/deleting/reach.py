"""What a deletion reaches."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from grpc import StatusCode
from sqlalchemy import select
from sqlalchemy.orm import Session

from examiner_gateway.matches import load_texts
from examiner_gateway.resources import check_text, find
from examiner_gateway.storage.tables import Corpus, Dataset, Job, Model, Rule, Version
from pattern_examiner.client.channel import ServiceError
from pattern_examiner.errors import InputError
from pattern_examiner.formats.limits import MAX_ID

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

    @property
    def owners(self) -> set[str]:
        """The names under whose prefixes its jobs and artifacts lie."""
        return {row.name for row in (*self.datasets, *self.corpora)} | set(self.files)


def find_reach(session: Session, target: str, document_ids: Sequence[str]) -> Reach:
    """It locks the corpora and the datasets, so that nothing is added to them meanwhile."""
    if document_ids:
        return _of_documents(session, target, document_ids)
    if target.startswith("models/"):
        owner = find(session, Model, target).job.owner
        if not owner.startswith("files/"):
            raise InputError(f"{target} was trained here, and goes with its notes. Delete {owner}.")
        return Reach(files=[owner])
    corpus_ids, datasets = _named(session, target)
    corpora, on_them = _lock(session, corpus_ids)
    keepers = [] if datasets is None else [one for one in on_them if one not in datasets]
    kept = {one.corpus_id for one in keepers}
    return Reach(
        datasets=[one for one in on_them if one not in keepers],
        corpora=[one for one in corpora if one.id not in kept],
        keepers=keepers,
    )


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


def _named(session: Session, target: str) -> tuple[set[str], Collection[Dataset] | None]:
    """The ids of the target's corpora, and which of their datasets it means, unless all."""
    match target.partition("/")[0]:
        case "corpora":
            return {find(session, Corpus, target).id}, None
        case "datasets":
            datasets = {find(session, Dataset, target)}
        case "rules":
            rule = find(session, Rule, target, lock=True)
            datasets = set(
                session.scalars(select(Dataset).join(Dataset.version).where(Version.rule_id == rule.id))
            )
        case _:
            raise InputError(
                f"Name a dataset, a rule, a corpus or imported word vectors, not {target[:100]!r}."
            )
    return {one.corpus_id for one in datasets}, datasets


def _of_documents(session: Session, target: str, ids: Sequence[str]) -> Reach:
    if len(ids) > MAX_DOCUMENTS:
        raise InputError(f"One deletion takes at most {MAX_DOCUMENTS:,} documents, not {len(ids):,}.")
    wanted = {check_text("A document's id", one, MAX_ID) for one in ids}
    everywhere = {
        corpus_id: load_texts(session, corpus_id, wanted)
        for corpus_id in session.scalars(select(Corpus.id)).all()
    }
    named = _named(session, target)[0] if target else everywhere
    meant = {document for corpus_id in named for document in everywhere[corpus_id].items()}
    if missing := sorted(wanted - {document_id for document_id, _ in meant}):
        raise ServiceError(
            StatusCode.NOT_FOUND,
            f"{len(missing):,} of the documents are not in {target or 'this project'}, so none was deleted: "
            f"{', '.join(repr(one[:50]) for one in missing[:5])}.",
        )
    texts = {
        corpus_id: dict(found) for corpus_id, own in everywhere.items() if (found := own.items() & meant)
    }
    corpora, datasets = _lock(session, texts)
    if any(corpus.erasing for corpus in corpora):
        raise ServiceError(
            StatusCode.UNAVAILABLE, "An earlier deletion of documents is under way. Try again."
        )
    return Reach(datasets=datasets, corpora=corpora, texts=texts)


def _lock(session: Session, corpus_ids: Iterable[str]) -> tuple[Sequence[Corpus], Sequence[Dataset]]:
    """The corpora, and all their datasets."""
    ids, fresh = list(corpus_ids), {"populate_existing": True}
    corpora = select(Corpus).where(Corpus.id.in_(ids)).order_by(Corpus.id).with_for_update()
    datasets = select(Dataset).where(Dataset.corpus_id.in_(ids)).order_by(Dataset.id).with_for_update()
    return (
        session.scalars(corpora, execution_options=fresh).all(),
        session.scalars(datasets, execution_options=fresh).all(),
    )
