"""One small audit of each kind, and a reviewer who knows the truth."""

import re
from dataclasses import replace

import numpy as np

import pattern_examiner as pe
from pattern_examiner.comparison import Comparison
from pattern_examiner.demo import OTHER_RULES, demo_matches, demo_mentions, demo_patients
from pattern_examiner.embedding import WordVectors
from pattern_examiner.estimation import PriorLabels

NOTES, MATCHES, MENTIONS = demo_patients(120), demo_matches(120), demo_mentions(120)
PAIN = OTHER_RULES[1].matches(NOTES)
TRUTH = [match.metadata["ok"] == "true" for match in MATCHES]
_RANDOM = np.random.default_rng(0)
FEATURES = pe.Features.from_vectors(_RANDOM.normal(size=(len(MATCHES), 4)) + 2 * np.c_[TRUTH])
SCORES = _RANDOM.random(len(MATCHES)) + TRUTH
_KEYS = sorted({word for note in NOTES for word in re.findall("[a-z]+", note.text.lower())})
WORDS = WordVectors(words=_KEYS, vectors=_RANDOM.normal(size=(len(_KEYS), 4)).astype(np.float32))


def audit():
    earlier = PriorLabels(FEATURES, dict(enumerate(TRUTH[:40])))
    return pe.Audit(FEATURES, 3, width=0.01, earlier=earlier, hints={"score": SCORES, "noise": SCORES[::-1]})


def recall():
    return pe.RecallAudit(NOTES, MATCHES, answer(pe.Audit(FEATURES), 15), 4, bar=0.7, words=WORDS)


def study(**options):
    return pe.Study(
        NOTES,
        {"pressure": MATCHES, "pain": PAIN},
        ("precision", "recall", "patient_ppv"),
        5,
        attributes={"pain": ["negated"]},
        words=WORDS,
        **options
        or {"minutes": 40, "goals": {"pain": pe.RuleGoal(bar=0.6)}, "features": {"pressure": FEATURES}},
    )


def comparison():
    old, new = np.arange(0, 150), np.arange(60, len(MATCHES))
    sides = ([replace(MATCHES[n], id=f"m{n}") for n in side] for side in (old, new))
    return Comparison(*sides, dict(enumerate(TRUTH[:5])), FEATURES.take(old), FEATURES.take(new), 6)


def misses(passage, matches):
    return [
        (one.start, one.end)
        for one in MENTIONS
        if one.document_id == passage.document_id and passage.start <= one.start < passage.end
        if not any(start < one.end and one.start < end for start, end in matches)
    ]


def answer(any_kind, count):
    """Gives the next `count` answers, and returns what it was given."""
    for number in range(count):
        drawn = any_kind.draw()[0]
        if isinstance(any_kind, pe.Audit):
            any_kind.label(drawn, None if drawn % 17 == 0 else TRUTH[drawn])
        elif isinstance(any_kind, Comparison):
            any_kind.label(drawn, any_kind.matches[drawn].metadata["ok"] == "true")
        elif isinstance(any_kind, pe.RecallAudit):
            any_kind.mark(drawn, misses(drawn, drawn.matches))
        elif drawn.passage:
            marks = {
                name: misses(drawn.passage, drawn.passage.matches) * (name != "pain") for name in drawn.rules
            }
            any_kind.mark(drawn, marks, seconds=2 + number % 3)
        else:
            ok = any_kind.rules[drawn.rules[0]][drawn.match].metadata["ok"] == "true"
            any_kind.label(drawn, ok, dict.fromkeys(drawn.attributes, "yes") if ok else {}, seconds=4.5)
    return any_kind


def outcome(any_kind):
    """Every figure to its last digit, and the next draws."""
    more = ()
    if isinstance(any_kind, pe.Study):
        rounds = [(rule.matches, rule.passages) for rule in map(any_kind.rule, any_kind.rules)]
        more = any_kind.minutes(), any_kind.prices, any_kind.estimate_attributes(), rounds
    elif isinstance(any_kind, Comparison):
        more = any_kind.parts, any_kind.new_labels
    else:
        more = any_kind.ledger
    return repr((any_kind.estimate(), more, any_kind.draw()))
