"""Grids of recipes and clusterings, their scores on labelled matches, and tables and plots of those."""

from pattern_examiner.experiments.grid import MAX_CELLS, Cell, Grid, parse_grid, read_grid
from pattern_examiner.experiments.inputs import GridInput
from pattern_examiner.experiments.plots import plot_accuracy, plot_sizes, plot_violins
from pattern_examiner.experiments.results import Result, read_results, varied_parameters, write_results
from pattern_examiner.experiments.scoring import ConfusionRow, Score, score_clustering
from pattern_examiner.experiments.settings import configure, flatten, parse_settings

__all__ = [
    "MAX_CELLS",
    "Cell",
    "ConfusionRow",
    "Grid",
    "GridInput",
    "Result",
    "Score",
    "configure",
    "flatten",
    "parse_grid",
    "parse_settings",
    "plot_accuracy",
    "plot_sizes",
    "plot_violins",
    "read_grid",
    "read_results",
    "score_clustering",
    "varied_parameters",
    "write_results",
]
