"""The client's methods that store notes and matches."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from pattern_examiner.client.connection import Connection
from pattern_examiner.client.uploading import read_source, scan, send, send_dataset
from pattern_examiner.core.matches import Document, Match
from pattern_examiner.core.progress import Progress, silent
from pattern_examiner.formats import MatchOptions, NoteOptions
from pattern_examiner.patterns.engines import Engine, translate
from pattern_examiner.transport.chunks import record_chunks
from pattern_examiner.transport.messages import to_struct
from pattern_examiner.v1 import (
    rules_pb2,
    uploads_pb2,
)
from pattern_examiner.v1.uploads_pb2 import SampleNotesRequest, Upload

_SAMPLE_SECONDS = 1800


class Storing(Connection):
    def upload(
        self,
        records: Iterable[Document | Match],
        rule: str,
        *,
        title: str = "",
        pattern: str = "",
        tag: str = "",
        guideline: str = "",
        answers: str | None = None,
        answered_by: str | None = None,
        corpus: str = "",
        engine: Engine | None = None,
        allow_empty: bool = False,
    ) -> rules_pb2.Dataset:
        """Store a rule's matches, all or none. The same matches again give the same dataset, with its labels.

        Add a `Document` for each note without a match. Another `pattern`, `tag` or `guideline` makes a new
        version of the rule. `answers` names a metadata field to import as hints, which steer the draws. They count as
        true only if `answered_by` names the person who gave them.
        What `read_records` and `read_matches` give brings its own `answers`, and its count of skipped rows.
        With `corpus`, the name of a stored one, the matches are in its notes, and no note is sent.
        The `pattern` of another `engine`, by default the one that the records were read with, is stored translated.
        With `allow_empty`, a rule without a match gets a dataset too, whose recall a study can measure.
        """
        pattern = as_stored(pattern, engine, records)
        upload = Upload(title=title, rule=rule, pattern=pattern, tag=tag, guideline=guideline, corpus=corpus)
        upload.allow_empty = allow_empty
        return self.dataset(send_dataset(self.uploads, upload, records, answers, answered_by).result)

    def upload_rules(
        self,
        records: Iterable[Document | Match],
        rule_field: str = "rule",
        *,
        title: str = "",
        tag: str = "",
        guidelines: Mapping[str, str] | None = None,
        corpus: str = "",
        allow_empty: bool = False,
    ) -> dict[str, rules_pb2.Dataset]:
        """Store a pipeline's output, all or none, as a dataset for each value of the metadata's `rule_field`.

        They share one corpus, and come by their rules' titles, as do `guidelines`. A rule that has a guideline there,
        even "", and no match needs `allow_empty`. The rest is as in `upload`.
        """
        if by_rule := getattr(records, "by_rule", None):
            by_rule(rule_field)
        rules = [
            uploads_pb2.ExpectedRule(title=rule, guideline=one) for rule, one in (guidelines or {}).items()
        ]
        upload = Upload(
            title=title, tag=tag, corpus=corpus, rule_field=rule_field, rules=rules, allow_empty=allow_empty
        )
        return {
            one.rule: one for one in map(self.dataset, send_dataset(self.uploads, upload, records).results)
        }

    def sample(self, dataset: str, share: float | None = None) -> rules_pb2.Dataset:
        """A random share of a dataset's patients as a dataset of its own, for a recall audit or a study of a large one.

        Notes without a patient are taken singly. The default share has about 100 MB of text. The same share of a
        corpus is always the same notes.
        """
        request = SampleNotesRequest(parent=dataset, share=share)
        return self.dataset(self.uploads.SampleNotes(request, timeout=_SAMPLE_SECONDS).dataset)

    def scan(
        self,
        corpus: str,
        patterns: Mapping[str, str],
        *,
        title: str = "",
        tag: str = "",
        guidelines: Mapping[str, str] | None = None,
        engine: Engine | Mapping[str, Engine | None] | None = None,
        allow_empty: bool = False,
        progress: Progress = silent,
    ) -> dict[str, rules_pb2.Dataset]:
        """Run regexes over a stored corpus, on the server. All mappings are by the rule's title.

        `engine` is the one that they were written for, or each rule's own.
        Nothing is stored if one of them is bad or, without `allow_empty`, finds no match.
        """
        uploads = [
            Upload(
                title=title, rule=rule, pattern=pattern, tag=tag, guideline=(guidelines or {}).get(rule, "")
            )
            for rule, pattern in patterns.items()
        ]
        for upload in uploads:
            upload.allow_empty = allow_empty
            if own := engine.get(upload.rule) if isinstance(engine, Mapping) else engine:
                upload.options["engine"] = own
        return dict(
            zip(patterns, map(self.dataset, scan(self.uploads, corpus, uploads, progress)), strict=True)
        )

    def upload_corpus(self, documents: Iterable[Document], title: str) -> str:
        """Store documents, for any number of rules or to train word vectors on. Returns the corpus's name."""
        return send(
            self.uploads, Upload(kind=uploads_pb2.UPLOAD_KIND_CORPUS, title=title), record_chunks(documents)
        ).result

    def import_matches(
        self,
        source: str,
        rule: str = "",
        *,
        pattern: str = "",
        rule_field: str = "",
        title: str = "",
        tag: str = "",
        guideline: str = "",
        corpus: str = "",
        allow_empty: bool = False,
        skip_bad_rows: str | Path | None = None,
        progress: Progress = silent,
        **options: object,
    ) -> dict[str, rules_pb2.Dataset]:
        """Have workers read a file or a folder where it lies, all or none. Returns the datasets by their rules' titles.

        `source` is a path in the project's folder under the setting IMPORT_URL, such as "exports/2024".
        Give a `rule`, or the `rule_field` that names each match's. `skip_bad_rows` is a file here, to list them in.
        `options` are the fields of `MatchOptions`, and the rest is as in `upload`.
        """
        upload = Upload(
            kind=uploads_pb2.UPLOAD_KIND_DATASET,
            source=source,
            title=title or source[-300:],
            rule=rule,
            rule_field=rule_field,
            pattern=pattern,
            tag=tag,
            guideline=guideline,
            corpus=corpus,
            allow_empty=allow_empty,
            options=to_struct(MatchOptions.parse(options).model_dump(exclude_defaults=True)),
        )
        listed = None if skip_bad_rows is None else Path(skip_bad_rows)
        names = read_source(self.uploads, upload, listed, progress).results
        return {one.rule: one for one in map(self.dataset, names)}

    def import_corpus(
        self, source: str, *, title: str = "", progress: Progress = silent, **options: object
    ) -> str:
        """As `import_matches`, for notes alone. `options` are the fields of `NoteOptions`. Returns the corpus's name."""
        upload = Upload(
            kind=uploads_pb2.UPLOAD_KIND_CORPUS,
            source=source,
            title=title or source[-300:],
            options=to_struct(NoteOptions.parse(options).model_dump(exclude_defaults=True)),
        )
        return read_source(self.uploads, upload, None, progress).result


def as_stored(pattern: str, engine: Engine | None, records: object) -> str:
    """A dataset's regex must find its matches again, for fixes and comparisons."""
    findings = getattr(records, "findings", None)
    engine = engine or (findings.options.engine if findings else None)
    return translate(pattern, engine) if engine else pattern
