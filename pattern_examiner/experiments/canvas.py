"""Drawing a figure in the product's style, as SVG text."""

import io
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Blue and orange stay apart for colour-blind readers.
BLUE, ORANGE, INK = "#2b6cb0", "#d9730d", "#2d3748"

_STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": "#a0aec0",
    "axes.grid": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "figure.labelsize": 10,
    "font.sans-serif": ["DejaVu Sans"],
    "font.size": 9,
    "grid.color": "#edf2f7",
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "pattern-examiner",  # equal results give equal files
    "text.parse_math": False,  # a dataset's name may hold dollar signs
}
_LOCK = threading.Lock()


def render(draw: Callable[["Figure"], None], width: float, height: float) -> str:
    """The SVG document of what `draw` puts on a figure. Sizes are in inches."""
    import matplotlib
    from matplotlib.figure import Figure

    # matplotlib's settings and font cache belong to the whole process.
    with _LOCK, matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(width, height), layout="constrained")
        draw(figure)
        svg = io.StringIO()
        figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return svg.getvalue()[svg.getvalue().index("<svg") :]
