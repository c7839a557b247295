"""What an edit of a regex would do to a dataset."""

from collections.abc import Iterator
from itertools import islice, starmap

from examiner_common.artifacts import ArtifactStore
from examiner_gateway.context import Context
from examiner_gateway.corpora.documents import documents_of, load_texts, scanning_turn
from examiner_gateway.datasets.matches import in_context
from examiner_gateway.datasets.tables import Dataset
from examiner_gateway.fixes.searched import notes_of, notes_with_places
from examiner_gateway.labels.answers import counted_labels
from examiner_gateway.labels.carrying import known_answers
from examiner_gateway.labels.messages import answer_to_proto, answered_matches
from examiner_gateway.resources import check_text, find
from examiner_gateway.uploads.versions import save_pattern
from pattern_examiner.core.errors import InputError
from pattern_examiner.core.matches import Document
from pattern_examiner.fixes.applying import apply_fixes, is_right_in, parse_condition
from pattern_examiner.misses import add_terms
from pattern_examiner.patterns.compiling import compile_pattern
from pattern_examiner.patterns.editing import EXAMPLES, answer_for, compare_pattern
from pattern_examiner.patterns.engines.editing import read_edited
from pattern_examiner.patterns.portability import python_re_error
from pattern_examiner.transport.messages import from_struct
from pattern_examiner.v1 import fixes_pb2 as pb

SAVE_SECONDS = 30
MAX_SAVED_MATCHES = 300_000
"""More would not be stored within a call's deadline."""

MAX_PATTERN = 100_000
MAX_FIXES = 100
_BATCH_CHARACTERS = 10_000_000
_CHECKED_NOTES = 1000
"""How many are searched for a second reading of a typed regex. A preview follows each keystroke."""


def preview(
    context: Context, name: str, edit: pb.Edit, seconds: float, *, saving: bool = False
) -> tuple[Dataset, pb.EditPreview]:
    with context.database.read() as session:
        dataset = find(session, Dataset, name)
        labels, known = counted_labels(session, dataset.id), known_answers(session, dataset)
        with scanning_turn():
            batches = _batches(notes_of(context.artifacts, documents_of(dataset.corpus)))
            typed = _typed(context.artifacts, dataset, edit)
            pattern = _edited(typed or dataset.version.pattern, edit, batches, saving)
            documents = notes_with_places(session, context.artifacts, dataset)
            found = compare_pattern(pattern, documents, seconds, known)
        gone = [labels[index].said for index in found.removed if index in labels]
        texts = load_texts(session, dataset.corpus_id, {document_id for document_id, _ in found.examples})
        answers = {
            (note, place): answer_for(known, note, texts[note], place) for note, place in found.examples
        }
        come = list(answers.values())
        shown = sorted(
            found.removed, key=lambda index: (index not in labels, index in labels and not labels[index].ok)
        )
        message = pb.EditPreview(
            pattern=pattern,
            python_re_error=python_re_error(pattern),
            searched_documents=found.searched,
            kept_count=found.kept,
            renamed_count=found.renamed,
            added_count=found.added,
            removed_count=len(found.removed),
            removed_ok=gone.count("ok"),
            removed_nok=gone.count("nok"),
            added_ok=come.count("ok"),
            added_nok=come.count("nok"),
            removed=answered_matches(session, dataset, shown[:EXAMPLES]),
        )
        examples = sorted(found.examples, key=lambda where: not answers[where])[:EXAMPLES]
    for where in examples:
        document_id, (start, end, values) = where
        match = in_context(texts[document_id], start, end)
        match.document_id = document_id
        match.extracted.update(dict(values))
        match.answer = answer_to_proto(answers[where] or "withdrawn")
        message.added.append(match)
    return dataset, message


def _typed(artifacts: ArtifactStore, dataset: Dataset, edit: pb.Edit) -> str:
    """The regex that the edit starts from, in Python's syntax. Empty if that is the dataset's own."""
    if not check_text("The pattern", edit.pattern, MAX_PATTERN):
        return ""
    first = islice(notes_of(artifacts, documents_of(dataset.corpus)), _CHECKED_NOTES)
    return read_edited(edit.pattern, edit.engine, dataset.version.pattern, starmap(Document, first))


def _edited(pattern: str, edit: pb.Edit, batches: Iterator[list[str]], saving: bool) -> str:
    """The first batch of notes decides how the edit is written, so what is saved is what was shown."""
    if not pattern:
        raise InputError(
            "This rule was uploaded without a regex. Give one, or upload the new version's matches."
        )
    compile_pattern(check_text("The pattern", pattern, MAX_PATTERN))
    if len(edit.fixes) > MAX_FIXES:
        raise InputError(f"An edit takes at most {MAX_FIXES} fixes. Save a version in between.")
    check_text("The terms", "".join(edit.terms), MAX_PATTERN)
    texts = next(batches, []) if edit.terms or edit.fixes else []
    pattern = check_text("The pattern", add_terms(pattern, list(edit.terms), texts=texts), MAX_PATTERN)
    if not edit.fixes:
        return pattern
    given = tuple(parse_condition(from_struct(condition)) for condition in edit.fixes)
    fixed = apply_fixes(pattern, given, texts)
    # A fix that kept its form was checked on the whole corpus when it was suggested.
    if saving and fixed.conditions != given and not all(is_right_in(fixed, more) for more in batches):
        raise InputError(
            "In some of the later notes, this regex does not drop exactly what its fixes say. Save the fixes alone "
            "first, and make the other changes to that version."
        )
    return check_text("The pattern", str(fixed), MAX_PATTERN)


def _batches(documents: Iterator[tuple[str, str]]) -> Iterator[list[str]]:
    batch, size = [], 0
    for _, text in documents:
        batch.append(text)
        if (size := size + len(text)) > _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    yield batch


def save_edit(context: Context, request: pb.SaveVersionRequest) -> str:
    """Returns the name of the new version's dataset."""
    source, tried = preview(context, request.parent, request.edit, SAVE_SECONDS, saving=True)
    if tried.pattern == source.version.pattern:
        raise InputError("The pattern is unchanged, so there is nothing to save.")
    count = tried.kept_count + tried.added_count
    if tried.searched_documents < source.corpus.document_count or count > MAX_SAVED_MATCHES:
        raise InputError(
            f"A version is saved here if its search takes under {SAVE_SECONDS} seconds and finds at most "
            f"{MAX_SAVED_MATCHES:,} matches. Import the notes again with this pattern."
        )
    if not count:
        raise InputError("The pattern finds no matches, so there is nothing to save.")
    if not (tried.added_count or tried.removed_count or tried.renamed_count):
        raise InputError("The pattern finds the same matches as before, so there is nothing to save.")
    return save_pattern(context, source, tried.pattern)
