"""From a chat completion to the probability of a yes. Nothing else of a reply is kept."""

import re
from math import exp, nan

from pydantic import BaseModel

SAID = 0.95
"""What a plain yes counts for, from a server that gives no log-probabilities."""
_SUREST = 1e-4
_WORDS = {"yes": True, "no": False}


class _Token(BaseModel):
    token: str
    logprob: float | None = None
    """llama.cpp writes null for a probability of 0."""

    @property
    def probability(self) -> float:
        return exp(self.logprob) if self.logprob is not None and self.logprob <= 1 else 0


class _Position(_Token):
    top_logprobs: list[_Token] | None = None


class _Logprobs(BaseModel):
    content: list[_Position] | None = None


class _Message(BaseModel):
    content: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None


class _Choice(BaseModel):
    message: _Message
    logprobs: _Logprobs | None = None


class Completion(BaseModel):
    """The part of a reply that vLLM, llama.cpp and Ollama share."""

    choices: list[_Choice]

    def has_logprobs(self) -> bool:
        return any(one.logprobs and one.logprobs.content for one in self.choices)

    def probability(self) -> float:
        """P(yes), given that the answer is yes or no. NaN if the reply has neither."""
        if not self.choices:
            return nan
        message, logprobs = self.choices[0].message, self.choices[0].logprobs
        thought, ended, answer = (message.content or "").rpartition("</think>")
        said = _WORDS.get(_first_word(answer))
        words = [one for one in (logprobs and logprobs.content) or () if _first_word(one.token)]
        if thought or ended or "<think>" in answer or message.reasoning or message.reasoning_content:
            # The tokens may begin with the reasoning, in which a yes or a no is not the answer.
            words = [one for one in words if said is not None and _WORDS.get(_first_word(one.token)) is said][
                -1:
            ]
        if words and (found := _among_alternatives(words[0])) is not None:
            return min(max(found, _SUREST), 1 - _SUREST)
        return nan if said is None else SAID if said else 1 - SAID


def _among_alternatives(position: _Position) -> float | None:
    listed = {one.token: one.probability for one in (*(position.top_logprobs or ()), position)}
    yes, no = (
        sum(p for token, p in listed.items() if _WORDS.get(_first_word(token)) is answer)
        for answer in (True, False)
    )
    if not yes + no:
        return None
    # An answer that is not listed is no likelier than the last that is, nor than all that the list leaves.
    unlisted = min(*listed.values(), max(1 - sum(listed.values()), 0))
    yes, no = yes or unlisted, no or unlisted
    return yes / (yes + no)


def _first_word(text: str) -> str:
    """Some servers write the space before a token as Ġ or ▁."""
    word = re.search(r"[^\W_]+", text.lstrip("ĠĊ▁"))
    return word[0].lower() if word else ""
