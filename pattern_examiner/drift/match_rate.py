"""Does the rule match as often as it did?"""

import numpy as np

from pattern_examiner.drift.batch import Batch
from pattern_examiner.drift.signal import LEVEL, SHUFFLES, Signal, p_value
from pattern_examiner.drift.units import find_units
from pattern_examiner.features import Indices

LEAST_RATIO = 1.25


def compare_match_rates(audited: Batch, new: Batch, random: np.random.Generator) -> Signal:
    """Matches per document, with a two-sided permutation test on all the documents."""
    before, after = (float(len(side) / side.document_count) for side in (audited, new))
    if bool(audited.matchless_documents) != bool(new.matchless_documents):
        return Signal(before, after, None, False)
    old, fresh = _unit_sizes(audited), _unit_sizes(new)
    # Units of the same size are interchangeable, so a shuffle need only say how many of each size it deals.
    sizes, available = np.unique(np.vstack([old, fresh]), axis=0, return_counts=True)
    matches, documents = (random.multivariate_hypergeometric(available, len(fresh), SHUFFLES) @ sizes).T
    rates = matches / documents
    p = min(1.0, 2 * p_value(after, rates), 2 * p_value(-after, -rates))
    return Signal(before, after, p, p <= LEVEL and max(before, after) >= LEAST_RATIO * min(before, after))


def _unit_sizes(batch: Batch) -> Indices:
    """How many matches and documents each unit holds. Shape (units, 2)."""
    units = find_units(batch, np.arange(len(batch)))
    _, first = np.unique(batch.documents, return_index=True)
    matched = np.column_stack([np.bincount(units), np.bincount(units[first])])
    return np.vstack([matched, np.tile([0, 1], (batch.matchless_documents, 1))])
