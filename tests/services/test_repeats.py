"""A reviewer is offered their own answer for the same words."""

import pytest

from pattern_examiner.v1.audits_pb2 import CreateLabelRequest, Label
from pattern_examiner.v1.common_pb2 import ANSWER_NOK, ANSWER_OK
from tests.examples import templated, upload

pytestmark = pytest.mark.on_every_store


def test_only_their_own_standing_answer_for_the_same_words_is_offered(server, client):
    dataset = upload(client, templated(12)).name
    audit = client.open_audit(dataset, seed=0, second_look_share=0).name
    denies, takes, also_takes = (f"{dataset}/matches/{index}" for index in (0, 1, 3))

    def offers(reviewer):
        drawn = reviewer.draw(audit, 4)
        assert len({one.context_key for one in drawn}) == len({one.index % 2 for one in drawn}) == 2
        return {(one.index % 2, one.earlier_answer, one.earlier_reason) for one in drawn}

    with server.client_for("Day shift") as reviewer, server.client_for("Night shift") as other:
        reviewer.label(denies, False, reason="negated")
        assert offers(reviewer) == {(0, ANSWER_NOK, "negated"), (1, 0, "")}
        reviewer.label(takes, True)
        reviewer.label(also_takes, None)
        for name in (denies, also_takes):
            reviewer.audits.CreateLabel(CreateLabelRequest(label=Label(match=name, withdrawn=True)))
        assert offers(reviewer) == {(0, 0, ""), (1, ANSWER_OK, "")}
        assert {one.earlier_answer for one in other.draw(audit, 4)} == {0}
