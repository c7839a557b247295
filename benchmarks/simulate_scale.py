"""Time and peak memory of `simulate` on a large file, beside gensim alone.

    python -m benchmarks.simulate_scale MATCHES [--labels 10] [--grow-to 2000000]

The peer is 3 skip-gram epochs on one thread over the file's distinct texts, without reading or tokenising them.
Memory is the most that the command and its child processes held together, the files that they map included.
--grow-to also runs on copies of the file. In each copy one word in five is another of the file's, so contexts differ.
"""

import argparse
import json
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from itertools import count, islice
from pathlib import Path
from random import Random

import psutil
from gensim.models import Word2Vec

import pattern_examiner as pe


def cpu_seconds(who: int) -> float:
    usage = resource.getrusage(who)
    return usage.ru_utime + usage.ru_stime


def gensim_alone(path: Path) -> tuple[float, float]:
    """Seconds by the clock, and of CPU."""
    sentences = [
        text.lower().split() for text in dict.fromkeys(match.text for match in pe.read_matches(path))
    ]
    clock, cpu = time.perf_counter(), cpu_seconds(resource.RUSAGE_SELF)
    Word2Vec(sentences, sg=1, epochs=3, workers=1)
    return time.perf_counter() - clock, cpu_seconds(resource.RUSAGE_SELF) - cpu


def varied(path: Path):
    """The file's rows over and over. A word is swapped for one of its length, so the spans stay where they are."""
    matches, words = pe.read_matches(path), defaultdict(list)
    pieces = {text: re.split(r"\b([a-z]+)\b", text) for text in dict.fromkeys(one.text for one in matches)}
    for word in (word for text in pieces.values() for word in text[1::2]):
        words[len(word)].append(word)
    for copy in count():
        random, texts = Random(copy), {}
        for text, own in pieces.items():
            changed = list(own)
            for at in range(1 + 2 * (copy % 5), len(own), 10):
                changed[at] = random.choice(words[len(own[at])])
            texts[text] = "".join(changed)
        for one in matches:
            yield {
                "id": f"{copy}:{one.id}",
                "text": texts[one.text],
                "start": one.start,
                "end": one.end,
                **one.metadata,
            }


def simulate(path: Path, labels: int) -> tuple[float, float, float]:
    """Seconds by the clock, seconds of CPU, and gigabytes."""
    command = [sys.executable, "-m", "examiner_cli", "simulate", str(path), "--labels", str(labels), "--json"]
    clock, cpu, peak = time.perf_counter(), cpu_seconds(resource.RUSAGE_CHILDREN), 0
    with subprocess.Popen(command) as running:
        while running.poll() is None:
            with suppress(psutil.NoSuchProcess):
                parent = psutil.Process(running.pid)
                peak = max(
                    peak, sum(one.memory_info().rss for one in (parent, *parent.children(recursive=True)))
                )
            time.sleep(0.1)
    if running.returncode:
        raise SystemExit("simulate failed")
    return time.perf_counter() - clock, cpu_seconds(resource.RUSAGE_CHILDREN) - cpu, peak / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("matches", type=Path)
    parser.add_argument("--labels", type=int, default=10)
    parser.add_argument("--grow-to", type=int, help="a number of matches")
    options = parser.parse_args()
    clock, cpu, gigabytes = simulate(options.matches, options.labels)
    peer_clock, peer_cpu = gensim_alone(options.matches)
    print(f"simulate  {clock:6.1f} s  {cpu:6.1f} s of CPU  {gigabytes:.2f} GB")
    print(f"gensim    {peer_clock:6.1f} s  {peer_cpu:6.1f} s of CPU")
    print(f"ratio     {clock / peer_clock:6.2f}    {cpu / peer_cpu:6.2f}", flush=True)
    if options.grow_to:
        with tempfile.TemporaryDirectory() as folder:
            with (grown := Path(folder, "grown.jsonl")).open("w", encoding="utf-8") as file:
                file.writelines(
                    json.dumps(row) + "\n" for row in islice(varied(options.matches), options.grow_to)
                )
            long, cpu, gigabytes = simulate(grown, options.labels)
        print(
            f"grown     {long:6.1f} s  {cpu:6.1f} s of CPU  {gigabytes:.2f} GB, {long / clock:.1f} times as long"
        )


if __name__ == "__main__":
    main()
