"""Prints what the Python that runs this has installed: its packages' names, and their megabytes."""

import json
from importlib.metadata import distributions

packages = [one for one in distributions() if one.name not in ("pip", "setuptools")]
size = sum(file.locate().stat().st_size for one in packages for file in one.files)
names = sorted(one.name.lower() for one in packages)
print(json.dumps({"packages": len(names), "megabytes": round(size / 1e6), "names": names}))
