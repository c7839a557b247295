"""The embedder's jobs."""

import tempfile
from pathlib import Path

from examiner_common.jobs.work import Work
from examiner_common.records import DistinctTexts, write_files
from examiner_common.translate import method_from_proto
from examiner_embedder.models import ModelStore
from pattern_examiner.client.messages import from_struct
from pattern_examiner.embedding import RECIPES, WordTraining, WordVectors, load_encoder, read_word_vectors
from pattern_examiner.errors import InputError
from pattern_examiner.v1.jobs_pb2 import EmbedTask, ImportWordsTask, TrainWordsTask


def train_words(task: TrainWordsTask, work: Work) -> None:
    training = WordTraining.model_validate(from_struct(task.training))
    texts = DistinctTexts(work.store, work.lease.inputs["documents"])
    _keep(training.train(texts, task.seed, work.progress), work)


def import_words(task: ImportWordsTask, work: Work) -> None:
    with tempfile.TemporaryDirectory(dir=work.settings.folder("scratch")) as scratch:
        [file] = write_files(work.store, work.lease.inputs["file"].path, Path(scratch))
        try:
            words = read_word_vectors(file)
        except InputError as error:
            raise InputError(str(error).replace(str(file), file.name)) from None
    _keep(words, work)


def embed(task: EmbedTask, work: Work) -> None:
    spans, models = work.spans(), ModelStore(work.settings, work.store)
    if work.has("encoder"):
        features = load_encoder(models.open(work.lease.inputs["encoder"])).transform(spans, work.progress)
    else:
        words = WordVectors.load(models.open(work.lease.inputs["words"])) if work.has("words") else None
        encoder, features = method_from_proto(RECIPES, task.recipe).fit(
            spans, words, task.seed, work.progress
        )
        work.save("encoder", encoder.save)
        work.summary["measures"] = encoder.measures
    work.save("features", features.save)


def _keep(words: WordVectors, work: Work) -> None:
    ModelStore(work.settings, work.store).open(work.save("words", words.save))
    work.summary["measures"] = {"words": len(words.words), "dimensions": words.vectors.shape[1]}


TASKS = {"train_words": train_words, "import_words": import_words, "embed": embed}
