"""The embedder's jobs."""

from collections.abc import Iterable
from dataclasses import asdict
from functools import partial

from examiner_common.embedded import Embedded, save_features
from examiner_common.findings import save_findings
from examiner_common.jobs.work import Work
from examiner_common.passages import save_cuts, save_guesses
from examiner_common.records import DistinctTexts, is_blank, read_documents, read_match_records, write_files
from examiner_common.scratch import scratch_folder
from examiner_common.translate import labels_from_proto, method_from_proto, pool_from_proto
from examiner_embedder.freeze_task import freeze
from examiner_embedder.judge_task import judge
from examiner_embedder.shard_tasks import divide, join, shard
from examiner_embedder.study_tasks import guess_study, lay_out, learn_study
from pattern_examiner import recall
from pattern_examiner.core.errors import InputError
from pattern_examiner.core.features import Dense
from pattern_examiner.core.matches import Document, Match
from pattern_examiner.embedding import RECIPES, WordTraining, WordVectors, load_encoder, read_word_vectors
from pattern_examiner.embedding.lexical_fit import LexicalFit
from pattern_examiner.embedding.recipes.default import Default
from pattern_examiner.embedding.recipes.recipe import NO_CONTEXTS
from pattern_examiner.embedding.word_training import sample_texts
from pattern_examiner.estimation.predictors.beliefs import beliefs
from pattern_examiner.misses import find_misses
from pattern_examiner.recall import Marks, Preparation, prepare
from pattern_examiner.transport.messages import from_struct
from pattern_examiner.v1.estimator_pb2 import Training
from pattern_examiner.v1.jobs_pb2 import (
    EmbedTask,
    GuessMissesTask,
    ImportWordsTask,
    MissesTask,
    PrepareRecallTask,
    TrainWordsTask,
)


def train_words(task: TrainWordsTask, work: Work) -> None:
    training = WordTraining.model_validate(from_struct(task.training))
    texts: Iterable[str] = DistinctTexts(work.store, documents := work.lease.inputs["documents"])
    if task.most_characters:
        texts = sample_texts(
            (one.text for one in read_documents(work.store, documents)), task.most_characters, task.seed
        )
    _keep(training.train(texts, task.seed, work.progress), work)


def import_words(task: ImportWordsTask, work: Work) -> None:
    if not work.store.exists(work.lease.inputs["file"].path):
        raise InputError("The file was discarded when it could not be read. Upload it again.")
    with scratch_folder(work.settings) as scratch:
        [file] = write_files(work.store, work.lease.inputs["file"].path, scratch)
        try:
            words = read_word_vectors(file)
        except InputError as error:
            raise InputError(str(error).replace(str(file), file.name)) from None
    _keep(words, work)


def embed(task: EmbedTask, work: Work) -> None:
    pool = pool_from_proto(task.pool)
    indices = pool.indices if pool else None
    if work.has("encoder"):
        features = load_encoder(work.open("encoder")).transform(work.spans(indices), work.progress)
    else:
        words = WordVectors.load(work.open("words")) if work.has("words") else None
        recipe = method_from_proto(RECIPES, task.recipe)
        if work.has("lexical"):
            assert isinstance(recipe, Default)
            assert words is not None
            encoder, features = recipe.complete(LexicalFit.load(work.open("lexical")), words, work.progress)
        else:
            encoder, features = recipe.fit(work.spans(indices), words, task.seed, work.progress)
        if not features.usable.any():
            raise InputError(NO_CONTEXTS)
        work.save("encoder", encoder.save)
        work.summary["measures"] = encoder.measures
    work.save("features", partial(save_features, features, pool))


def misses(task: MissesTask, work: Work) -> None:
    found = find_misses(*_examples(task.training, work), progress=work.progress)
    terms = [{"term": one.term, "count": one.count, "like": one.like} for one in found.terms]
    save_findings(work, misses=[asdict(miss) for miss in found.spans], terms=terms, searched=found.searched)


def prepare_recall(task: PrepareRecallTask, work: Work) -> None:
    documents, matches, ok, words = _examples(task.training, work)
    # The gateway has asked whether the corpus is whole.
    prepared = prepare(documents, matches, ok, words, whole=True, progress=work.progress)
    passages, ids = prepared.passages, [one.id for one in documents]
    work.save("preparation", prepared.save)
    work.save("cuts", lambda folder: save_cuts(folder, ids, passages.note, passages.end))
    _keep_guesses(prepared, {}, work)


def guess_misses(task: GuessMissesTask, work: Work) -> None:
    marks = {one.passage: [(span.start, span.end) for span in one.spans] for one in task.marks}
    _keep_guesses(Preparation.load(work.open("preparation")), marks, work)


def _examples(
    training: Training, work: Work
) -> tuple[list[Document], list[Match], Dense | None, WordVectors]:
    """A corpus, the matches in it that can be read, how likely each is to be OK, and the corpus's word vectors."""
    store, inputs = work.store, work.lease.inputs
    documents = [Document(one.id, one.text) for one in read_documents(store, inputs["documents"])]
    texts, records = {one.id: one.text for one in documents}, read_match_records(store, inputs["matches"])
    matches = [Match(one.id, one.document_id, texts[one.document_id], one.start, one.end) for one in records]
    readable, ok = [index for index, one in enumerate(matches) if not is_blank(one.document_id)], None
    if work.has("features"):
        embedded = Embedded.load(work.open("features"))
        guesses = embedded.guesses(training)
        guesses = embedded.pool.spread(guesses) if embedded.pool else guesses
        ok = beliefs(len(matches), guesses, labels_from_proto(training.labels))[readable]
    return documents, [matches[index] for index in readable], ok, WordVectors.load(work.open("words"))


def _keep_guesses(prepared: Preparation, marks: Marks, work: Work) -> None:
    expected = recall.guess_misses(prepared, marks)
    work.save("guesses", lambda folder: save_guesses(folder, expected, prepared.passages.cost))


def _keep(words: WordVectors, work: Work) -> None:
    work.save("words", words.save)
    work.summary["measures"] = {"words": len(words.words), "dimensions": words.vectors.shape[1]}


TASKS = {
    "train_words": train_words,
    "import_words": import_words,
    "embed": embed,
    "misses": misses,
    "prepare_recall": prepare_recall,
    "guess_misses": guess_misses,
    "lay_out": lay_out,
    "learn_study": learn_study,
    "guess_study": guess_study,
    "freeze": freeze,
    "judge": judge,
    "divide": divide,
    "shard": shard,
    "join": join,
}
