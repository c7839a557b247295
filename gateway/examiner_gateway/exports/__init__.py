"""A dataset's matches, or its labels as a suite, in a file."""
