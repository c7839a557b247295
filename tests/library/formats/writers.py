"""Notes with spans, written in every format. A note is `(text, [(start, end), ...])`.

Each writer takes a folder, the notes and the unit of the offsets, and returns the path to read.
"""

import csv
import gzip
import json
import re
from functools import partial
from itertools import chain

NOTES = [
    ("🙂\r\n\r\nBP 120/80, süda 135/85", [(8, 14), (21, 27)]),
    ('Давление: "a  b\t<b>"; =1+1', [(11, 19), (22, 26)]),
]
_WIDTHS = {"utf16": ("utf-16-le", 2), "bytes": ("utf-8", 1), "characters": ("utf-32-le", 4)}


def spans_of(notes):
    return [(text, *span) for text, spans in notes for span in spans]


def _counted(text, offset, unit):
    codec, width = _WIDTHS[unit]
    return len(text[:offset].encode(codec)) // width


def _marks(text, spans, unit):
    return [
        {"start": _counted(text, start, unit), "end": _counted(text, end, unit), "text": text[start:end]}
        for start, end in spans
    ]


def _rows(notes, unit):
    for number, (text, spans) in enumerate(notes):
        for mark in _marks(text, spans, unit):
            yield {"document_id": f"n{number}", **mark, "text": text, "match": mark["text"]}


def save_rows(path, rows):
    """A table in the format that the name shows."""
    kind, rows = path.name.split(".")[1], iter(rows)
    if kind == "parquet":
        import pyarrow as pa
        from pyarrow.parquet import write_table

        write_table(pa.Table.from_pylist(list(rows)), path, row_group_size=5000)
    elif kind == "xlsx":
        from openpyxl import Workbook
        from openpyxl.cell import WriteOnlyCell

        def cell(value):
            if not isinstance(value, str):
                return value
            # As Excel escapes what XML cannot hold.
            text = WriteOnlyCell(
                sheet, re.sub("[\0-\x08\x0b-\x1f\ufffe\uffff]", lambda c: f"_x{ord(c[0]):04X}_", value)
            )
            text.data_type = "s"
            return text

        book, first = Workbook(write_only=True), next(rows)
        sheet = book.create_sheet("Matches")
        for values in chain([first], (row.values() for row in chain([first], rows))):
            sheet.append(list(map(cell, values)))
        book.save(path)
    else:
        with (gzip.open if path.suffix == ".gz" else open)(path, "wt", encoding="utf-8", newline="") as file:
            if kind == "json":
                json.dump(list(rows), file, indent=1)
            elif kind == "jsonl":
                file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
            else:
                first = next(rows)
                writer = csv.DictWriter(file, first, delimiter="\t" if kind == "tsv" else ",")
                writer.writeheader()
                writer.writerows(chain([first], rows))
    return path


def table(name, folder, notes, unit="characters"):
    return save_rows(folder / name, _rows(notes, unit))


def kwic(folder, notes, unit="characters"):
    rows = (
        {"left_context": text[:start], "content": text[start:end], "right_context": text[end:]}
        for text, start, end in spans_of(notes)
    )
    return save_rows(folder / "kwic.csv", rows)


def prodigy(folder, notes, unit="characters"):
    tasks = (
        {
            "text": text,
            "spans": [mark | {"label": "BP"} for mark in _marks(text, spans, unit)],
            "answer": "accept",
        }
        for text, spans in notes
    )
    return save_rows(folder / "tasks.jsonl", tasks)


def spacy(folder, notes, unit="characters"):
    docs = (
        {
            "text": text,
            "ents": [],
            "spans": {
                "sc": [
                    {"start": m["start"], "end": m["end"], "label": "BP"} for m in _marks(text, spans, unit)
                ]
            },
        }
        for text, spans in notes
    )
    return save_rows(folder / "docs.jsonl", docs)


def estnltk(folder, notes, unit="characters"):
    def layer(marks):
        return {
            "name": "bp",
            "spans": [{"base_span": [m["start"], m["end"]], "annotations": [{}]} for m in marks],
        }

    texts = (
        {"text": text, "meta": {}, "layers": [layer(_marks(text, spans, unit))]} for text, spans in notes
    )
    return save_rows(folder / "texts.jsonl", texts)


def label_studio(folder, notes, unit="characters"):
    def result(mark):
        return {
            "type": "labels",
            "value": mark | {"text": " ".join(mark["text"].split()) or " ", "labels": ["BP"]},
        }

    tasks = (
        {
            "id": n,
            "data": {"text": text},
            "annotations": [{"result": list(map(result, _marks(text, spans, unit)))}],
        }
        for n, (text, spans) in enumerate(notes)
    )
    return save_rows(folder / "project.json", tasks)


def brat(folder, notes, unit="characters"):
    for number, (text, spans) in enumerate(notes):
        lines = (
            f"T{n}\tBP {mark['start']} {mark['end']}\t{' '.join(mark['text'].split())}\n"
            for n, mark in enumerate(_marks(text, spans, unit), 1)
        )
        (folder / f"{number:06}.txt").write_bytes(text.encode("utf-8-sig"))
        (folder / f"{number:06}.ann").write_bytes("".join(lines).encode())
    return folder


def omop(folder, notes, unit="characters"):
    save_rows(
        folder / "NOTE.csv", ({"note_id": f"n{n}", "note_text": text} for n, (text, _) in enumerate(notes))
    )
    rows = (
        {
            "note_nlp_id": n,
            "note_id": row["document_id"],
            "offset": row["start"],
            "lexical_variant": row["match"],
        }
        for n, row in enumerate(_rows(notes, unit))
    )
    return save_rows(folder / "NOTE_NLP.csv", rows)


WRITERS = {
    **{
        kind: partial(table, f"m.{kind}")
        for kind in ("jsonl", "json", "csv", "tsv", "csv.gz", "xlsx", "parquet")
    },
    **{writer.__name__: writer for writer in (kwic, prodigy, spacy, estnltk, label_studio, brat, omop)},
}
