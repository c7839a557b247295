"""Answers a study's queue from truth.csv, in the place of a reviewer: python answer.py TITLE

This is for the synthetic notes only. The gateway takes the answers for those of the token's holder.
"""

import csv
import sys

from pattern_examiner.client import Client
from pattern_examiner.v1.studies_pb2 import ListStudiesRequest, StudyItem

Truth = dict[tuple[str, str], dict[tuple[int, int], str]]
"""By rule and note, whether the mention at each span is negated."""


def read_truth() -> Truth:
    truth: Truth = {}
    with open("truth.csv", encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            mentions = truth.setdefault((row["rule"], row["document_id"]), {})
            mentions[int(row["start"]), int(row["end"])] = "yes" if row["negated"] == "True" else "no"
    return truth


def label(client: Client, study: str, item: StudyItem, truth: Truth) -> None:
    match = item.match
    start = len(match.context.left)  # these notes are shorter than a context
    mentions = truth.get((item.rules[0], match.document_id), {})
    negated = mentions.get((start, start + len(match.context.match)))
    wrong = {one.field: negated for one in item.attributes if negated and one.value != negated}
    client.label_item(study, item, negated is not None, corrections=wrong)


def mark(client: Client, study: str, item: StudyItem, truth: Truth) -> None:
    missed = {}
    for rule, passage in zip(item.rules, item.passages, strict=True):
        found = {one.start for one in passage.matches}
        missed[rule] = [
            (start, end)
            for start, end in truth.get((rule, passage.document_id), {})
            if passage.span.start <= start < passage.span.end and start not in found
        ]
    client.mark_item(study, item, missed)


def main(title: str) -> None:
    truth = read_truth()
    with Client() as client:
        studies = client.every(client.studies.ListStudies, ListStudiesRequest())
        study = next(one.name for one in studies if one.title == title)
        while items := client.draw_items(study, 20):
            for item in items:
                (label if item.HasField("match") else mark)(client, study, item, truth)


if __name__ == "__main__":
    main(*sys.argv[1:])
