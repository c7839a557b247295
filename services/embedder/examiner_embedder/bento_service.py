"""The service of a Bento. `build_bento` copies this file into it, and names the model."""

from pathlib import Path

import bentoml
from pydantic import BaseModel

from examiner_embedder.models import FILES
from examiner_embedder.serving import ServedModel
from pattern_examiner.errors import InputError


class Context(BaseModel):
    left: str = ""
    match: str
    right: str = ""


@bentoml.service(name="pattern-examiner", envs=[{"name": "BENTOML_DO_NOT_TRACK", "value": "true"}])
class Embedder:
    model = bentoml.models.BentoModel(bentoml.use_arguments().model)

    def __init__(self) -> None:
        self._served = ServedModel(Path(self.model.path_of(FILES)))

    @bentoml.api  # type: ignore[untyped-decorator]
    def embed(self, contexts: list[Context]) -> list[list[float]]:
        try:
            return self._served.embed([(one.left, one.match, one.right) for one in contexts]).tolist()
        except InputError as error:
            raise bentoml.exceptions.InvalidArgument(str(error)) from None
