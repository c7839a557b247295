"""How precise is an extraction rule, and where does it fail?"""

from importlib import import_module
from typing import TYPE_CHECKING

from pattern_examiner.core.errors import InputError
from pattern_examiner.core.matches import Document, Match

if TYPE_CHECKING:
    from pattern_examiner.clustering import cluster
    from pattern_examiner.core.errors import InputWarning
    from pattern_examiner.core.features import Features
    from pattern_examiner.display import show
    from pattern_examiner.embedding import embed
    from pattern_examiner.estimation import Audit, bernoulli
    from pattern_examiner.fixes import suggest_fixes
    from pattern_examiner.formats import read_matches
    from pattern_examiner.frames import to_frame
    from pattern_examiner.recall import RecallAudit
    from pattern_examiner.study import RuleGoal, Study

__all__ = [
    "Audit",
    "Document",
    "Features",
    "InputError",
    "InputWarning",
    "Match",
    "RecallAudit",
    "RuleGoal",
    "Study",
    "bernoulli",
    "cluster",
    "embed",
    "read_matches",
    "show",
    "suggest_fixes",
    "to_frame",
]

# Loaded on first use, so that a pipeline which only imports the client does not wait for scikit-learn.
_HOMES = {
    "Audit": "estimation",
    "Features": "core.features",
    "InputWarning": "formats",
    "RecallAudit": "recall",
    "RuleGoal": "study",
    "Study": "study",
    "bernoulli": "estimation",
    "cluster": "clustering",
    "embed": "embedding",
    "read_matches": "formats",
    "show": "display",
    "suggest_fixes": "fixes",
    "to_frame": "frames",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
