"""The half of the default recipe that needs no word vectors, as a job that runs while those are trained."""

from pathlib import Path

from examiner_common.jobs.work import Work
from pattern_examiner.v1.jobs_pb2 import EmbedTask


def fit_lexical(task: EmbedTask, work: Work) -> None:
    # An import, which shares this process, should not wait for these to load.
    import scipy.linalg  # noqa: F401  the limit holds only for a library that is loaded
    from threadpoolctl import threadpool_limits

    from examiner_common.translate import pool_from_proto
    from pattern_examiner.embedding.lexical_fit import LexicalFit

    pool = pool_from_proto(task.pool)
    with threadpool_limits(1):  # more would spin on the core that trains the words
        found = LexicalFit.of(work.spans(pool.indices if pool else None), task.seed, work.progress)

    def fill(folder: Path) -> None:
        found.save(folder)
        work.summary["bytes"] = sum(file.stat().st_size for file in folder.iterdir())

    work.save("lexical", fill)
