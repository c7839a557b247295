"""Deals drawn matches out to reviewers, and has more drawn when they run short."""
