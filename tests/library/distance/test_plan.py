from dataclasses import replace

import numpy as np
import pytest

from pattern_examiner import Features, InputError
from pattern_examiner.distance import DISTANCES, MatrixPlan

ANGULAR = DISTANCES.create("angular")


def cloud(count):
    return Features.from_vectors(np.random.default_rng(0).normal(size=(count, 4)))


def test_a_plan_survives_json():
    plan = MatrixPlan.covering(1000, DISTANCES.create("word_movers"), rows=500, columns=50, seed=3)
    assert MatrixPlan.model_validate_json(plan.model_dump_json()) == plan


def test_the_seed_counts_only_where_something_is_sampled():
    assert MatrixPlan.covering(10, ANGULAR, 50, 50, seed=1) == MatrixPlan.covering(
        10, ANGULAR, 99, 10, seed=2
    )
    assert MatrixPlan.covering(10, ANGULAR, 50, 5, seed=1) != MatrixPlan.covering(10, ANGULAR, 50, 5, seed=2)


def test_costly_distances_get_more_blocks():
    assert MatrixPlan(distance="angular", rows=3000, columns=3000, seed=0).blocks == 1
    assert MatrixPlan(distance="word_movers", rows=3000, columns=3000, seed=0).blocks == 5


@pytest.mark.parametrize("count", [2, 50])
def test_blocks_stack_to_the_matrix_even_if_some_are_empty(count):
    features, plan = cloud(count), MatrixPlan(distance="euclidean", rows=10**7, columns=20, seed=1)
    blocks = [plan.compute_block(features, block) for block in range(plan.blocks)]
    rows = plan.sample(features).rows
    assert len(blocks) == 4
    assert np.vstack(blocks) == pytest.approx(plan.distance.between(features, rows, rows[:20]), abs=1e-6)
    assert np.array_equal(np.vstack(blocks), plan.compute(features))


def test_a_sample_counts_copies_and_skips_unusable_contexts():
    features = Features.from_vectors([[0, 1]] * 900 + [[1, 0]] * 100 + [[2, 2]] * 500)
    features = replace(features, usable=np.array([True, True, False]))
    sample = MatrixPlan(distance="angular", rows=200, columns=200, seed=0).sample(features)
    counts = dict(zip(sample.rows.tolist(), sample.counts.tolist(), strict=True))
    assert counts.keys() == {0, 1}
    assert counts[0] + counts[1] == 200
    assert 10 <= counts[1] <= 30


def test_a_block_outside_the_plan_is_refused():
    with pytest.raises(InputError, match="blocks 0 to 0"):
        MatrixPlan(distance="angular", rows=5, columns=5, seed=0).compute_block(cloud(5), 1)
