"""The nightly check: how far a new batch of a rule's matches has moved from those that were audited."""

from pattern_examiner.drift.batch import Batch
from pattern_examiner.drift.check import Drift, check_batch
from pattern_examiner.drift.signal import Signal

__all__ = ["Batch", "Drift", "Signal", "check_batch"]
