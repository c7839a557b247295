"""The estimator's RPCs for studies."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from examiner_common.artifacts import ArtifactStore
from examiner_common.translate import VERDICTS, interval_to_proto
from examiner_estimator.study_state import State, round_to_proto
from pattern_examiner import study
from pattern_examiner.core.errors import InputError
from pattern_examiner.estimation import Interval
from pattern_examiner.estimation.arrays import Ints
from pattern_examiner.report.study import Checks, Samples
from pattern_examiner.v1 import common_pb2
from pattern_examiner.v1 import estimator_pb2 as pb


class Studies:
    def __init__(self, artifacts: ArtifactStore) -> None:
        self._artifacts = artifacts

    def EstimateStudy(self, request: pb.EstimateStudyRequest) -> pb.EstimateStudyResponse:
        state = State(self._artifacts, request.study)
        faults = study.fix_first({name: estimate for name, (_, estimate) in state.known.items()})
        return pb.EstimateStudyResponse(
            results=[_result(state, name) for name in state.places],
            faults=[pb.Fault(rule=rule, kind=kind, cost=cost) for rule, kind, cost in faults],
            promise=study.promise(state.plan),
            forecast=_forecast(state) if request.with_forecast else None,
            needs=[need for name in state.places for need in _needs(state, name)]
            if request.with_needs
            else [],
        )

    def EstimateStudyGroups(self, request: pb.EstimateStudyGroupsRequest) -> pb.EstimateStudyGroupsResponse:
        state, response = State(self._artifacts, request.study), pb.EstimateStudyGroupsResponse()
        groups = _of_notes(state, request)
        for name in state.places:
            found = study.estimate_subgroups(
                state.layout, name, state.rule(name), state.plan, list(request.names), groups
            )
            for value, figures in found.items():
                response.groups.add(rule=name, value=value, figures=_intervals(figures))
        return response

    def GatherStudy(self, request: pb.GatherStudyRequest) -> pb.GatherStudyResponse:
        state = State(self._artifacts, request.study)
        fields = {
            name: (list(one.names), _of_notes(state, one)) for name, one in sorted(request.fields.items())
        }
        samples = (
            Samples.of(
                state.known[name][0], _checks(state, name), state.layout, state.stored.notes[place], fields
            )
            for name, place in state.places.items()
        )
        return pb.GatherStudyResponse(samples=[one.model_dump_json() for one in samples])

    def DrawStudy(self, request: pb.DrawStudyRequest) -> pb.DrawStudyResponse:
        state = State(self._artifacts, given := request.study)
        layout, plan, last = state.layout, state.plan, given.last if given.HasField("last") else None
        evidence = {name: one for name, (one, _) in state.known.items()}
        estimates = {name: one for name, (_, one) in state.known.items()}
        words = float(layout.passages.cost.mean())
        choice = study.choose(
            evidence, estimates, plan, state.prices, words, last, passages_ready=given.passages_ready
        )
        if choice is None:
            return pb.DrawStudyResponse()
        response, name = pb.DrawStudyResponse(sample=choice.sample), choice.sample
        if choice.record:
            response.level, response.record = choice.record
        elif name == study.PASSAGES:
            rules = {one: state.with_expected(one, state.rule(one)) for one in choice.weights}
            count = study.rounds_at_a_time(layout)
            drawn = study.draw_passages(
                layout, rules, plan, choice.weights, given.seed, count, given.passage_rounds
            )
            for one, rounds in drawn.items():
                response.rounds[one].rounds.extend(
                    round_to_proto(each, state.stored.passage_units) for each in rounds
                )
        elif not given.rules[state.places[name]].HasField("steering"):
            response.needs_steering = True
        else:
            model, units = state.model(name), state.stored.match_units[state.places[name]]
            rule = replace(state.rule(name), ok=model.f if model else None)
            rounds = study.draw_matches(
                layout, name, rule, plan, choice.weights[name], given.seed, model=model
            )
            response.rounds[name].rounds.extend(round_to_proto(each, units) for each in rounds)
        return response


def _of_notes(state: State, request: pb.EstimateStudyGroupsRequest) -> Ints:
    """A blank note has no unit, so its group does not matter."""
    groups = np.zeros(len(state.layout.patients), np.int64)
    groups[np.unique(state.layout.passages.note)] = request.groups
    return groups


def _checks(state: State, name: str) -> dict[str, Checks]:
    place = state.places[name]
    units = state.stored.match_units[place]
    return {
        field: Checks(
            yes_or_no=one.yes_or_no,
            cells={int(units.searchsorted(index)): cell for index, cell in sorted(one.cells.items())},
        )
        for field, one in sorted(state.message.rules[place].attributes.items())
    }


def _result(state: State, name: str) -> pb.RuleResult:
    place, (evidence, estimate) = state.places[name], state.known[name]
    given, flow = state.message.rules[place], estimate.flow
    result = pb.RuleResult(
        figures=_intervals(estimate),
        verdict=VERDICTS[estimate.verdict] if given.goal.HasField("bar") else pb.VERDICT_UNSPECIFIED,
        done=estimate.done or _is_exhausted(state, name),
        reached=estimate.reached,
        match_count=flow.matches,
        label_count=flow.labelled,
        ok_count=flow.ok,
        read_count=flow.read,
        marked_count=flow.marked,
        flagged=flow.flagged,
        missed=interval_to_proto(estimate.totals["missed"]) if "recall" in estimate else None,
    )
    for field, checks in _checks(state, name).items():
        found = study.estimate_attribute(evidence.matches, checks.cells, checks.yes_or_no)
        result.attributes[field].CopyFrom(
            pb.AttributeResult(
                right=interval_to_proto(found.right),
                table=_intervals(found.table or {}),
                checked_count=found.checked,
            )
        )
    return result


def _is_exhausted(state: State, name: str) -> bool:
    """Whether all that could still narrow its figures lay in notes that were deleted."""
    if not state.layout.deleted:
        return False
    (evidence, estimate), layout, rule = state.known[name], state.layout, state.rule(name)
    pending = (*rule.notes[rule.matches.pending()], *layout.passages.note[rule.passages.pending()])
    return (
        all(note in layout.deleted for note in pending)
        and study.choose({name: evidence}, {name: estimate}, state.plan, state.prices, 1) is None
        and not state.needs(name)
    )


def _needs(state: State, name: str) -> Iterator[pb.Need]:
    """The models are only asked when there is something to rank."""
    given = state.message.rules[state.places[name]]
    if not (state.plan.levels_of(name) and (given.matches.rounds or given.passages.rounds)):
        return
    if not (needs := state.needs(name)):
        return
    rule = state.rule(name)
    if any(len(need.matches) > 1 for need in needs) and (model := state.model(name)):
        rule = replace(rule, ok=model.f)
    if any(len(need.passages) > 1 for need in needs):
        rule = state.with_expected(name, rule)
    matches, passages = state.stored.match_units[state.places[name]], state.stored.passage_units
    for need in study.needs(state.layout, name, rule, state.plan):
        yield pb.Need(
            rule=name,
            matches=matches[list(need.matches)].tolist(),
            passages=passages[list(need.passages)].tolist(),
        )


def _forecast(state: State) -> pb.StudyForecast:
    try:
        found = study.forecast(
            state.layout, {name: state.rule(name) for name in state.places}, state.plan, state.prices
        )
    except InputError as error:  # the budget can still be raised
        return pb.StudyForecast(warning=str(error))
    widths = {name: pb.StudyForecast.Widths(figures=own) for name, own in found.widths.items()}
    return pb.StudyForecast(widths=widths, spent=found.spent, warning=found.warning)


def _intervals(figures: Mapping[str, Interval]) -> dict[str, common_pb2.Interval]:
    return {name: interval_to_proto(one) for name, one in figures.items()}
