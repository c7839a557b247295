"""A rule's labels as its regression tests. They need no server."""

from pattern_examiner.suites.results import Change, RuleResult, SuiteResult
from pattern_examiner.suites.running import assert_no_regression, run_suite
from pattern_examiner.suites.suite import Suite, read_suite

__all__ = ["Change", "RuleResult", "Suite", "SuiteResult", "assert_no_regression", "read_suite", "run_suite"]
