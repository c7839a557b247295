"""Notes and their matches as JSON lines, with each text written once."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from numbers import Integral
from pathlib import Path
from typing import Annotated, Any, Self, TypeAlias

from pattern_examiner.core.matches import Document, Match
from pattern_examiner.core.private_files import private_file
from pattern_examiner.saving.parts import Part


@dataclass(frozen=True, eq=False, repr=False)
class Notes:
    """A corpus, and lists of matches by name. A match need not lie in the corpus."""

    documents: list[Document]
    matches: Mapping[str, Sequence[Match]]

    def save(self, folder: Path) -> None:
        """Write plain files into an existing folder."""
        texts = {document.id: document.text for document in self.documents}

        def rows(matches: Sequence[Match]) -> Iterator[dict[str, Any]]:
            for match in matches:
                row = _row(match, Match)
                if texts.get(match.document_id) == match.text:
                    del row["text"]
                texts[match.document_id] = match.text
                yield row

        _write_lines(folder / "notes.jsonl", (_row(document, Document) for document in self.documents))
        _write_lines(folder / "names.jsonl", self.matches)
        for number, matches in enumerate(self.matches.values()):
            _write_lines(folder / f"matches.{number}.jsonl", rows(matches))

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Open what `save` wrote. The matches of a note share its string."""
        documents = [Document(**row) for row in _read_lines(folder / "notes.jsonl")]
        texts = {document.id: document.text for document in documents}

        def match(row: dict[str, Any]) -> Match:
            if "text" in row:
                texts[row["document_id"]] = row.pop("text")
            return Match(**row, text=texts[row["document_id"]])

        matches = {
            name: list(map(match, _read_lines(folder / f"matches.{number}.jsonl")))
            for number, name in enumerate(_read_lines(folder / "names.jsonl"))
        }
        return cls(documents, matches)


NotesPart: TypeAlias = Annotated[Notes, Part(Notes.save, Notes.load)]


def _row(one: object, kind: type[Document | Match]) -> dict[str, Any]:
    return {field.name: getattr(one, field.name) for field in fields(kind)}


def _plain(value: object) -> object:
    """Frames bring NumPy's integers and dates. The methods read a field of the metadata as its string."""
    if isinstance(value, Mapping):
        return dict(value)
    return int(value) if isinstance(value, Integral) else str(value)


def _write_lines(path: Path, rows: Iterable[object]) -> None:
    # As escapes, two stray surrogates would come back as one character, and shift every offset after them.
    encode = json.JSONEncoder(ensure_ascii=False, default=_plain).encode
    with private_file(path) as file:
        file.writelines(f"{encode(row)}\n".encode(errors="surrogatepass") for row in rows)


def _read_lines(path: Path) -> Iterator[Any]:
    with path.open("rb") as file:
        yield from (json.loads(line.decode(errors="surrogatepass")) for line in file)
