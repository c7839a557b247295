"""The installation's judge. Only the settings say where it is, so no caller can have notes sent elsewhere."""

from examiner_common.settings import NO_JUDGE, Settings
from examiner_common.tls import web_trust
from pattern_examiner.core.errors import InputError
from pattern_examiner.judging import Judge


def open_judge(settings: Settings, seconds: float = 120, tries: int = 5) -> Judge:
    if not (settings.judge_url and settings.judge_model):
        raise InputError(NO_JUDGE)
    return Judge(
        settings.judge_url,
        settings.judge_model,
        key=settings.judge_key.get_secret_value() if settings.judge_key else "",
        parallel=settings.judge_parallel,
        max_tokens=settings.judge_tokens,
        seconds=seconds,
        tries=tries,
        trust=web_trust(settings),
    )
