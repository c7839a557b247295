import pytest

from pattern_examiner import InputError
from pattern_examiner.experiments import GridInput, parse_grid, read_grid, varied_parameters

BLOCK = '[[block]]\nrecipe = "tfidf"\nclustering = "kmeans"\n'


def block(recipe='"tfidf"', clustering='"kmeans"'):
    return f"[[block]]\nrecipe = {recipe}\nclustering = {clustering}\n"


def values(text, *names):
    return [tuple(map(cell.parameters.get, names)) for cell in parse_grid(text).cells()]


def test_the_settings_and_their_defaults():
    plain = parse_grid(BLOCK)
    assert (plain.truth, plain.seed, plain.sample_size, plain.threshold) == (None, 0, 10, 0.75)
    grid = parse_grid(f'title = "T"\ntruth = "Is OK"\nseed = 3\nsample_size = 5\nthreshold = 0.8\n{BLOCK}')
    assert (grid.title, grid.truth, grid.seed, grid.sample_size, grid.threshold) == ("T", "is_ok", 3, 5, 0.8)
    assert parse_grid(grid.text) == grid


def test_every_list_is_an_axis():
    text = block('{ name = "tfidf", window = [2, 3] }', '{ name = "kmeans", k = [5, 9] }')
    assert values(text, "recipe.window", "clustering.k") == [("2", "5"), ("2", "9"), ("3", "5"), ("3", "9")]


def test_nested_methods_have_axes_and_may_be_none():
    text = block('{ name = "tfidf", reduction = ["none", { name = ["pca", "lsi"], dimensions = [2, 10] }] }')
    assert values(text, "recipe.reduction", "recipe.reduction.dimensions") == [
        ("null", None),
        ("pca", "2"),
        ("pca", "10"),
        ("lsi", "2"),
        ("lsi", "10"),
    ]


def test_none_is_a_word_where_the_parameter_cannot_be_absent():
    assert values(block('{ name = "tfidf", language = "none" }'), "recipe.language") == [("none",)]


def test_a_nested_table_without_a_name_adjusts_the_default():
    text = block('{ name = "mean", words.dimensions = 20 }')
    assert values(text, "recipe.words", "recipe.words.dimensions") == [("skipgram", "20")]


def test_a_parameter_goes_to_the_methods_that_take_it():
    text = block('{ name = ["mean", "tfidf"], words = ["skipgram", "cbow"] }')
    assert values(text, "recipe", "recipe.words") == [("mean", "skipgram"), ("mean", "cbow"), ("tfidf", None)]


@pytest.mark.parametrize(
    ("written", "expected"), [('["a", "b"]', [["a", "b"]]), ("[]", [[]]), ('[[], ["a"]]', [[], ["a"]])]
)
def test_a_list_parameter_is_varied_with_a_list_of_lists(written, expected):
    cells = parse_grid(block(f'{{ name = "tfidf", drop_words = {written} }}')).cells()
    assert [cell.recipe.drop_words for cell in cells] == expected


def test_blocks_add_up_and_duplicates_go():
    text = BLOCK + block(clustering='[{ name = "kmeans", k = [40, 7, 7] }, "spectral"]')
    assert values(text, "clustering", "clustering.k") == [
        ("kmeans", "40"),
        ("kmeans", "7"),
        ("spectral", "40"),
    ]


def test_only_what_tells_cells_apart_is_varied():
    grid = parse_grid(block('{ name = "tfidf", window = [2, 3] }', '["kmeans", "hdbscan"]'))
    assert varied_parameters(cell.parameters for cell in grid.cells()) == ["recipe.window", "clustering"]


def test_a_huge_grid_is_refused_without_being_expanded():
    many = list(range(1, 1001))
    recipe = f'{{ name = "mean", words = {{ dimensions = {many}, epochs = {many}, min_count = {many} }} }}'
    with pytest.raises(InputError, match="1,000,000,000 cells, and the limit is 20,000"):
        parse_grid(block(recipe))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BLOCK + block('"tfdif"'), "block 2, recipe: there is no recipe 'tfdif'. Choose from"),
        (
            block('{ name = "tfidf", windw = 2 }'),
            "block 1, recipe.windw: there is no such parameter in tfidf",
        ),
        (block('{ name = "mean", words.size = 2 }'), "block 1, recipe.words.size: there is no such"),
        (block('{ name = "mean", words = "glove" }'), "block 1, recipe.words: there is no .* 'glove'"),
        (block('{ name = "tfidf", window = [2, 0] }'), "block 1, recipe 'tfidf': window: .* got 0"),
        (block('{ name = "tfidf", window = [] }'), "recipe.window is an empty list"),
        (block(clustering="{ k = 3 }"), "block 1, clustering needs a name"),
        (block("3"), "there is no recipe 3"),
        ('[[block]]\nrecipe = "tfidf"', "block 1, clustering needs a name"),
        (BLOCK + "seed = 1", "not 'seed'. Move it above"),
        (BLOCK + "cluster = 1", "not 'cluster'"),
        ("titel = 'T'\n" + BLOCK, "no parameter 'titel'"),
        ("threshold = 75\n" + BLOCK, "threshold: .* got 75"),
        ("inputs = [{ file = 'a' }]\n" + BLOCK, "inputs.0.file"),
        ('recipe = "tfidf"\nclustering = "kmeans"', r"\[\[block\]\]"),
        ("", r"\[\[block\]\]"),
        (block("tfidf"), "not valid TOML.*line 2"),
    ],
)
def test_a_mistake_is_named_with_its_place(text, message):
    with pytest.raises(InputError, match=message):
        parse_grid(text)


def test_a_senseless_cell_is_refused_and_its_neighbour_is_not():
    clustering = '{ name = "agglomerative", distance = "word_movers", linkage = ["average", "ward"] }'
    average, ward, without_words, _ = parse_grid(block('["mean", "tfidf"]', clustering)).cells()
    average.check(100)
    with pytest.raises(InputError, match="Ward"):
        ward.check(100)
    with pytest.raises(InputError, match="Word Mover"):
        without_words.check(100)


@pytest.fixture
def grid_file(tmp_path):
    """Write a grid with some inputs beside a few empty files."""
    for name in ("tasks/b.csv", "tasks/a.jsonl.gz", "et/tee.csv", "et/corpus.txt.gz", "other/b.tsv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()

    def write(inputs):
        (tmp_path / "grid.toml").write_text(f"inputs = {inputs}\n{BLOCK}", "utf-8-sig", newline="\r\n")
        return tmp_path / "grid.toml"

    return write


def test_inputs_are_found_beside_the_file(grid_file, tmp_path):
    grid = read_grid(grid_file('["tasks/*", "tasks/b.csv", { files = "et/*", corpus = "et/corpus.txt.gz" }]'))
    assert grid.inputs == (
        GridInput("a", tmp_path / "tasks/a.jsonl.gz", None),
        GridInput("b", tmp_path / "tasks/b.csv", None),
        GridInput("tee", tmp_path / "et/tee.csv", tmp_path / "et/corpus.txt.gz"),
    )
    assert parse_grid(grid.text).inputs == ()


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ('"task/*"', "no file matches the input 'task/\\*'"),
        ('{ files = "et/*", corpus = "corpus.txt" }', "the corpus 'corpus.txt' is not there"),
        ('"*/b.*"', "two inputs would be called 'b'"),
    ],
)
def test_a_bad_input_is_named(grid_file, inputs, message):
    with pytest.raises(InputError, match=f"grid.toml: {message}"):
        read_grid(grid_file(inputs))
