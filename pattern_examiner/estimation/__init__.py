"""Estimates of precision. Everything but `Audit` is a pure function of a ledger and labels."""

from pattern_examiner.estimation.audit import Audit
from pattern_examiner.estimation.decisions import Decision, Stratum, decide, estimate_stratified
from pattern_examiner.estimation.groups import GroupEstimate, estimate_groups
from pattern_examiner.estimation.intervals import Estimate, Verdict, bernoulli
from pattern_examiner.estimation.ledger import Draw, Goal, Labels, Round, pending
from pattern_examiner.estimation.model import Earlier, probabilities
from pattern_examiner.estimation.precision import estimate_precision, history
from pattern_examiner.estimation.reviewers import Agreement, agreement
from pattern_examiner.estimation.sampling import draw_round
from pattern_examiner.estimation.shares import estimate_shares
from pattern_examiner.estimation.skill import Skill, cross_validate

__all__ = [
    "Agreement",
    "Audit",
    "Decision",
    "Draw",
    "Earlier",
    "Estimate",
    "Goal",
    "GroupEstimate",
    "Labels",
    "Round",
    "Skill",
    "Stratum",
    "Verdict",
    "agreement",
    "bernoulli",
    "cross_validate",
    "decide",
    "draw_round",
    "estimate_groups",
    "estimate_precision",
    "estimate_shares",
    "estimate_stratified",
    "history",
    "pending",
    "probabilities",
]
