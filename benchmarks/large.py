"""Import, cluster and audit ever larger datasets, and time the reviewer's path on each.

    python -m benchmarks.large MATCHES [--sizes 200000 2000000 20000000] [--workers 2] [--folder FOLDER] [--limits]

Each size is made of varied copies of MATCHES, a file for each copy, and gets a server of its own, whose workers read the
files. In a copy one word in five is another of its length, so contexts differ and spans stay.
Sizes are each other's peers, as are several numbers of --workers. A worker's linear algebra keeps to one thread, so that
one worker has one core. 20 million take about 20 GB of disk.
--limits goes on, in the last run, to a preview, an export, and the work that holds all matches or needs a sample.
Memory is the most that any one process held, the files that it mapped included.
"""

import argparse
import json
import re
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from random import Random
from statistics import median

import numpy as np
import psutil
from playwright.sync_api import sync_playwright

import pattern_examiner as pe
from benchmarks.page_speed import LABELS, explore, rounds, seconds_for
from pattern_examiner.v1.comparisons_pb2 import CreateComparisonRequest
from pattern_examiner.v1.fixes_pb2 import PreviewEditRequest, SearchMissesRequest
from pattern_examiner.v1.rules_pb2 import Dataset, ListRulesRequest
from tests.examples import label_draws
from tests.page.conftest import launch_chromium
from tests.processes import Server

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
CAPITALS = r"\b[A-Z]{3,}\b"


def varied_texts(matches: list[pe.Match]):
    """A function from a copy's number to its texts, by their originals."""
    words = defaultdict(list)
    pieces = {text: re.split(r"\b([a-z]+)\b", text) for text in dict.fromkeys(one.text for one in matches)}
    for word in (word for text in pieces.values() for word in text[1::2]):
        words[len(word)].append(word)

    def texts_of(copy: int) -> dict[str, str]:
        random, texts = Random(copy), {}
        for text, own in pieces.items():
            changed = list(own)
            for at in range(1 + 2 * (copy % 5), len(own), 10):
                changed[at] = random.choice(words[len(own[at])])
            texts[text] = "".join(changed)
        return texts

    return texts_of


def write_copies(matches: list[pe.Match], size: int, folder: Path) -> None:
    """Files that are there already are kept."""
    folder.mkdir(parents=True, exist_ok=True)
    numbers = {text: number for number, text in enumerate(dict.fromkeys(one.text for one in matches))}
    ends = [json.dumps({"start": one.start, "end": one.end, **one.metadata})[1:] for one in matches]
    texts_of = varied_texts(matches)
    for copy in range(-(-size // len(matches))):
        if (path := folder / f"{copy:04}.jsonl").exists():
            continue
        notes = {
            text: f'"document_id": "{copy}:{numbers[text]}", "text": {json.dumps(own)}'
            for text, own in texts_of(copy).items()
        }
        count = min(len(matches), size - copy * len(matches))
        rows = (f'{{"id": "{copy}:{at}", {notes[matches[at].text]}, {ends[at]}\n' for at in range(count))
        path.with_suffix(".part").write_text("".join(rows), encoding="utf-8")
        path.with_suffix(".part").rename(path)


@contextmanager
def peak_memory(server: Server, found: dict[str, float]) -> Iterator[None]:
    parent, done = psutil.Process(server.process.pid), threading.Event()

    def watch() -> None:
        while not done.wait(0.25):
            for one in (parent, *parent.children(recursive=True)):
                with suppress(psutil.NoSuchProcess):
                    key = "GB, the server" if one is parent else "GB, a job"
                    found[key] = max(found.get(key, 0), one.memory_info().rss / 1e9)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def measure(server: Server, truth: np.ndarray) -> dict[str, float]:
    client, found, began = server.client, {}, time.perf_counter()

    def reached(what: str) -> None:
        found[f"s until {what}"] = time.perf_counter() - began
        parent = psutil.Process(server.process.pid)
        found["s of CPU until clustered"] = sum(
            sum(one.cpu_times()[:4]) for one in (parent, *parent.children())
        )
        print(f"  {what}: {found}", flush=True)

    with peak_memory(server, found):
        [dataset] = client.import_matches(str(len(truth)), "Large").values()
        reached("imported")
        clustering, audit = (
            client.start_clustering(dataset.name),
            client.open_audit(dataset.name, seed=0).name,
        )
        label_draws(client, audit, 10, truth)
        reached("a steered estimate")
        client.wait(clustering)
        reached("clustered")
        label_draws(client, audit, LABELS - 10, truth)
        found["s, a round of draws"] = median(rounds(client, audit, truth))
        estimate = client.audit(audit).result.estimate
        found |= {"precision": truth.mean(), "its low end": estimate.low, "its high end": estimate.high}
        with sync_playwright() as driver:
            page = launch_chromium(driver).new_page(bypass_csp=True)
            seen = explore(page, server, dataset.name, {"a word that is nowhere": "nowherezq"})
        found |= {f"s, Explore: {what}": seconds for what, seconds in seen.items()}
    return found


def try_limits(server: Server) -> None:
    client = server.client
    [rule] = client.rules.ListRules(ListRulesRequest()).rules
    dataset, samples = client.dataset(rule.versions[0].datasets[0].name), []

    def compare() -> None:
        new = client.scan(dataset.corpus, {rule.title: CAPITALS})[rule.title]
        request = CreateComparisonRequest(old_dataset=dataset.name, new_dataset=new.name)
        print(f"  a new version of {new.match_count:,} matches", flush=True)
        assert client.draw(client.comparisons.CreateComparison(request).name, 20, wait=False)

    def open_recall(of: Dataset) -> None:
        assert client.draw_passages(client.open_recall(of.name, whole=True).name)

    def sample() -> None:
        samples.append(client.sample(dataset.name))
        print(f"  {samples[0].title}: {samples[0].match_count:,} matches", flush=True)

    def export() -> None:
        with tempfile.TemporaryFile() as file:
            client.export(dataset.name, file)

    edit = PreviewEditRequest(parent=dataset.name, edit={"pattern": CAPITALS})
    misses = SearchMissesRequest(parent=dataset.name)
    at_any_size = {"preview an edit": lambda: client.fixes.PreviewEdit(edit), "export": export}
    in_memory = {
        "search for misses": lambda: client.wait(client.fixes.SearchMisses(misses).name),
        "open a recall audit": lambda: open_recall(dataset),
        "open a study": lambda: client.draw_items(
            client.open_study([dataset], figures=["precision", "recall"], whole=True).name
        ),
        "scan and compare": compare,
    }
    on_a_sample = {"take a sample": sample, "open a recall audit on it": lambda: open_recall(samples[0])}
    for what, step in (at_any_size | (on_a_sample if dataset.needs_sample else in_memory)).items():
        with peak_memory(server, peaks := {}):
            seconds = seconds_for(step)
        print(f"{what:24} {seconds:5.0f} s", *(f"{one:5.2f} {key}" for key, one in peaks.items()), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("matches", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[200_000, 2_000_000, 20_000_000])
    parser.add_argument("--workers", type=int, nargs="+", default=[2])
    parser.add_argument("--folder", type=Path, help="keeps the copies for another run")
    parser.add_argument("--limits", action="store_true")
    options = parser.parse_args()
    matches, columns = list(pe.read_matches(options.matches)), {}
    truth = np.array([one.metadata["ok"] == "true" for one in matches])
    with tempfile.TemporaryDirectory() as scratch:
        source = options.folder or Path(scratch)
        for size in options.sizes:
            write_copies(matches, size, source / "default" / str(size))
            for workers in options.workers:
                settings = {
                    "workers": workers,
                    "import_url": source,
                    "log_level": "INFO",
                    "contextual_model": "none",
                }
                with (
                    tempfile.TemporaryDirectory() as home,
                    Server(Path(home), ONE_THREAD, **settings) as server,
                ):
                    columns[f"{size:,} on {workers}"] = measure(server, np.resize(truth, size))
                    if options.limits and (size, workers) == (options.sizes[-1], options.workers[-1]):
                        try_limits(server)
    print(f"{'matches, on workers':48}", *(f"{title:>16}" for title in columns))
    for what in next(iter(columns.values())):
        print(f"{what:48}", *(f"{one[what]:16.3f}" for one in columns.values()))


if __name__ == "__main__":
    main()
