import pytest

from benchmarks.study import long_records


@pytest.fixture(scope="session")
def world():
    return long_records(60, notes=3, sentences=2, positive=0.4)


@pytest.fixture
def _without_models(monkeypatch):
    """As in a corpus too small for word vectors. The draws then go by the records alone."""
    monkeypatch.setattr("pattern_examiner.study.study.train_words", lambda *_: None)
