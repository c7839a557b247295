"""Several rules over one corpus, under one budget. Everything but `Study` is a function without state.

There are two kinds of sample: each rule's matches, and the passages, which all the rules share.

Once: `check_study`, `lay_out`, `notes_of` and `forecast`. In workers: `train_words`, `index_words`, `learn_rule` and
`expect_misses`. For each round: `gather` and `estimate_rule` for every rule, `choose`, and then `draw_matches` or
`draw_passages`. After each answer: `needs`. A report stores each rule's `Evidence`, and runs `estimate_rule` again.
"""

from pattern_examiner.study.allocation import Choice, choose
from pattern_examiner.study.attributes import (
    AttributeEstimate,
    cell_of,
    estimate_attribute,
    is_yes_or_no,
)
from pattern_examiner.study.draws import PASSAGES, StudyRound, draw_matches, draw_passages, rounds_at_a_time
from pattern_examiner.study.figures import Flow, RuleEstimate, estimate_rule, fix_first
from pattern_examiner.study.forecast import Forecast, forecast
from pattern_examiner.study.groups import estimate_subgroups, group_notes
from pattern_examiner.study.layout import Layout, Rule, check_study, lay_out, notes_of
from pattern_examiner.study.models import (
    WordIndex,
    WordRates,
    expect_misses,
    index_words,
    learn_rule,
    train_words,
)
from pattern_examiner.study.plan import FIGURES, Plan, Prices, RuleGoal
from pattern_examiner.study.records import Need
from pattern_examiner.study.study import Item, Study
from pattern_examiner.study.totals import Evidence, gather, needs
from pattern_examiner.study.verdicts import promise

__all__ = [
    "FIGURES",
    "PASSAGES",
    "AttributeEstimate",
    "Choice",
    "Evidence",
    "Flow",
    "Forecast",
    "Item",
    "Layout",
    "Need",
    "Plan",
    "Prices",
    "Rule",
    "RuleEstimate",
    "RuleGoal",
    "Study",
    "StudyRound",
    "WordIndex",
    "WordRates",
    "cell_of",
    "check_study",
    "choose",
    "draw_matches",
    "draw_passages",
    "estimate_attribute",
    "estimate_rule",
    "estimate_subgroups",
    "expect_misses",
    "fix_first",
    "forecast",
    "gather",
    "group_notes",
    "index_words",
    "is_yes_or_no",
    "lay_out",
    "learn_rule",
    "needs",
    "notes_of",
    "promise",
    "rounds_at_a_time",
    "train_words",
]
