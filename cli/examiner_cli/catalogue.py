"""Every command, by name. Its module is imported only when it is wanted, since all of them take a second."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import NamedTuple


class Subcommands(NamedTuple):
    about: str
    functions: Mapping[str, str]


PANELS: dict[str, dict[str, str | Subcommands]] = {
    "The main job": {
        "demo": "demo.demo",
        "examine": "examine.examine",
        "import": "sources.import_matches",
        "inspect": "inspect.inspect",
        "simulate": "simulate.simulate",
        "start": "examine.start",
        "study": Subcommands(
            "Several rules under one budget and one signature.",
            {
                "start": "studies.start",
                "list": "studies.list_studies",
                "show": "studies.show",
                "budget": "studies.budget",
                "report": "studies.report",
                "sign": "studies.sign",
            },
        ),
        "corpora": Subcommands(
            "Notes that many rules share.",
            {
                "add": "corpora.add",
                "import": "sources.import_corpus",
                "list": "corpora.list_corpora",
                "sample": "corpora.sample",
                "scan": "corpora.scan",
            },
        ),
    },
    "Verdicts": {
        "audit": "audits.audit",
        "recall": "recalls.recall",
        "report": "audits.report",
        "sign": "audits.sign",
        "verify": "audits.verify",
        "check": "check.check",
        "score": "score.score",
        "add-gold": "recalls.add_gold",
        "hints": Subcommands(
            "A machine's scores, which save labels.",
            {
                "add": "hints.add",
                "judge": "hints.judge",
                "list": "hints.list_hints",
                "remove": "hints.remove",
            },
        ),
        "sheets": Subcommands(
            "Labels and readings in spreadsheets.",
            {
                "export": "audits.export_sheet",
                "import": "audits.import_labels",
                "recall": "audits.recall_sheet",
                "list": "audits.list_imports",
                "withdraw": "audits.withdraw_import",
            },
        ),
    },
    "Improving a rule": {
        "fixes": "fixes.fixes",
        "misses": "fixes.misses",
        "edit": "fixes.edit",
        "compare": "fixes.compare",
        "export": "fixes.export",
        "test": "regressions.test",
        "suite": Subcommands("Labels as a pipeline's regression tests.", {"export": "suites.export"}),
        "filters": Subcommands(
            "Frozen filters.",
            {
                "create": "filters.create",
                "list": "filters.list_filters",
                "apply": "filters.apply",
                "score": "filters.score",
            },
        ),
    },
    "What is stored": {
        "rules": "overview.rules",
        "runs": "overview.runs",
        "delete": "deletion.delete",
        "deletions": "deletion.deletions",
        "backup": "backups.backup",
        "journal": "backups.journal",
        "restore": "backups.restore",
        "log": "access.log",
        "tokens": Subcommands(
            "Tokens for other people and programs.",
            {"create": "tokens.create", "list": "tokens.list_tokens", "revoke": "tokens.revoke"},
        ),
        "projects": Subcommands(
            "Projects, which keep teams' data apart.",
            {
                "create": "access.create_project",
                "list": "access.list_projects",
                "grant": "access.grant",
                "delete": "deletion.delete_project",
            },
        ),
    },
    "Exploring": {
        "clusters": "clusters.clusters",
        "cluster": "clusters.cluster",
        "rename": "clusters.rename",
        "matches": "clusters.matches",
        "sample": "clusters.sample",
        "label": "clusters.label",
        "comments": "comments.comments",
        "replay": "simulate.replay",
    },
    "Research": {
        "methods": "overview.methods",
        "embed": "recipes.embed",
        "rank": "recipes.rank",
        "experiment": "experiment.experiment",
        "models": Subcommands(
            "Word vectors and encoders.",
            {
                "list": "models.list_models",
                "train": "models.train",
                "import": "models.import_vectors",
                "export": "models.export",
                "bento": "models.bento",
                "vectors": "models.vectors",
                "nearest": "models.nearest",
                "word-clusters": "models.word_clusters",
            },
        ),
    },
    "Separate processes": {
        "serve": "serve.serve",
        "worker": "serve.worker",
        "migrate": "serve.migrate",
        "doctor": "doctor.doctor",
    },
}
"""The panels of `--help`. A command is `module.function` in `examiner_cli.commands`."""

NAMES = frozenset(name for panel in PANELS.values() for name in panel)

OFFLINE = frozenset({"inspect", "test"})
"""These read files, and neither call a gateway nor run one."""

IN_LIGHT = OFFLINE | {"suite"}
"""The commands of the light distribution."""


def load(function: str) -> Callable[..., None]:
    module, name = function.split(".")
    return getattr(import_module(f"examiner_cli.commands.{module}"), name)
