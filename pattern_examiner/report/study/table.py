"""A study's table for a paper or a spreadsheet, with its flow of counts and its methods."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from pattern_examiner.core.errors import InputError
from pattern_examiner.core.quoting import in_markdown
from pattern_examiner.formats.io.escaping import csv_text, printable, xlsx_text
from pattern_examiner.report.figures import Interval
from pattern_examiner.report.study.document import StudyReport
from pattern_examiner.report.study.figures import Row
from pattern_examiner.report.study.wording import TITLES, goal_in_words
from pattern_examiner.report.styles import STYLES, percent, percent_down, percent_up

Value: TypeAlias = str | float | Interval | None
Table: TypeAlias = list[dict[str, Value]]
"""Rows by their columns' titles. A figure without an estimate is None, and one that was not asked for is left out."""


def write_table(report: StudyReport, file_format: str) -> bytes:
    """CSV holds one table, with the counts beside the figures. The others have every section, and the methods."""
    if file_format not in TABLE_FORMATS:
        raise InputError(f"A table's format is one of {', '.join(TABLE_FORMATS)}, not {file_format[:20]!r}.")
    return TABLE_FORMATS[file_format](report)


def _sections(report: StudyReport) -> dict[str, Table]:
    evidence, rows = report.evidence, report.figures.rows
    before = {row.name: row for row in report.figures.previous}
    sections: dict[str, Table] = {
        "Figures": [
            {
                "Rule": row.name,
                "Version": one.rule.version,
                **_figures(row, before.get(row.name)),
                "Goal": goal_in_words(one.goal),
                "Verdict": row.verdict or "",
                "Minutes on matches": round(one.minutes, 1),
            }
            for row, one in zip(rows, evidence.rules, strict=True)
        ],
        "Flow": [
            {
                "Rule": row.name,
                "Notes": evidence.notes,
                **({"Patients": evidence.patients} if evidence.patients else {}),
                **{f"Flagged {level}s": count for level, count in row.flagged.items()},
                "Matches": row.matches,
                "Matches labelled": row.labelled,
                "Labelled OK": row.ok,
                "Passages": report.figures.passages,
                "Passages read": row.read,
                "Misses marked": row.marked,
            }
            for row in rows
        ],
        "Attributes": [
            {
                "Rule": row.name,
                "Field": one.name,
                "Checked": one.checked,
                "Right": one.right,
                **{
                    "Said {}, is {}".format(*cell.split("_")): share
                    for cell, share in (one.table or {}).items()
                },
            }
            for row in rows
            for one in row.attributes
        ],
        "Subgroups": [
            {
                "Rule": row.name,
                "Field": field.name,
                "Value": group.name,
                **{TITLES[name]: share for name, share in group.figures.items()},
            }
            for row in rows
            for field in row.fields
            for group in field.groups
        ],
    }
    return {title: table for title, table in sections.items() if table}


def _figures(row: Row, before: Row | None) -> dict[str, Value]:
    columns: dict[str, Value] = {}
    for name, share in row.figures.items():
        columns[TITLES[name]] = share
        if before and name in before.figures:
            columns[f"{TITLES[name]} before"] = before.figures[name]
    return columns


def _paragraphs(report: StudyReport) -> dict[str, Sequence[str]]:
    signed, time = report.signature, STYLES["time"](report.made.isoformat())
    signer = (
        f"Signed by {', '.join(filter(None, (signed.signer, signed.role)))}" if signed else "Not signed. Made"
    )
    source = f"{signer} on {time}. The report's evidence digest is {report.digests['evidence']}."
    return {"Methods": [report.methods], "Limits": report.limits, "Source": [source]}


def _columns(table: Table) -> list[str]:
    return list(dict.fromkeys(column for row in table for column in row))


def _numbers(table: Table) -> list[list[Value]]:
    """With a header. A figure takes three columns, as shares from 0 to 1."""
    shares = {
        column
        for row in table
        for column, value in row.items()
        if value is None or isinstance(value, Interval)
    }

    def cells(column: str, value: Value) -> Iterable[Value]:
        if isinstance(value, Interval):
            return (round(end, 6) for end in (value.value, value.low, value.high))
        return [None] * 3 if column in shares else [value]

    ends = ("", ", low", ", high")
    header: list[Value] = [
        column + end for column in _columns(table) for end in ends[: 3 if column in shares else 1]
    ]
    return [
        header,
        *([cell for column in _columns(table) for cell in cells(column, row.get(column))] for row in table),
    ]


def _csv(report: StudyReport) -> bytes:
    sections, text = _sections(report), io.StringIO()
    table = [figures | flow for figures, flow in zip(sections["Figures"], sections["Flow"], strict=True)]
    csv.writer(text).writerows(
        [csv_text(printable(cell)) if isinstance(cell, str) else cell for cell in row]
        for row in _numbers(table)
    )
    return text.getvalue().encode("utf-8-sig")  # Excel needs the BOM to see UTF-8


def _xlsx(report: StudyReport) -> bytes:
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    book, file = Workbook(), io.BytesIO()
    book.remove(book.worksheets[0])
    sheets = {title: _numbers(table) for title, table in _sections(report).items()}
    sheets["Methods"] = [[title, text] for title, texts in _paragraphs(report).items() for text in texts]
    for title, rows in sheets.items():
        sheet, is_prose = book.create_sheet(title), title == "Methods"
        for number, row in enumerate(rows, 1):
            for column, value in enumerate(row, 1):
                cell = sheet.cell(
                    number, column, xlsx_text(printable(value)) if isinstance(value, str) else value
                )
                if isinstance(value, str):
                    cell.data_type = "s"  # openpyxl takes =A1 for a formula
                cell.font = Font(bold=(column if is_prose else number) == 1)
                cell.alignment = Alignment(wrap_text=True, vertical="top")
                sheet.column_dimensions[get_column_letter(column)].width = (
                    120 if is_prose and column == 2 else 16
                )
    book.save(file)
    return file.getvalue()


def _markdown(report: StudyReport) -> bytes:
    def text(value: Value) -> str:
        if isinstance(value, Interval):
            ends = f" ({percent_down(value.low)} to {percent_up(value.high)})" * (value.low < value.high)
            return percent(value.value) + ends
        if isinstance(value, str):
            return in_markdown(value)
        return "no estimate" if value is None else f"{value:,}"

    blocks = [
        f"# {text(report.evidence.title)}",
        "Figures stand with their 95% intervals. One without is an exact count.",
    ]
    for title, table in _sections(report).items():
        columns = _columns(table)
        rows = [
            columns,
            ["---"] * len(columns),
            *([text(row.get(column, "")) for column in columns] for row in table),
        ]
        blocks += [f"## {title}", "\n".join(f"| {' | '.join(row)} |" for row in rows)]
    for title, paragraphs in _paragraphs(report).items():
        blocks += [f"## {title}", *map(text, paragraphs)]
    return ("\n\n".join(blocks) + "\n").encode()


TABLE_FORMATS: dict[str, Callable[[StudyReport], bytes]] = {"csv": _csv, "xlsx": _xlsx, "md": _markdown}
