"""Matches whose contexts are the same word for word, as in templated notes. A reviewer is offered their own answer."""

import hashlib
import json
from collections.abc import Mapping

from pattern_examiner.core.tokens import composed, tokenize

REACH = 300
_TOKENS = 20
"""On each side, as the default recipe reads."""


def context_key(left: str, matched: str, right: str, extracted: Mapping[str, str], rule: str = "") -> str:
    """The same for one rule's matches that differ only in spacing, or further off."""
    around = tokenize(left[-REACH:])[-_TOKENS:], tokenize(right[:REACH])[:_TOKENS]
    touches = left[-1:].strip(), right[:1].strip()  # "5 mg" inside "25 mg" is another matter
    said = json.dumps([rule, around, touches, composed(matched), sorted(extracted.items())])
    return hashlib.sha256(said.encode()).hexdigest()[:20]
