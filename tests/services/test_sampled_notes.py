"""A random sample of the patients, on which a dataset of any size gets a recall audit or a study."""

import json

import pytest
from sqlalchemy import select

import examiner_gateway.server.app  # noqa: F401 (it defines every table)
from examiner_common.settings import Settings
from examiner_gateway.context import Context
from examiner_gateway.corpora.tables import Corpus
from examiner_gateway.datasets.tables import Dataset
from examiner_gateway.resources import find
from examiner_gateway.storage.scope import within
from examiner_gateway.uploads import sampling
from pattern_examiner import Document, InputError
from pattern_examiner.v1.rules_pb2 import ListMatchesRequest
from pattern_examiner.v1.uploads_pb2 import SampleNotesRequest
from tests.everything import assert_gone, new_marker, new_project, set_text_bytes, tables_with
from tests.examples import new_rule


def scanned(client, patients, word="é"):
    """Three notes for each patient, of which the last has no match. Gives the datasets of two rules."""
    texts = "Pulse 70, {} 5 mg.", "Pulse 80 {}.", "Seen {}."
    notes = [
        Document(f"{patient}-{n}", text.format(word), f"p{patient}", {"ward": "east"})
        for patient in range(patients)
        for n, text in enumerate(texts)
    ]
    corpus = client.upload_corpus(notes, "Wards")
    return client.scan(
        corpus, {new_rule(): r"Pulse (?P<rate>\d+)", new_rule(): r"\d+ mg"}, title="Wards"
    ).values()


def matches_of(client, dataset):
    listed = client.every(client.rules.ListMatches, ListMatchesRequest(parent=dataset.name, page_size=1000))
    return {one.id: (one.document_id, one.context, dict(one.extracted), dict(one.metadata)) for one in listed}


@pytest.mark.on_every_store
def test_a_sample_has_whole_patients_with_all_their_matches_and_is_the_same_for_every_rule(server):
    with new_project(server) as client:
        pulse, dose = scanned(client, 800)

        first, second = client.sample(pulse.name, 0.25), client.sample(dose.name, 0.25)

        kept = matches_of(client, first)
        patients = {note.partition("-")[0] for note, *_ in kept.values()}
        assert 130 < len(patients) < 270, "200, give or take six standard errors"
        assert first.document_count == 3 * len(patients)
        every = matches_of(client, pulse)
        assert kept == {key: one for key, one in every.items() if one[0].partition("-")[0] in patients}
        assert (first.title, first.version.name) == (
            "A random 25% of the patients of Wards",
            pulse.version.name,
        )
        assert (second.corpus, second.match_count) == (first.corpus, len(patients))
        assert client.sample(pulse.name, 0.25).name == first.name


def test_notes_that_are_too_many_are_refused_at_once_and_their_sample_is_not(server, client):
    datasets = list(scanned(client, 100, new_marker()))
    with pytest.raises(InputError, match="small enough to be used whole"):
        client.sample(datasets[0].name)
    set_text_bytes(server, datasets[0].corpus, 300_000_001)
    with pytest.raises(
        InputError, match=r"at most 300 MB of notes, and Wards has 301\. Take a random sample"
    ):
        client.open_recall(datasets[0].name)
    with pytest.raises(InputError, match="A study takes at most 300 MB"):
        client.open_study(datasets)

    printed = server.cli("corpora", "sample", *(one.rule for one in datasets), "--json")

    samples = [client.dataset(one["name"]) for one in json.loads(printed.stdout)]
    assert [(one.title, one.needs_sample) for one in samples] == [
        ("A random 33% of the patients of Wards", False)
    ] * 2
    assert client.draw_passages(client.open_recall(samples[0].name).name)
    assert client.draw_items(client.open_study(samples, figures=["precision"]).name)


@pytest.mark.parametrize("share", [0, 1, -0.1, float("nan"), 1e-12])
def test_a_share_that_gives_no_sample_is_refused(client, share):
    pulse, _ = scanned(client, 3)
    with pytest.raises(InputError, match=r"between 0 and 1|Give a larger share"):
        client.sample(pulse.name, share)


def test_a_deleted_note_is_in_no_sample_whenever_that_was_taken(server, traces, refused, monkeypatch):
    marker = new_marker()
    context = Context(
        Settings(home=server.home, database_url=None, artifacts_url=None, service_secret="s" * 16)
    )
    with new_project(server) as client:
        pulse, _ = scanned(client, 1, marker)
        client.sample(pulse.name, 1 - 1e-9)
        with context.database.read() as session:
            source = find(session, Dataset, pulse.name)
            assert session.scalar(select(Corpus.text_bytes).filter_by(id=source.corpus_id)) == 32 + 3 * len(
                marker
            )
        read = sampling._records

        def read_and_then_deleted(*arguments):
            records = list(read(*arguments))
            client.delete(document_ids=["0-0", "0-1", "0-2"])
            yield from records

        monkeypatch.setattr(sampling, "_records", read_and_then_deleted)
        with within(source.project_id), refused("FAILED_PRECONDITION", "deleted while"):
            sampling.sample_notes(context, SampleNotesRequest(parent=pulse.name, share=1 - 1e-9))
    context.database.engine.dispose()

    assert tables_with(marker, context.database.engine.url) == set()
    assert_gone(traces, marker)
