"""The client's methods for hints."""

from collections.abc import Iterable

from pattern_examiner.client.connection import Connection
from pattern_examiner.v1 import hints_pb2 as pb


class Hinting(Connection):
    def add_hints(self, datasets: str | Iterable[str], *fields: str) -> None:
        """Have some metadata fields steer the draws of a dataset, or of each of several that has the field.

        A field holds numbers on any scale, answers such as yes and no, or blanks. Reviewers no longer see it.
        """
        names = [datasets] if isinstance(datasets, str) else datasets
        self.hints.AddHints(pb.AddHintsRequest(datasets=names, fields=fields))

    def list_hints(self, name: str) -> list[pb.Hint]:
        """The hints of a dataset, an audit or a study, with how good each has proved."""
        return list(self.every(self.hints.ListHints, pb.ListHintsRequest(parent=name)))
