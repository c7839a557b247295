import gzip

import pytest

from pattern_examiner import InputError
from pattern_examiner.formats import read_matches


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a file as they are, packed if the name says so."""

    def write(name, content, encoding="utf-8"):
        data = content if isinstance(content, bytes) else content.encode(encoding)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(data) if name.lower().endswith(".gz") else data)
        return path

    return write


@pytest.fixture
def refusal():
    """The message with which a file is refused."""

    def read(path, pattern=None, **options):
        with pytest.raises(InputError) as caught:
            read_matches(path, pattern, **options)
        return str(caught.value)

    return read
