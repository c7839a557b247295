"""A package, so that it is found before a `tests` that some dependency installs by mistake."""
