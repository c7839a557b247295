"""Both distributions, installed by the commands of install.md, and at work outside the checkout."""

import json
import sys
import sysconfig
import tomllib
import zipfile
from importlib.metadata import distribution
from pathlib import Path

import openpyxl
import pyarrow as pa
import pytest
from pyarrow.parquet import write_table

from examiner_cli.catalogue import IN_LIGHT, NAMES
from pattern_examiner.core.errors import Code, InputError
from pattern_examiner.transport import discovery
from pattern_examiner.transport.problems import details_of, status_trailer
from tests.distributions.environments import Environment, gateway_of, install_commands, shell
from tests.docs.blocks import ROOT
from tests.everything import new_project
from tests.processes import HTTP, Process, environment, eventually, free_port

FULL, LIGHT = install_commands("The full distribution"), install_commands("The light distribution")
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
# Downloading the dependencies and a build backend for each install would take minutes. To pip, "0" turns isolation off.
ONLY_ITSELF = {"no_deps": "1", "ignore_installed": "1", "compile": "0", "no_build_isolation": "0"}
INSTALL_FULL = "so install the full distribution: `pip install .` in a clone of PatternExaminer."

NOTES = """document_id,text
a,"BP 120/80 on arrival at the ward, and the pulse was regular. She slept well, and ate all her breakfast."
b,"BP 135/85 after the walk down the corridor. He will be seen again on 12/03, at the clinic for outpatients."
"""
UPLOAD_AND_LABEL = r"""
import pattern_examiner as pe
from pattern_examiner.client import Client

with Client() as client:
    dataset = client.upload(pe.read_matches("notes.csv", r"\d+/\d+"), "Pressure", pattern=r"\d+/\d+")
    for index, ok in enumerate([True, True, False]):
        client.label(f"{dataset.name}/matches/{index}", ok)
"""


@pytest.fixture(scope="module")
def light(clone, tmp_path_factory):
    made = Environment(tmp_path_factory.mktemp("light"))
    made.install(LIGHT["wheel"], clone)
    (made.work / "notes.csv").write_text(NOTES)
    return made


def labels_become_tests(installed, **settings):
    (installed.work / "notes.csv").write_text(NOTES)
    (installed.work / "bp.jsonl").unlink(missing_ok=True)
    installed.run_python(UPLOAD_AND_LABEL, **settings)
    installed.run("pattern-examiner suite export Pressure bp.jsonl", **settings)
    installed.run(r"pattern-examiner test bp.jsonl notes.csv --pattern '\d{3}/\d+'")
    installed.run(r"pattern-examiner test bp.jsonl notes.csv --pattern '12\d/\d+'", status=3)


def test_the_version_and_the_floors_are_the_same_in_both():
    light = tomllib.loads((ROOT / "light/pyproject.toml").read_text(encoding="utf-8"))["project"]

    for key in ("version", "requires-python", "scripts"):
        assert light[key] == PROJECT[key]
    assert {one.partition(";")[0] for one in light["dependencies"]} <= set(PROJECT["dependencies"])


def test_light_is_light(light):
    size = json.loads(light.run(f"python '{Path(__file__).with_name('sizes.py')}'").stdout)

    assert size["packages"] <= 20, size
    assert size["megabytes"] <= 150, size
    assert not {"bentoml", "celery", "numpy", "scipy", "sqlalchemy"} & set(size["names"])


def test_light_does_its_job_with_the_gateway_in_the_environment(light, server):
    with new_project(server) as client:
        labels_become_tests(light, **gateway_of(server, client))

    assert not (light.work / "home").exists()


def test_light_from_a_git_url_does_its_job_with_the_gateway_on_this_machine(clone, server, tmp_path):
    installed = Environment(tmp_path)
    installed.install(LIGHT["git"], clone, compile="0")

    with new_project(server) as client:
        labels_become_tests(installed, home=server.home, project=gateway_of(server, client)["project"])


def test_light_does_not_call_a_gateway_that_has_died(light, tmp_path):
    with discovery.announced(tmp_path, discovery.Location(f"127.0.0.1:{free_port()}", "a token")):
        left = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for path, content in left.items():
        path.write_bytes(content)

    said = light.run("pattern-examiner suite export Pressure bp.jsonl", status=1, home=tmp_path).stderr

    assert said.startswith("Error: pattern-examiner-light has no gateway of its own")


def test_light_reads_the_details_of_a_refusal(light):
    error = InputError("The regex is wrong.", code=Code.BAD_PATTERN, place="row 2")
    _, trailer = status_trailer(3, str(error), details_of(error))
    source = f"""
from pattern_examiner.transport.problems import error_from_status
error = error_from_status("", {trailer!r})
print(error.code, error.place)
"""
    assert light.run_python(source).stdout == "BAD_PATTERN row 2\n"


def test_light_says_what_it_is_and_inspects(light):
    listed = light.run("pattern-examiner --help").stdout

    assert {name for name in NAMES if f"│ {name} " in listed} == IN_LIGHT
    assert light.run("pattern-examiner --version").stdout == PROJECT["version"] + "\n"
    assert "Matches: 3." in light.run(r"pattern-examiner inspect notes.csv --pattern '\d+/\d+'").stdout


@pytest.mark.parametrize("command", ["examine notes.csv", "study start --help"])
def test_another_command_says_what_to_install(light, command):
    said = light.run(f"pattern-examiner {command}", status=1).stderr

    name = command.split()[0]
    assert said == f"Error: The command `{name}` is not in pattern-examiner-light, {INSTALL_FULL}\n"


def test_every_name_and_module_imports_or_says_what_to_install(light):
    source = """
import json
from importlib import import_module
from pathlib import Path

import pattern_examiner as pe
from pattern_examiner import *

said, root = {}, Path(pe.__file__).parents[1]
paths = [path.relative_to(root).with_suffix("") for path in root.glob("pattern_examiner/**/*.py")]
for name in [*pe._HOMES, *(".".join(path.parts).removesuffix(".__init__") for path in paths)]:
    try:
        getattr(pe, name) if name in pe._HOMES else import_module(name)
        said[name] = ""
    except ImportError as error:
        said[name] = str(error)
print(json.dumps(said))
"""
    said = json.loads(light.run_python(source).stdout)

    assert {name: one for name, one in said.items() if one and not one.endswith(INSTALL_FULL)} == {}
    assert not any(said[name] for name in ("read_matches", "show", "pattern_examiner.suites"))
    assert said["Audit"].startswith("pattern_examiner.Audit is not in")
    assert said["pattern_examiner.estimation"].startswith("pattern_examiner.estimation is not in")


def parquet(folder):
    write_table(
        pa.table({"text": ["BP 120/80"], "score": pa.array([0.1], pa.float32())}), folder / "in.parquet"
    )
    return "in.parquet"


def query(folder):
    (folder / "in.sql").write_text("SELECT 'BP 120/80' AS text, 0.1 AS score")
    (folder / "empty.db").touch()
    return "in.sql --database sqlite:///empty.db"


def workbook(folder):
    book = openpyxl.Workbook()
    for row in (["text", "score"], ["BP 120/80", 0.1]):
        book.active.append(row)
    book.save(folder / "in.xlsx")
    return "in.xlsx"


def rtf(folder):
    (folder / "in.csv").write_text("text,score\n{\\rtf1 BP {\\b 120}/80},0.1\n")
    return "in.csv --markup text --skip-bad-rows skipped.csv"


@pytest.mark.parametrize(
    ("write", "packages"),
    [
        (parquet, ["pyarrow"]),
        (query, ["sqlalchemy"]),
        (workbook, ["openpyxl", "et_xmlfile"]),
        (rtf, ["striprtf"]),
    ],
)
def test_a_format_names_its_package_and_needs_no_other(light, tmp_path, write, packages):
    command = rf"pattern-examiner inspect {write(light.work)} --pattern '\d+/\d+' --json"
    said = light.run(command, status=1).stderr
    for package in packages:
        (tmp_path / package).symlink_to(distribution(package).locate_file(package))

    [match] = json.loads(light.run(f"PYTHONPATH='{tmp_path}' {command}").stdout)

    assert said.endswith(f"needs {packages[0]}, so install that: `pip install {packages[0]}`.\n")
    assert "Traceback" not in said
    assert (match["match"], match["metadata"]["score"]) == ("120/80", "0.1")


def test_lights_sdist_builds_the_same_wheel(clone, light, tmp_path):
    build = f"'{sys.executable}' -m hatchling build --directory '{tmp_path}' --target"
    shell(f"{build} sdist", clone / "light", environment())
    shell(f"tar -xf *.tar.gz; cd pattern_examiner_light-*/; {build} wheel", tmp_path, environment())

    wheels = [next(folder.glob("pattern_examiner_light-*.whl")) for folder in (tmp_path, clone / "dist")]
    from_sdist, direct = (set(zipfile.ZipFile(wheel).namelist()) for wheel in wheels)
    assert from_sdist == direct


def with_the_full_dependencies(folder):
    made = Environment(folder)
    made.borrow(sysconfig.get_path("purelib"))
    return made


def has_every_part(installed):
    source = """
import examiner_gateway, pattern_examiner as pe
print(examiner_gateway.__file__, pe.__file__, pe.bernoulli.__name__, sep="\\n")
"""
    *files, name = installed.run_python(source).stdout.splitlines()
    listed = installed.run("pattern-examiner --help").stdout

    assert all(Path(file).is_relative_to(installed.packages) for file in files)
    assert name == "bernoulli"
    assert {name for name in NAMES if f"│ {name} " in listed} == NAMES


def test_the_full_wheel_over_the_light_one_serves_the_page_and_does_the_job(clone, tmp_path):
    installed = with_the_full_dependencies(tmp_path)
    installed.install(LIGHT["clone"] + FULL["wheel"], clone, **ONLY_ITSELF)
    has_every_part(installed)
    home = installed.work / "served"
    start = [installed.prefix / "bin/pattern-examiner", "start", "--no-browser", "--port", free_port()]

    with Process(start, installed.env(home=home), tmp_path / "log", cwd=installed.work) as running:
        location = eventually(lambda: running.check_alive() or discovery.running(home))
        assert "<script" in HTTP.get(location.page).text
        labels_become_tests(installed, home=home)


@pytest.mark.parametrize("way", ["clone", "git"])
def test_the_full_install_has_every_file_and_keeps_working_under_the_light_one(clone, light, tmp_path, way):
    installed = with_the_full_dependencies(tmp_path)
    over = "pip install dist/pattern_examiner_light-*.whl"
    installed.install(FULL[way] + over, clone, **ONLY_ITSELF)

    has_every_part(installed)
    for package in (*clone.glob("**/examiner_*/"), clone / "pattern_examiner"):
        files = [path.relative_to(package.parent) for path in package.rglob("*") if path.is_file()]
        assert [file for file in files if not (installed.packages / file).exists()] == []
