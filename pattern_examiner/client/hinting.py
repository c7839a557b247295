"""The client's methods for hints."""

from collections.abc import Iterable

from pattern_examiner.client.connection import Connection
from pattern_examiner.core.errors import InputError
from pattern_examiner.core.progress import Progress, silent
from pattern_examiner.v1 import hints_pb2 as pb


class Hinting(Connection):
    def add_hints(self, datasets: str | Iterable[str], *fields: str) -> None:
        """Have some metadata fields steer the draws of a dataset, or of each of several that has the field.

        A field holds numbers on any scale, answers such as yes and no, or blanks. Reviewers no longer see it.
        """
        names = [datasets] if isinstance(datasets, str) else datasets
        self.hints.AddHints(pb.AddHintsRequest(datasets=names, fields=fields))

    def judge(
        self, dataset: str, *, passages: bool = False, limit: int | None = None, progress: Progress = silent
    ) -> pb.Hint:
        """Have the installation's language model judge a dataset's matches or `passages`, and wait for its hint.

        This sends it excerpts of the notes. With a `limit` on calls, a model learns the rest from those.
        """
        name = self.wait(self.start_judging(dataset, passages=passages, limit=limit), progress).result
        hints = self.list_hints(dataset)
        # Someone may have started a later run meanwhile, which is then listed in its place.
        alike = [one for one in hints if one.passages == passages and one.HasField("judged_count")]
        return next((one for one in alike if one.name == name), alike[-1])

    def start_judging(self, dataset: str, *, passages: bool = False, limit: int | None = None) -> str:
        """Begin what `judge` does, and return the operation's name. Labelling can go on meanwhile."""
        if limit is not None and not 0 < limit < 2**31:
            raise InputError(f"The limit on calls must be at least 1, and below 2**31; got {limit}.")
        return self.hints.JudgeDataset(
            pb.JudgeDatasetRequest(parent=dataset, passages=passages, limit=limit or 0)
        ).name

    def list_hints(self, name: str) -> list[pb.Hint]:
        """The hints of a dataset, an audit or a study, with how good each has proved."""
        return list(self.every(self.hints.ListHints, pb.ListHintsRequest(parent=name)))
