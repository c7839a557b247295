"""What the pipeline looks for. A target's category is its rule's title in the study."""

from medspacy.context import ConTextRule
from medspacy.ner import TargetRule

TARGETS = [
    TargetRule("pneumonia", "Pneumonia"),
    TargetRule("PNA", "Pneumonia"),
    TargetRule("pulmonary embolism", "Embolism"),
    TargetRule("PE", "Embolism"),
]

# Beside medspaCy's own.
MODIFIERS = [
    ConTextRule("nothing to suggest", "NEGATED_EXISTENCE", direction="FORWARD"),
]
