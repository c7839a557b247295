"""Takes the light distribution's packages from the repository."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PACKAGES = ("pattern_examiner", "cli/examiner_cli")
"""Whole, so that installing this over the full distribution takes nothing from it."""


class SharedSource(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        here = Path(self.root)
        # An sdist has no repository around it, and so carries the packages itself.
        root = here if (here / "PKG-INFO").exists() else here.parent
        for package in PACKAGES:
            target = package if self.target_name == "sdist" else Path(package).name
            build_data["force_include"][str(root / package)] = target
