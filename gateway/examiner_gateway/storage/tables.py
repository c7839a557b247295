"""The tables. Times are seconds since 1970. A change here needs a migration."""

import time
from typing import Any, ClassVar

from sqlalchemy import JSON, BigInteger, Double, ForeignKey, Index, MetaData, String, UniqueConstraint
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

from pattern_examiner.reviews import Kind, Said


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map: ClassVar = {
        float: Double,
        dict[str, Any]: JSON,
        dict[str, str]: JSON,
        list[str]: JSON,
    }


class Resource(Base):
    """A row that the API knows by the name `<collection>/<id>`, where the collection is the table."""

    __abstract__ = True

    id: Mapped[str] = mapped_column(primary_key=True, sort_order=-1)
    created: Mapped[float] = mapped_column(default=time.time)

    @property
    def name(self) -> str:
        return f"{self.__tablename__}/{self.id}"


class Token(Resource):
    __tablename__ = "tokens"

    holder: Mapped[str]
    role: Mapped[int]
    secret_hash: Mapped[str] = mapped_column(unique=True)
    expires: Mapped[float]


class Upload(Resource):
    """Until the commit, its documents and matches are stored under its id, which no other row names."""

    __tablename__ = "uploads"

    settings: Mapped[dict[str, Any]]
    """The `Upload` message."""
    touched: Mapped[float] = mapped_column(default=time.time)
    chunk_count: Mapped[int] = mapped_column(default=0)
    last_chunk_hash: Mapped[str] = mapped_column(default="")
    file_bytes: Mapped[int | None] = mapped_column(BigInteger)
    """Set if the chunks are parts of files."""
    reading: Mapped[bool] = mapped_column(default=False)
    """A commit is turning its files into documents and matches."""
    batch_count: Mapped[int] = mapped_column(default=0)
    document_count: Mapped[int] = mapped_column(default=0)
    match_count: Mapped[int] = mapped_column(default=0)
    documents_hash: Mapped[str] = mapped_column(default="")
    matches_hash: Mapped[str] = mapped_column(default="")
    metadata_fields: Mapped[list[str]] = mapped_column(default=list)
    result: Mapped[str | None]


class Corpus(Resource):
    __tablename__ = "corpora"

    title: Mapped[str]
    document_count: Mapped[int]
    fingerprint: Mapped[str] = mapped_column(index=True)


class Document(Base):
    __tablename__ = "documents"

    corpus_id: Mapped[str] = mapped_column(primary_key=True)
    id: Mapped[str] = mapped_column(primary_key=True)
    text: Mapped[bytes]
    """UTF-8. A note may hold NUL, which PostgreSQL's text cannot."""


class Rule(Resource):
    __tablename__ = "rules"

    title: Mapped[str] = mapped_column(unique=True)

    versions: Mapped[list["Version"]] = relationship(back_populates="rule", order_by="desc(Version.number)")


class Version(Resource):
    __tablename__ = "versions"
    __table_args__ = (UniqueConstraint("rule_id", "number"),)

    rule_id: Mapped[str] = mapped_column(ForeignKey("rules.id"))
    number: Mapped[int]
    pattern: Mapped[str]
    tag: Mapped[str]
    guideline: Mapped[str]
    edited: Mapped[bool] = mapped_column(default=False)
    """Its pattern was made here, and so may hold words that a fix took from the notes."""

    rule: Mapped[Rule] = relationship(back_populates="versions", lazy="selectin")
    datasets: Mapped[list["Dataset"]] = relationship(
        back_populates="version", order_by="desc(Dataset.created)"
    )


class Dataset(Resource):
    __tablename__ = "datasets"
    __table_args__ = (UniqueConstraint("version_id", "fingerprint"),)

    version_id: Mapped[str] = mapped_column(ForeignKey("versions.id"))
    corpus_id: Mapped[str] = mapped_column(ForeignKey("corpora.id"), index=True)
    title: Mapped[str]
    match_count: Mapped[int]
    fingerprint: Mapped[str]
    metadata_fields: Mapped[list[str]]

    version: Mapped[Version] = relationship(back_populates="datasets", lazy="selectin")
    corpus: Mapped[Corpus] = relationship(lazy="selectin")


class Match(Base):
    __tablename__ = "matches"
    __table_args__ = (UniqueConstraint("dataset_id", "id"), Index(None, "dataset_id", "document_id"))

    dataset_id: Mapped[str] = mapped_column(primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    id: Mapped[str]
    document_id: Mapped[str]
    start: Mapped[int]
    end: Mapped[int]
    extracted: Mapped[dict[str, str]]
    fields: Mapped[dict[str, str]]
    """Its metadata; SQLAlchemy keeps that name for itself."""


class Job(Resource):
    """Its id is a hash of its owner, task and inputs, so the same work is one row."""

    __tablename__ = "jobs"
    __table_args__ = (Index(None, "state", "bulk", "sequence"),)

    sequence: Mapped[int] = mapped_column(BigInteger)
    bulk: Mapped[bool]
    """Only experiments wait for it, so it yields to other jobs."""
    owner: Mapped[str] = mapped_column(index=True)
    """The name of the resource under whose prefix its artifacts lie."""
    kind: Mapped[str]
    title: Mapped[str]
    task: Mapped[dict[str, Any]]
    inputs: Mapped[dict[str, Any]]
    """By role: an `Artifact`, or {"job": id, "role": the role of that job's artifact}."""
    state: Mapped[int]
    attempt: Mapped[int] = mapped_column(default=0)
    last_attempt: Mapped[int]
    """When this attempt is lost, the job has failed."""
    deadline: Mapped[float] = mapped_column(default=0)
    """When a running job's lease ends, or a queued job is handed over again."""
    progress: Mapped[float] = mapped_column(default=0)
    stage: Mapped[str] = mapped_column(default="")
    curves: Mapped[dict[str, Any]] = mapped_column(default=dict)
    error: Mapped[str] = mapped_column(default="")
    output: Mapped[dict[str, Any]] = mapped_column(default=dict)
    """The `Output` message."""
    evicted: Mapped[bool] = mapped_column(default=False)
    """Its artifacts were removed to save room. It runs again if they are needed."""
    started: Mapped[float | None]
    ended: Mapped[float | None]


class Dependency(Base):
    __tablename__ = "dependencies"

    job_id: Mapped[str] = mapped_column(ForeignKey("jobs.id"), primary_key=True)
    needs_id: Mapped[str] = mapped_column(ForeignKey("jobs.id"), primary_key=True, index=True)


class Operation(Resource):
    __tablename__ = "operations"

    title: Mapped[str]
    result: Mapped[str] = mapped_column(index=True)
    dataset_id: Mapped[str | None] = mapped_column(ForeignKey("datasets.id"), index=True)
    bulk: Mapped[bool]
    """An experiment: it succeeds if any of its cells does."""
    cancelled: Mapped[float | None]


class OperationJob(Base):
    __tablename__ = "operation_jobs"

    operation_id: Mapped[str] = mapped_column(ForeignKey("operations.id"), primary_key=True)
    job_id: Mapped[str] = mapped_column(ForeignKey("jobs.id"), primary_key=True, index=True)


class Model(Resource):
    __tablename__ = "models"

    job_id: Mapped[str] = mapped_column(ForeignKey("jobs.id"))
    role: Mapped[str]
    """Which of the job's artifacts it is: "words", "encoder" or "filter"."""
    title: Mapped[str]
    corpus_id: Mapped[str | None] = mapped_column(ForeignKey("corpora.id"))
    recipe: Mapped[dict[str, Any]]
    """An encoder's recipe."""

    job: Mapped[Job] = relationship()


class Embedding(Resource):
    __tablename__ = "embeddings"

    dataset_id: Mapped[str] = mapped_column(ForeignKey("datasets.id"), index=True)
    job_id: Mapped[str] = mapped_column(ForeignKey("jobs.id"))
    encoder_id: Mapped[str] = mapped_column(ForeignKey("models.id"))
    spec: Mapped[dict[str, Any]]
    """The `EmbeddingSpec` message."""
    title: Mapped[str]
    adopted: Mapped[float | None]
    """The dataset's embedding is the one that was adopted last."""

    job: Mapped[Job] = relationship()
    encoder: Mapped[Model] = relationship()


class Clustering(Resource):
    __tablename__ = "clusterings"

    dataset_id: Mapped[str] = mapped_column(ForeignKey("datasets.id"), index=True)
    embedding_id: Mapped[str] = mapped_column(ForeignKey("embeddings.id"))
    job_id: Mapped[str] = mapped_column(ForeignKey("jobs.id"))
    parent_id: Mapped[str | None] = mapped_column(ForeignKey("clusterings.id"))
    parent_cluster: Mapped[int | None]
    title: Mapped[str]
    threshold: Mapped[float]

    dataset: Mapped[Dataset] = relationship()
    embedding: Mapped[Embedding] = relationship()
    job: Mapped[Job] = relationship()


class Sample(Base):
    """A cluster's random sample is the start of a fixed shuffle of its matches, so its size says it all."""

    __tablename__ = "samples"

    clustering_id: Mapped[str] = mapped_column(ForeignKey("clusterings.id"), primary_key=True)
    cluster: Mapped[int] = mapped_column(primary_key=True)
    size: Mapped[int]


class Audit(Resource):
    __tablename__ = "audits"

    dataset_id: Mapped[str] = mapped_column(ForeignKey("datasets.id"), index=True)
    seed: Mapped[int] = mapped_column(BigInteger)
    bar: Mapped[float | None]
    width: Mapped[float | None]
    second_look_share: Mapped[float]

    dataset: Mapped[Dataset] = relationship()


class Round(Base):
    __tablename__ = "rounds"

    audit_id: Mapped[str] = mapped_column(ForeignKey("audits.id"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    message: Mapped[bytes]
    """The `Round` message."""


class Label(Base):
    """Rows are only ever added. They are under the guideline of their dataset's version."""

    __tablename__ = "labels"
    __table_args__ = (Index(None, "dataset_id", "position"),)

    sequence: Mapped[int] = mapped_column(primary_key=True)
    id: Mapped[str] = mapped_column(unique=True)
    dataset_id: Mapped[str] = mapped_column(ForeignKey("datasets.id"))
    position: Mapped[int]
    reviewer: Mapped[str]
    said: Mapped[Said] = mapped_column(String)
    kind: Mapped[Kind] = mapped_column(String)
    reason: Mapped[str]
    comment: Mapped[str]
    from_file: Mapped[bool] = mapped_column(default=False)
    created: Mapped[float] = mapped_column(default=time.time)


class Hold(Base):
    """A drawn match that a reviewer has in hand."""

    __tablename__ = "holds"

    dataset_id: Mapped[str] = mapped_column(ForeignKey("datasets.id"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    reviewer: Mapped[str]
    sheet: Mapped[bool]
    """It is out in a spreadsheet, and not on the reviewer's page."""
    until: Mapped[float]


class Check(Resource):
    __tablename__ = "checks"

    job_id: Mapped[str] = mapped_column(ForeignKey("jobs.id"))
    dataset_id: Mapped[str] = mapped_column(ForeignKey("datasets.id"), index=True)
    audited_id: Mapped[str] = mapped_column(ForeignKey("datasets.id"))
    audited_embedding_id: Mapped[str] = mapped_column(ForeignKey("embeddings.id"))
    clustering_id: Mapped[str] = mapped_column(ForeignKey("clusterings.id"))

    job: Mapped[Job] = relationship()
    dataset: Mapped[Dataset] = relationship(foreign_keys=dataset_id)
    audited: Mapped[Dataset] = relationship(foreign_keys=audited_id)
    audited_embedding: Mapped[Embedding] = relationship()
    clustering: Mapped[Clustering] = relationship()


class Comparison(Resource):
    __tablename__ = "comparisons"

    old_id: Mapped[str] = mapped_column(ForeignKey("datasets.id"), index=True)
    new_id: Mapped[str] = mapped_column(ForeignKey("datasets.id"), index=True)
    seed: Mapped[int] = mapped_column(BigInteger)

    old: Mapped[Dataset] = relationship(foreign_keys=old_id)
    new: Mapped[Dataset] = relationship(foreign_keys=new_id)


class ComparisonRound(Base):
    __tablename__ = "comparison_rounds"

    comparison_id: Mapped[str] = mapped_column(ForeignKey("comparisons.id"), primary_key=True)
    part: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    message: Mapped[bytes]
    """The `Round` message, over the part's own indices."""


class MissLabel(Base):
    """An answer for a span that the dataset's rule did not find. Rows are only ever added; the latest counts."""

    __tablename__ = "miss_labels"

    sequence: Mapped[int] = mapped_column(primary_key=True)
    dataset_id: Mapped[str] = mapped_column(ForeignKey("datasets.id"), index=True)
    document_id: Mapped[str]
    start: Mapped[int]
    end: Mapped[int]
    reviewer: Mapped[str]
    said: Mapped[Said] = mapped_column(String)
    created: Mapped[float] = mapped_column(default=time.time)


class Filter(Resource):
    """Its model has the same id."""

    __tablename__ = "filters"

    dataset_id: Mapped[str] = mapped_column(ForeignKey("datasets.id"), index=True)
    job_id: Mapped[str] = mapped_column(ForeignKey("jobs.id"))
    number: Mapped[int]
    title: Mapped[str]

    dataset: Mapped[Dataset] = relationship()
    job: Mapped[Job] = relationship()


class Cell(Base):
    __tablename__ = "cells"

    experiment_id: Mapped[str] = mapped_column(ForeignKey("experiments.id"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    dataset_id: Mapped[str] = mapped_column(ForeignKey("datasets.id"))
    recipe: Mapped[dict[str, Any]]
    method: Mapped[dict[str, Any]]
    embed_job_id: Mapped[str | None] = mapped_column(ForeignKey("jobs.id"))
    score_job_id: Mapped[str | None] = mapped_column(ForeignKey("jobs.id"))
    refusal: Mapped[str] = mapped_column(default="")
    """Why it has no jobs."""


class Experiment(Resource):
    """Its operation has the same id."""

    __tablename__ = "experiments"

    title: Mapped[str]
    request: Mapped[dict[str, Any]]
    """The `Experiment` message: its grid and inputs."""
    varied_parameters: Mapped[list[str]]
