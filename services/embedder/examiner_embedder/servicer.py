"""The embedder's RPCs."""

import shutil
from pathlib import Path
from typing import cast

from examiner_common.artifacts import ArtifactStore
from examiner_common.endpoints import Servicers
from examiner_common.forgetting import kept_in_memory
from examiner_common.jobs.queue import QUEUE_SERVICE, QueueServicer
from examiner_common.scratch import scratch_folder
from examiner_common.settings import Settings
from examiner_common.translate import matrix_to_proto, similar_words_to_proto
from examiner_embedder.serving import Context, ServedModel
from pattern_examiner.core.errors import InputError
from pattern_examiner.embedding import VECTOR_FORMATS, write_word_vectors
from pattern_examiner.embedding.pretrained import folder_at_hand
from pattern_examiner.embedding.recipes.contextual import SUGGESTED_MODEL
from pattern_examiner.filtering import load_filter
from pattern_examiner.v1 import embedder_pb2 as pb
from pattern_examiner.v1.common_pb2 import Artifact, FilePart, Matrix, Scores
from pattern_examiner.words import nearest_words
from pattern_examiner.words.similarity import Similarity


class Embedder:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._artifacts = settings, ArtifactStore(settings)
        self._load = kept_in_memory(4)(ServedModel)

    def Encode(self, request: pb.EncodeRequest) -> Matrix:
        return matrix_to_proto(self._served(request.model).embed(_contexts(request)))

    def Judge(self, request: pb.JudgeRequest) -> Scores:
        return Scores(scores=self._served(request.model).score(_contexts(request)).tolist())

    def LookUpWord(self, request: pb.LookUpWordRequest) -> pb.NearestWords:
        model = self._served(request.model).words
        word, count = model.normalise(request.word.strip()), min(request.count or 20, 1000)
        similarity = cast(Similarity, request.similarity or "cosine")  # checked by `nearest_words`
        found = nearest_words(model.words, model.vectors, word, count, similarity)
        return pb.NearestWords(words=similar_words_to_proto(found))

    def ReadModel(self, request: pb.ReadModelRequest) -> FilePart:
        file_format = request.format or "zip"
        if file_format not in ("zip", *VECTOR_FORMATS) or request.offset < 0:
            raise InputError(
                f"format must be zip or one of {', '.join(VECTOR_FORMATS)}, and offset at least 0."
            )
        # In the shared store, since the next part may be asked of another replica.
        threshold = request.threshold if request.HasField("threshold") else None
        path = ".".join(
            str(part) for part in (request.model.path, threshold, file_format) if part is not None
        )
        if not self._artifacts.exists(path):
            self._artifacts.write(path, self._export(request.model, file_format, threshold))
        return self._artifacts.read_part(path, request.offset)

    def FindTransformer(self, request: pb.FindTransformerRequest) -> pb.FindTransformerResponse:
        model = self._settings.contextual_model
        folder = None if model == "none" else folder_at_hand(model or SUGGESTED_MODEL)
        return pb.FindTransformerResponse(folder=str(folder.absolute()) if folder else "")

    def _served(self, model: Artifact) -> ServedModel:
        return self._load(self._artifacts.open(model))

    def _export(self, model: Artifact, file_format: str, threshold: float | None) -> bytes:
        with scratch_folder(self._settings) as scratch:
            file = scratch / "model"
            if file_format in VECTOR_FORMATS:
                write_word_vectors(self._served(model).words, file, file_format)
            else:
                folder = self._artifacts.open(model)
                if threshold is not None:
                    frozen, folder = load_filter(folder), scratch / "filter"
                    frozen.with_threshold(threshold).save(folder)
                file = Path(shutil.make_archive(str(file), "zip", folder))
            return file.read_bytes()


def _contexts(request: pb.EncodeRequest | pb.JudgeRequest) -> list[Context]:
    return [(context.left, context.match, context.right) for context in request.contexts]


def servicers(settings: Settings) -> Servicers:
    return {
        pb.DESCRIPTOR.services_by_name["EmbedderService"]: Embedder(settings),
        QUEUE_SERVICE: QueueServicer(settings, "embedder"),
    }
