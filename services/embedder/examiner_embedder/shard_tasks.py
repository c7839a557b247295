"""The embedder's jobs that take what was fitted on a large dataset's pool to all its matches."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np

from examiner_common.embedded import Embedded
from examiner_common.exports import PART_FILE, Annotations
from examiner_common.jobs.work import Work
from examiner_common.records import BareSpan
from examiner_common.shards import Shards, block_size, load_values, save_values
from pattern_examiner.clustering.stand_ins import StandIns
from pattern_examiner.core.word_index import Entries, block_entries
from pattern_examiner.embedding import load_encoder
from pattern_examiner.embedding.axes import row_blocks
from pattern_examiner.export import write_export
from pattern_examiner.filtering import load_filter
from pattern_examiner.v1.jobs_pb2 import DivideTask, JoinTask, ShardTask

_MATCHES_AT_ONCE = 50_000


def divide(task: DivideTask, work: Work) -> None:
    inputs = work.lease.inputs
    shards = Shards.divide(work.store, inputs["documents"], inputs["matches"], task.size, work.progress)
    work.save("shards", shards.save)


def shard(task: ShardTask, work: Work) -> None:
    shards = Shards.load(work.open("shards"))
    if task.export_format:
        work.save("rows", partial(_export, task, work, shards))
        return
    spans = shards.shards[task.number].spans(work.store)
    if work.has("filter"):
        work.save(
            "values", partial(save_values, load_filter(work.open("filter")).score(spans, work.progress))
        )
        return
    encoder, features = load_encoder(work.open("encoder")), Embedded.load(work.open("features")).features
    stand_ins = StandIns.of(features)
    places = np.empty(len(spans), np.int32)
    for some in row_blocks(len(spans), _MATCHES_AT_ONCE):
        work.progress(some.start / len(spans), "Describing the matches")
        places[some] = stand_ins(encoder.transform(spans[some]))
    work.save("values", partial(save_values, places))
    work.save(
        "words", partial(save_values, _words(spans, task.number * shards.size, block_size(shards.size)))
    )


def _export(task: ShardTask, work: Work, shards: Shards, folder: Path) -> None:
    own, annotations = shards.shards[task.number], Annotations.load(work.open("annotations"))
    notes = (span.text for span in own.spans(work.store))
    write_export(
        annotations.rows(zip(own.matches(work.store), notes, strict=True), task.number * shards.size),
        folder / PART_FILE,
        task.export_format,
        extracted_fields=shards.extracted_fields,
        metadata_fields=annotations.wording.metadata_fields,
    )


def _words(spans: Sequence[BareSpan], first: int, size: int) -> Entries:
    """Blocks are numbered through the dataset, so one may lie in two shards."""
    blocks = groupby(enumerate(spans, first), key=lambda pair: pair[0] // size)
    return np.concatenate([block_entries({one.text for _, one in own}, block) for block, own in blocks])


def join(task: JoinTask, work: Work) -> None:
    """A match of the pool stands in for itself."""
    places = np.concatenate([load_values(folder) for folder in work.open_all("values")])
    indices = Embedded.load(work.open("features")).indices
    places[indices] = np.arange(len(indices))
    work.save("stand_ins", partial(save_values, places))
    entries = np.concatenate([load_values(folder) for folder in work.open_all("words")])
    entries.sort()
    work.save("words", partial(save_values, entries))
