"""A corpus whose every true mention is known, as the reviewer of a simulation."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Self

from examiner_cli.options import RecallOptions
from examiner_cli.output import progress_bar
from pattern_examiner import demo
from pattern_examiner.client import Client
from pattern_examiner.core.matches import Document, Match
from pattern_examiner.gold.known import known_notes, of_one_label
from pattern_examiner.gold.pairing import OtherNotes, Pair, Records, Side, pair_notes
from pattern_examiner.gold.simulation import Trials, misses_in, reading_cost, simulate_recall
from pattern_examiner.v1.recalls_pb2 import Recall
from pattern_examiner.v1.rules_pb2 import Dataset


class Known:
    def __init__(self, pairs: Sequence[Pair]) -> None:
        self.notes = {note.document.id: note for note in known_notes(pairs)}
        self.matches = list({match.id: match for pair in pairs for match in pair.found.spans}.values())

    @classmethod
    def of_demo(cls) -> Self:
        found = Side([*demo.demo_corpus(), *demo.demo_matches()])
        return cls(pair_notes(found, Side(demo.demo_mentions()), "empty"))

    @classmethod
    def of_gold(
        cls,
        records: Records,
        gold: Side,
        label: str | None,
        gold_label: str | None,
        other_notes: OtherNotes | None,
    ) -> Self:
        return cls(of_one_label(pair_notes(Side(records), gold, other_notes), label, gold_label))

    def records(self, field: str) -> Iterator[Document | Match]:
        """With each match's answer in `field`."""
        yield from (note.document for note in self.notes.values())
        for match in self.matches:
            ok = self.notes[match.document_id].ok[match.id]
            yield replace(match, metadata={**match.metadata, field: "true" if ok else "false"})

    def read(self, client: Client, dataset: Dataset, words: int, seed: int) -> Recall:
        """Open a recall audit, and read so many words of its passages."""
        name, spent = RecallOptions(whole=True).recall_of(client, dataset, seed).name, 0
        with progress_bar("Reading") as progress:
            while spent < words and (passages := client.draw_passages(name)):
                for one in passages:
                    client.mark(
                        one.name, misses_in(self.notes[one.document_id], one.span.start, one.span.end)
                    )
                    spent += reading_cost(one.context.match)
                progress(min(spent / words, 1), "")
        return client.recall(name)

    def trials(self, labels: int, words: int, runs: int, seed: int) -> Trials:
        with progress_bar("Repeating") as progress:
            return simulate_recall(
                list(self.notes.values()), self.matches, labels, words, runs, seed, progress
            )
