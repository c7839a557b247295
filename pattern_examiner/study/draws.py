"""The rounds of a study: of one rule's matches, or of passages for all the rules that want them.

Each total has chances that would suit it alone. A round mixes them, by how much each total adds to the widths.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace

import numpy as np

from pattern_examiner.estimation import CountFrame, Frame, Goal, Guesses, Ledger, Round, draw_rounds
from pattern_examiner.estimation.arrays import Floats, Mask, check_seed
from pattern_examiner.estimation.predictors.model import SUREST
from pattern_examiner.study.layout import Layout, Rule
from pattern_examiner.study.plan import Plan
from pattern_examiner.study.records import RecordRound, Records

MOST_FOR_RECORDS = 0.6
"""The share of a round of matches that may go by their records, so that the precision keeps a floor."""
EVEN = 0.7
"""The share of a round of passages that is spread evenly. The least likely passage sets every total's upper end."""
FOCUS = 0.75
"""The rest goes by this power of the misses that are expected for a passage's cost."""
PASSAGES = ""
"""The name of the sample of passages. A sample of matches has its rule's."""
_PASSAGES_PER_ROUND = 200_000
_MOST_ROUNDS = 3


@dataclass(frozen=True, slots=True)
class StudyRound(Round):
    """A round, with what the figures by note and by patient need to know of it. Both are by level."""

    records: Mapping[str, RecordRound] = field(default_factory=dict)
    """Of a round of matches."""
    rarity: Mapping[str, float] = field(default_factory=dict)
    """Of a round of passages: the mean 1/q in the unflagged records that have no known miss."""


def sample_seed(seed: int, sample: str) -> int:
    """Each sample has a random stream of its own, whatever other rules the study has."""
    check_seed(seed)
    key = list(sample.encode(errors="surrogatepass"))
    return int(np.random.SeedSequence(seed, spawn_key=[len(key), *key]).generate_state(1)[0])


def draw_matches(
    layout: Layout,
    name: str,
    rule: Rule,
    plan: Plan,
    weights: Mapping[str, float],
    seed: int,
    count: int = 1,
    model: Guesses | None = None,
) -> list[StudyRound]:
    """The next rounds of a rule's matches. `weights` are the rule's in `Choice.weights`.

    `model` is the fit that gave `rule.ok`. With it, the earlier draws are rescored.
    """
    ledger, unreadable = rule.matches, layout.unreadable(rule.notes)
    is_open = _open(ledger.size, list(ledger.labels), unreadable)
    if not is_open.any():
        return []
    f = Frame(np.arange(ledger.size)).guesses(ledger) if rule.ok is None else rule.ok
    f, goal = np.clip(f.astype(float), SUREST, 1 - SUREST), plan.goals.get(name)
    levels = {level: Records(layout, rule, level) for level in plan.levels_of(name)}
    shares = np.array([weights.get(f"{level}.found", 0.0) for level in levels])
    shares /= max(shares.sum() / MOST_FOR_RECORDS, shares.sum() + weights.get("found", 0)) or 1
    q = (1 - shares.sum()) * _chances(f, is_open, goal)
    for records, share in zip(levels.values(), shares, strict=True):
        likely = f**2 * is_open  # the likeliest match settles its record soonest
        more = _top_up(records.matches.sums(q), _chances(*_found(records, f, is_open), goal), share)
        q += (more / records.matches.sums(likely).clip(SUREST**2))[records.matches.record] * likely
    q /= q.sum()
    frame = _Mixed(np.arange(ledger.size), unreadable=unreadable, q=q)
    rounds: list[StudyRound] = []
    for one in draw_rounds(
        ledger, frame, sample_seed(seed, name), goal, count, replace(model, f=f) if model else f
    ):
        before = [*ledger.rounds, *rounds]
        by_level = {level: _as_records(one, records, before, f, q) for level, records in levels.items()}
        plain = {each.name: getattr(one, each.name) for each in fields(one)}
        rounds.append(StudyRound(**plain, records=by_level))
    return rounds


def rounds_at_a_time(layout: Layout) -> int:
    """Of passages. Working out the chances takes longer in a large corpus, so more rounds share that work."""
    return min(1 + len(layout.passages) // _PASSAGES_PER_ROUND, _MOST_ROUNDS)


def draw_passages(
    layout: Layout,
    rules: Mapping[str, Rule],
    plan: Plan,
    weights: Mapping[str, Mapping[str, float]],
    seed: int,
    count: int = 1,
    drawn: int = 0,
) -> dict[str, list[StudyRound]]:
    """The next rounds of passages for each rule of `weights`, all with the same picks and chances.

    `drawn` is the number of rounds of passages that the study has had, for whichever rules.
    """
    rules, size = {name: rules[name] for name in weights}, len(layout.passages)
    read = set.intersection(*(set(rule.passages.labels) for rule in rules.values()))
    unreadable = layout.unreadable(layout.passages.note)
    is_open = _open(size, list(read), unreadable)
    if not is_open.any():
        return {name: [] for name in rules}
    unknown = {name: _unknown(layout, rule, plan.levels_of(name)) for name, rule in rules.items()}
    q = np.zeros(size)
    for name, rule in rules.items():
        f = _expected(rule) * is_open
        rate = (f / layout.passages.cost) ** FOCUS
        q += weights[name].get("missed", 0) / rate.sum() * rate
        for level, records in unknown[name].items():
            # A miss adds to these totals only as the first of its record.
            passages = layout.members(level)
            share = records / (1 + passages.sums(f)) ** FOCUS
            if total := np.dot(share, passages.sums(rate)):
                q += (weights[name].get(f"{level}.missed", 0) / total * share)[passages.record] * rate
    q = (1 - EVEN) * q / (q.sum() or 1) + EVEN * is_open / is_open.sum()
    q /= q.sum()
    frame = _Mixed(np.arange(size), unreadable=unreadable, q=q)
    own_seed = sample_seed(sample_seed(seed, PASSAGES), str(drawn))
    shared = draw_rounds(Ledger(size, (), dict.fromkeys(read, 0)), frame, own_seed, None, count, q)
    inverse = np.divide(1, q, out=np.zeros(size), where=is_open)
    sums = {
        level: [layout.members(level).sums(column) for column in (inverse, is_open.astype(float))]
        for level in set().union(*unknown.values())
    }

    def own(name: str, rule: Rule) -> list[StudyRound]:
        f, known, rounds = _expected(rule) * is_open, rule.passages.known(), []
        totals = {
            level: [column[some].sum() for column in sums[level]] for level, some in unknown[name].items()
        }
        rarity = {level: float(total / unread) for level, (total, unread) in totals.items() if unread}
        ratios = float(f.sum()), float((f * inverse).max()), float(((1 - f) * inverse).max())
        for one in shared:
            changes, known = (tuple(sorted(read - known)), tuple(sorted(known - read))), read
            guesses = tuple(f[list(one.units)].tolist())
            rounds.append(
                StudyRound(*changes, *ratios, one.units, guesses, one.chances, one.unreadable, {}, rarity)
            )
        return rounds

    return {name: own(name, rule) for name, rule in rules.items()}


@dataclass(frozen=True, eq=False, kw_only=True)
class _Mixed(Frame):
    q: Floats

    def chances(self, f: Floats, is_open: Mask, goal: Goal | None) -> Floats:
        return self.q[is_open]


def _open(size: int, *closed: list[int]) -> Mask:
    is_open = np.ones(size, bool)
    for units in closed:
        is_open[units] = False
    return is_open


def _chances(f: Floats, is_open: Mask, goal: Goal | None) -> Floats:
    """Those of an audit, and 0 for the units that are not open."""
    q = np.zeros(len(f))
    if is_open.any():
        q[is_open] = Frame(np.flatnonzero(is_open)).chances(f[is_open], is_open, goal)
    return q


def _top_up(had: Floats, wanted: Floats, share: float) -> Floats:
    """Hands out `share` so that the sums go as `wanted` where they can. A record with many matches has enough already."""
    some = wanted > 0
    while share and some.any():
        more = (share + had[some].sum()) / wanted[some].sum() * wanted - had
        if (more[some] >= 0).all():
            return more * some
        some &= more > 0
    return np.zeros(len(had))


def _expected(rule: Rule) -> Floats:
    if rule.expected is None:
        return CountFrame(np.arange(rule.passages.size)).guesses(rule.passages)
    return rule.expected.astype(float)


def _found(records: Records, f: Floats, is_open: Mask) -> tuple[Floats, Mask]:
    """A guess that each record holds an OK match, and whether a draw can still tell.

    A record's matches go together, so the guess lies halfway between their being one and their being independent.
    """
    best, matches = np.zeros(len(records.matches.sizes)), records.matches
    np.maximum.at(best, matches.record, f * is_open)
    unsettled = best > 0
    unsettled[list(records.settled)] = False
    return (best + 1 - np.exp(matches.sums(np.log1p(-f * is_open)))) / 2, unsettled


def _as_records(one: Round, records: Records, before: Sequence[Round], f: Floats, q: Floats) -> RecordRound:
    """To draw a match is to draw its record, with the sum of its matches' chances."""
    guess, unsettled = _found(records, f, q > 0)
    chance = records.matches.sums(q) * unsettled
    chance /= chance.sum() or 1
    picks = [record for record in records.matches.record[list(one.units)].tolist() if unsettled[record]]
    earlier, now = Ledger(0, records.rounds(before)), records.settled
    known, g, c = earlier.known(), guess[unsettled], chance[unsettled]
    undrawn = (now - known).difference(earlier.drawn())
    return RecordRound(
        tuple(sorted(now - known)),
        tuple(sorted(known - now)),
        float(g.sum()),
        float((g / c).max(initial=0)),
        float(((1 - g) / c).max(initial=0)),
        tuple(picks),
        tuple(guess[picks].tolist()),
        tuple(chance[picks].tolist()),
        records.flagged - len(now) - len(g),
        tuple(sorted(record for record in undrawn & records.missed if not records.has_ok.get(record))),
    )


def _unknown(layout: Layout, rule: Rule, levels: Sequence[str]) -> dict[str, Mask]:
    """By level, the records without a match or a known miss."""
    records = (Records(layout, rule, level) for level in levels)
    return {
        one.level: (one.matches.sizes == 0) & _open(len(one.matches.sizes), list(one.missed))
        for one in records
    }
