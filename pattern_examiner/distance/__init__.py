"""Distances between contexts, and matrices of them that are computed block by block."""

from pattern_examiner.distance.base import Distance
from pattern_examiner.distance.catalogue import DISTANCES
from pattern_examiner.distance.plan import MatrixPlan

__all__ = ["DISTANCES", "Distance", "MatrixPlan"]
