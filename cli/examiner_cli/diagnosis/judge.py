"""The language model that judges matches. It is asked about a made-up sentence, and sent no note."""

from collections.abc import Iterator
from math import isnan
from urllib.parse import urlsplit

from examiner_cli.diagnosis.findings import ANSWER_SECONDS, Finding
from examiner_common.settings import PREFIX, Settings
from pattern_examiner.core.matches import Match

_EXAMPLE = Match("example", "example", "BP 120/80 at rest.", 3, 9)


def check_judge(settings: Settings) -> Iterator[Finding]:
    """Only the embedder's workers need to reach it, and audits go on without it, so this only warns."""
    from examiner_common.judge import open_judge
    from pattern_examiner.judging import JudgeError
    from pattern_examiner.judging.prompts import about_match, instructions

    url = urlsplit(str(settings.judge_url))
    if url.scheme == "http" and url.hostname not in ("127.0.0.1", "::1", "localhost"):
        yield Finding(
            "warning", f"Notes would reach {url.hostname} unencrypted.", "Put the judge behind HTTPS."
        )
    with open_judge(settings, seconds=3 * ANSWER_SECONDS, tries=1) as judge:
        try:
            answer = judge.ask(about_match(instructions("A blood pressure."), _EXAMPLE))
        except JudgeError as error:
            yield Finding("warning", str(error), f"Check {PREFIX}JUDGE_* where the embedder's workers run.")
            return
    if isnan(answer):
        remedy = f"Check {PREFIX}JUDGE_MODEL. If it reasons first, raise {PREFIX}JUDGE_TOKENS."
        yield Finding("warning", f"{judge.model} says neither yes nor no.", remedy)
    else:
        how = "with" if judge.gave_logprobs else "without"
        yield Finding("ok", f"{judge.model} answers, {how} log-probabilities.")
