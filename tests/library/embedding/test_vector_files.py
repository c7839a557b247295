import gzip
import pickle

import numpy as np
import pytest
from gensim.models import FastText, KeyedVectors
from gensim.models.fasttext import save_facebook_model
from hypothesis import given, settings
from hypothesis import strategies as st

from pattern_examiner import InputError
from pattern_examiner.embedding import VECTOR_FORMATS, read_word_vectors, write_word_vectors
from tests.library.embedding.examples import word_vectors

WORDS = word_vectors(**{"süda": [0.1, -2, 3e-8], "120": [4, 5, 6], "сердце": [7, 8, 9.25]})
GENSIM_OPTIONS = {"word2vec": {}, "word2vec-binary": {"binary": True}, "glove": {"no_header": True}}
ONE_TWO = np.float32([1, 2]).tobytes()


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("vectors") / "vectors"

    def read(content, **options):
        path.write_bytes(content)
        words = read_word_vectors(path, **options)
        return dict(zip(words.words, words.vectors.tolist(), strict=True))

    return read


@pytest.mark.parametrize("format", VECTOR_FORMATS)
@pytest.mark.parametrize("name", ["vectors", "vectors.gz"])
def test_gensim_reads_our_files_and_we_read_its(format, name, tmp_path):
    path = tmp_path / name
    write_word_vectors(WORDS, path, format)
    peer = KeyedVectors.load_word2vec_format(str(path), **GENSIM_OPTIONS[format])
    assert peer.index_to_key == WORDS.words
    assert np.array_equal(peer.vectors, WORDS.vectors)
    peer.save_word2vec_format(str(path), binary=format == "word2vec-binary", write_header=format != "glove")
    found = read_word_vectors(path)
    assert found.words == WORDS.words
    assert np.array_equal(found.vectors, WORDS.vectors)


def test_a_fasttext_model(read, tmp_path):
    model = FastText([["süda", "pulse", "valve"]] * 5, vector_size=4, min_count=1, bucket=50, workers=1)
    save_facebook_model(model, str(tmp_path / "model.bin"))
    content = (tmp_path / "model.bin").read_bytes()
    expected = {word: pytest.approx(model.wv[word].tolist()) for word in model.wv.index_to_key}
    assert read(content) == read(gzip.compress(content)) == expected
    for length in (10, 70, 95, 200):
        with pytest.raises(InputError, match="cut short"):
            read(content[:length])


@pytest.mark.parametrize(
    ("content", "word"),
    [
        (b"1 2\nver\xc3 1 2\n", "ver\ufffd"),
        (b"1 2\nver\xc3 " + ONE_TWO, "ver\ufffd"),
        (b"1 2\nblood pressure 1 2 \n", "blood pressure"),
        (b"1 2\ntype 2 diabetes 1 2\n", "type 2 diabetes"),
        (b". . . 1 2\n", ". . ."),
        ("5\xa0mg 1 2".encode(), "5\xa0mg"),
        (b"\xef\xbb\xbf1 2\r\n\r\nword\t1.0\t2e0\r\n\r\n", "word"),
        (b"word 1 2\rword 3 4\r", "word"),
        (b"word 1 2\nword 3 4\n", "word"),
    ],
)
def test_untidy_files_load(read, content, word):
    assert read(content) == {word: [1, 2]}


def test_only_the_first_words_are_read_if_asked(read):
    assert read(b"3 2\na 1 2\nb 3 4\nc 5 6\n", max_words=2) == {"a": [1, 2], "b": [3, 4]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no word vectors"),
        (b"a 1 2\nb 3\n", "line 2: expected a word and then 2 numbers"),
        (b"a 1 2\nb 3 4 5\n", "line 2: more than 2 numbers"),
        (b"a 1,5 2,5\n", "line 1: .* decimal mark"),
        (b"a 1,5 2\n", "line 1: .* decimal mark"),
        (b"a 1 2\nb nan 2\n", "line 2: a number is NaN"),
        (b"a 1 2\nb 1e99 2\n", "line 2: a number is NaN or too large"),
        (b"a 1 2\ns\xfcda 1 2\n", "line 2: the word is not UTF-8"),
        ("1 2\na 1 2\n".encode("utf-16"), "line 1: .* UTF-8"),
        (b"3 2\na 1 2\n", "announces 3 words, but 1 follow"),
        (b"2 2\na " + ONE_TWO + b"b \0", "word 2: the file is cut short"),
        (b"1 2\nblood pressure " + ONE_TWO, "left over"),
        (gzip.compress(b"a 1 2\n", mtime=0)[:-9], "gzip data is damaged"),
        (pickle.dumps({"a": [1, 2]}), "this is a pickle"),
    ],
)
def test_faults_are_named(read, content, message):
    with pytest.raises(InputError, match=f"vectors.*{message}"):
        read(content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.vec: No such file"):
        read_word_vectors(tmp_path / "absent.vec")


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    vectors=st.dictionaries(
        st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=5),
        st.lists(st.floats(width=32, allow_nan=False, allow_infinity=False), min_size=3, max_size=3),
        min_size=1,
        max_size=4,
    ),
    format=st.sampled_from(VECTOR_FORMATS),
)
def test_what_is_written_is_read_back_exactly(tmp_path_factory, vectors, format):
    path = tmp_path_factory.getbasetemp() / "written.bin"
    write_word_vectors(word_vectors(**vectors), path, format)
    found = read_word_vectors(path)
    assert dict(zip(found.words, found.vectors.tolist(), strict=True)) == vectors
