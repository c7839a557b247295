"""An edit's preview through the gateway, beside the bare scan with Python's `re`.

    python benchmarks/preview.py NOTES [--notes 10000]

The folder's notes are repeated until there are enough. Each figure is the least of five tries.
"""

import argparse
import re
import tempfile
import timeit
from itertools import cycle
from pathlib import Path

from examiner_cli.session import open_session
from pattern_examiner import Document
from pattern_examiner.formats import find_matches, read_corpus
from pattern_examiner.v1.fixes_pb2 import Edit, PreviewEditRequest

EDITS = [
    (r"\d+(\.\d+)?\s?mg", r"\d+(\.\d+)?\s?mg(?!/d[lL])"),
    (r"(?P<high>\d{2,3})/(?P<low>\d{2,3})", r"(?<!/)\b(?P<high>\d{2,3})/(?P<low>\d{2,3})\b(?!/)"),
    (r"\b[A-Z]{2,5}\b", r"\b(?!CT\b)[A-Z]{2,5}\b"),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--notes", type=int, default=10_000)
    options = parser.parse_args()
    texts = cycle([note.text for note in read_corpus(options.folder)])
    notes = [Document(str(number), next(texts)) for number in range(options.notes)]
    with tempfile.TemporaryDirectory() as home, open_session(0, Path(home)) as session:
        for old, new in EDITS:
            dataset = session.client.upload([*notes, *find_matches(notes, old)], "Benchmark", pattern=old)
            request = PreviewEditRequest(parent=dataset.name, edit=Edit(pattern=new))

            def preview(request: PreviewEditRequest = request) -> None:
                if session.client.fixes.PreviewEdit(request).searched_documents != len(notes):
                    raise SystemExit("The preview did not reach every note.")

            def scan(pattern: re.Pattern[str] = re.compile(new)) -> None:
                [hit.span() for note in notes for hit in pattern.finditer(note.text)]

            ours, bare = (min(timeit.repeat(work, number=1, repeat=5)) for work in (preview, scan))
            print(
                f"{dataset.match_count:7,} matches  preview {ours:.2f} s  scan {bare:.2f} s  ratio {ours / bare:.2f}  {new}"
            )


if __name__ == "__main__":
    main()
