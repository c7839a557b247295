"""Gold annotations, which are a dataset like any other: scoring against them, and adding them to audits."""
