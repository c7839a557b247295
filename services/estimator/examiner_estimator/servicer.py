"""The estimator's RPCs."""

import numpy as np

from examiner_common.artifacts import ArtifactStore
from examiner_common.endpoints import Servicers
from examiner_common.settings import Settings
from examiner_common.translate import (
    estimate_to_proto,
    labels_from_proto,
    ledger_from_proto,
    round_to_proto,
)
from pattern_examiner import estimation
from pattern_examiner.comparison import Part, draw_part, estimate_change, next_part
from pattern_examiner.features import Features
from pattern_examiner.v1 import estimator_pb2 as pb
from pattern_examiner.v1.common_pb2 import Artifact, Estimate, Scores

_VERDICTS = {"undecided": pb.VERDICT_UNDECIDED, "pass": pb.VERDICT_PASS, "fail": pb.VERDICT_FAIL}


class Estimator:
    def __init__(self, settings: Settings) -> None:
        self._artifacts = ArtifactStore(settings)

    def EstimateBernoulli(self, request: pb.EstimateBernoulliRequest) -> Estimate:
        return estimate_to_proto(estimation.bernoulli(request.ok, request.total, _confidence(request)))

    def EstimateStratified(self, request: pb.EstimateStratifiedRequest) -> Estimate:
        strata = [estimation.Stratum(stratum.size, stratum.ok, stratum.total) for stratum in request.strata]
        return estimate_to_proto(estimation.estimate_stratified(strata, _confidence(request)))

    def DrawRound(self, request: pb.DrawRoundRequest) -> pb.Round:
        size, rounds, labels, goal = ledger_from_proto(request.ledger)
        features = self._features(request.features) if request.HasField("features") else None
        if request.part:
            own = features and features.take(np.array(request.members))
            drawn = draw_part(request.part, Part(size, rounds, labels), own, request.seed)
            return round_to_proto(drawn) if drawn else pb.Round()
        earlier = None
        if request.HasField("earlier"):
            earlier = estimation.Earlier(
                self._features(request.earlier.features), labels_from_proto(request.earlier.labels)
            )
        drawn = estimation.draw_round(size, features, rounds, labels, request.seed, goal, earlier)
        return round_to_proto(drawn) if drawn else pb.Round()

    def EstimateLedger(self, request: pb.EstimateLedgerRequest) -> pb.AuditResult:
        size, rounds, labels, goal = ledger_from_proto(request.ledger)
        estimate = estimation.estimate_precision(size, rounds, labels, goal)
        result = pb.AuditResult(
            estimate=estimate_to_proto(estimate),
            history=map(estimate_to_proto, estimation.history(size, rounds, labels, goal)),
            verdict=pb.VERDICT_UNSPECIFIED if goal.bar is None else _VERDICTS[estimate.verdict],
            done=estimate.done,
            labels_needed=estimate.labels_needed,
        )
        if None in labels.values():
            hopeful = estimation.estimate_precision(size, rounds, labels, goal, unsure_as_ok=True)
            result.estimate_if_unsure_ok.CopyFrom(estimate_to_proto(hopeful))
        return result

    def EstimateGroups(self, request: pb.EstimateGroupsRequest) -> pb.EstimateGroupsResponse:
        _, rounds, labels, _ = ledger_from_proto(request.ledger)
        groups = np.array(request.groups, dtype=np.int64)
        response = pb.EstimateGroupsResponse()
        for found in estimation.estimate_groups(groups, rounds, labels):
            estimate = found.estimate and estimate_to_proto(found.estimate)
            response.groups.add(size=found.size, labelled=found.labelled, ok=found.ok, estimate=estimate)
        if labels and request.HasField("features"):
            ok = estimation.probabilities(self._features(request.features), rounds, labels).copy()
            ok[list(labels)] = [bool(answer) for answer in labels.values()]
            errors = np.bincount(groups[groups >= 0], 1 - ok[groups >= 0])
            for group, expected in zip(response.groups, errors, strict=True):
                group.expected_errors = expected
        return response

    def EstimateReasons(self, request: pb.EstimateReasonsRequest) -> pb.EstimateReasonsResponse:
        size, rounds, labels, _ = ledger_from_proto(request.ledger)
        shares = estimation.estimate_shares(size, rounds, labels, dict(request.reasons))
        known = {
            reason: estimate_to_proto(share) for reason, share in shares.items() if share.draws or share.done
        }
        return pb.EstimateReasonsResponse(shares=known)

    def EstimateChange(self, request: pb.EstimateChangeRequest) -> pb.EstimateChangeResponse:
        parts = {name: Part(*ledger_from_proto(ledger)[:3]) for name, ledger in request.parts.items()}
        change = estimate_change(parts)
        figures = {
            name: estimate_to_proto(getattr(change, name)) for name in pb.Change.DESCRIPTOR.fields_by_name
        }
        return pb.EstimateChangeResponse(change=pb.Change(**figures), next_part=next_part(parts) or "")

    def PredictMatches(self, request: pb.PredictMatchesRequest) -> Scores:
        _, rounds, labels, _ = ledger_from_proto(request.ledger)
        return Scores(
            scores=estimation.probabilities(self._features(request.features), rounds, labels).tolist()
        )

    def CrossValidate(self, request: pb.CrossValidateRequest) -> pb.Skill:
        skill = estimation.cross_validate(
            self._features(request.features), labels_from_proto(request.labels), 0
        )
        return pb.Skill(score=skill.score, standard_error=skill.standard_error)

    def _features(self, artifact: Artifact) -> Features:
        return Features.load(self._artifacts.open(artifact))


def _confidence(request: pb.EstimateBernoulliRequest | pb.EstimateStratifiedRequest) -> float:
    return request.confidence if request.HasField("confidence") else 0.95


def servicers(settings: Settings) -> Servicers:
    return {pb.DESCRIPTOR.services_by_name["EstimatorService"]: Estimator(settings)}
