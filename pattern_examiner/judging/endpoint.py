"""Calls to an OpenAI-compatible endpoint. No error quotes a reply, since a server may repeat the prompt in it."""

import hashlib
import json
import re
import ssl
import time
from math import nan
from typing import Any, Self

import httpx2
from pydantic import ValidationError

from pattern_examiner.core.errors import InputError
from pattern_examiner.judging.prompts import Prompt
from pattern_examiner.judging.replies import Completion

ALTERNATIVES = 20
"""The most that vLLM and Ollama list for a token."""
_MOST_BYTES = 32 * 2**20
_LONGEST_PAUSE = 60
_BUSY = {408, 429, 500, 502, 503, 504}
_REFUSED = {400, 413, 422}
"""What servers say to a prompt that is too long, or to a field that they do not know."""
_REMEDIES = {
    401: "Check its key.",
    403: "Check its key.",
    404: "Check the model's name, and that the URL ends as the server's API does, usually in /v1.",
}


class JudgeError(InputError):
    """The endpoint cannot be used as it is set up, or not now."""


class Judge:
    """A language model behind `url`, such as http://127.0.0.1:8080/v1. Excerpts of notes go there, and nowhere else.

    So it follows no redirect, and ignores the environment's proxies. `parallel` calls are under way at once. A model that
    reasons first needs more `max_tokens`. A call has `seconds`, and `tries` while the server is busy or away.
    """

    def __init__(
        self,
        url: str,
        model: str,
        *,
        key: str = "",
        parallel: int = 4,
        max_tokens: int = 4,
        seconds: float = 120,
        tries: int = 5,
        trust: ssl.SSLContext | None = None,
    ) -> None:
        if min(parallel, max_tokens, tries) < 1:
            raise InputError("parallel, max_tokens and tries must each be at least 1.")
        if not (key.isascii() and key.isprintable()):
            raise InputError("A judge's key must be printable ASCII.")
        self._url = _completions_url(url)
        self.model, self.parallel, self._max_tokens, self._tries = model, parallel, max_tokens, tries
        self.gave_logprobs = False
        """Whether any reply so far had log-probabilities."""
        self._takes_logprobs = True
        self._http = httpx2.Client(
            headers={"authorization": f"Bearer {key}"} if key else {},
            timeout=seconds,
            verify=trust or ssl.create_default_context(),
            follow_redirects=False,
            trust_env=False,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def digest(self, prompt: Prompt) -> bytes:
        """Equal for calls that should get the same answer."""
        return hashlib.sha256(json.dumps([self.model, self._max_tokens, *prompt]).encode()).digest()[:16]

    def ask(self, prompt: Prompt) -> float:
        """The probability of a yes. NaN if the server refuses this prompt, or the model says neither yes nor no."""
        plain = {
            "model": self.model,
            "messages": [{"role": role, "content": text} for role, text in prompt._asdict().items()],
            "max_tokens": self._max_tokens,
            "temperature": 0,
            "stream": False,
        }
        reply = (
            self._post(plain | {"logprobs": True, "top_logprobs": ALTERNATIVES})
            if self._takes_logprobs
            else None
        )
        if reply is None:
            if self.gave_logprobs or (reply := self._post(plain)) is None:
                return nan
            self._takes_logprobs = False
        self.gave_logprobs |= reply.has_logprobs()
        return reply.probability()

    def _post(self, body: dict[str, Any]) -> Completion | None:
        """None if it is refused."""
        pause, fault = 0.0, ""
        for attempt in range(self._tries):
            time.sleep(pause)
            pause = 2.0**attempt
            try:
                with self._http.stream("POST", self._url, json=body) as response:
                    if (status := response.status_code) not in _BUSY:
                        return None if status in _REFUSED else _completion(response)
                    fault, wanted = f"status {status}", response.headers.get("retry-after", "")
                    pause = min(int(wanted), _LONGEST_PAUSE) if re.fullmatch("[0-9]{1,9}", wanted) else pause
            except httpx2.RequestError as error:
                fault = type(error).__name__
        raise JudgeError(
            f"The judge is busy or cannot be reached ({fault}). Check that it runs, and try again."
        )


def _completions_url(url: str) -> httpx2.URL:
    try:
        if re.fullmatch(r"https?://[^\s/?#@:][^\s?#@]*", url):
            return httpx2.URL(f"{url.rstrip('/')}/chat/completions")
    except httpx2.InvalidURL:
        pass
    raise InputError("Write a judge's URL as https://host/v1 or http://host:port/v1, with no password in it.")


def _completion(response: httpx2.Response) -> Completion:
    status, data = response.status_code, bytearray()
    if 300 <= status < 400:
        raise JudgeError(
            f"The judge redirects (status {status}), and notes follow no redirect. Give its own URL."
        )
    if status != 200:
        raise JudgeError(f"The judge answers with status {status}. {_REMEDIES.get(status, 'See its log.')}")
    for chunk in response.iter_bytes():
        if len(data := data + chunk) > _MOST_BYTES:
            break
    try:
        return Completion.model_validate_json(data)
    except ValidationError:
        raise JudgeError(f"The judge's reply is no chat completion. {_REMEDIES[404]}") from None
