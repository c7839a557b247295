"""Whether a corpus and a rule's matches can give a recall."""

from collections.abc import Sequence
from hashlib import sha256

from pattern_examiner.core.errors import InputError
from pattern_examiner.core.matches import Document, Match
from pattern_examiner.core.wording import advice


def check_corpus(documents: Sequence[Document], matches: Sequence[Match], *, whole: bool = False) -> None:
    """Raise `InputError` unless these are the notes that the rule ran on. `whole` vouches that none was left out."""
    texts: dict[str, str] = {}
    for document in documents:
        if document.id in texts:
            raise InputError(f"Two of the notes have the id {document.id!r}. Give each an id of its own.")
        texts[document.id] = document.text
    for number, match in enumerate(matches):
        if texts.get(match.document_id) != match.text:
            fault = "has another text in" if match.document_id in texts else "is missing from"
            raise InputError(
                f"The note {match.document_id!r} of match {number} {fault} the corpus. "
                "Give the corpus that the rule was run on."
            )
        if not 0 <= match.start <= match.end <= len(match.text):
            raise InputError(
                f"Match {number} has the span {match.start}–{match.end}, which is not in its note."
            )
    written = {name for name, text in texts.items() if text.strip()}
    if not written:
        raise InputError("The notes are blank, so there is nothing to read. Check the corpus.")
    if not whole and written <= {match.document_id for match in matches}:
        raise only_matched_notes()


def only_matched_notes() -> InputError:
    return InputError(
        advice(
            "Every note holds a match, so the notes without one may have been left out, which would make the recall "
            "look too high. Give every note that the rule was run on, or say that this corpus is whole, with <whole>."
        )
    )


def fingerprint(documents: Sequence[Document], matches: Sequence[Match]) -> str:
    """Changes with the notes' ids, texts or order, and with the matches' spans."""
    digest = sha256()
    for document in documents:
        digest.update(f"{document.id!r} {len(document.text)} {document.text}".encode(errors="surrogatepass"))
    for match in matches:
        digest.update(f"{match.document_id!r} {match.start} {match.end}".encode())
    return digest.hexdigest()
