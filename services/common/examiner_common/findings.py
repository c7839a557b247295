"""Results of jobs that quote the notes. They are artifacts, since a job's row holds no note text."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from examiner_common.jobs.work import Work


def save_findings(work: Work, **findings: object) -> None:
    work.save(
        "findings",
        lambda folder: (folder / "findings.json").write_text(json.dumps(findings), encoding="utf-8"),
    )


def load_findings(folder: Path) -> Mapping[str, Any]:
    return json.loads((folder / "findings.json").read_text(encoding="utf-8"))
