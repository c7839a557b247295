"""Hints: fields of scores, and the judge. They steer the draws, and count in no figure."""
