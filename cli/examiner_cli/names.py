"""A dataset by its rule's title, or a study by its own, for people who would rather not copy a name."""

import re

from examiner_cli.output import err, say
from pattern_examiner.client import Client
from pattern_examiner.core.errors import InputError
from pattern_examiner.v1.models_pb2 import Corpus, ListCorporaRequest
from pattern_examiner.v1.rules_pb2 import Dataset, ListRulesRequest
from pattern_examiner.v1.studies_pb2 import ListStudiesRequest, Study

HELP = "A dataset's name; or a rule's title, or TITLE@VERSION, for its newest audited dataset."
_UNDER_WAY = 31


def resolve(client: Client, name: str) -> str:
    """A resource's name stays as it is."""
    if re.match(r"(audits|clusterings|comparisons|datasets)/", name):
        return name
    numbered = re.fullmatch(r"(.+)@([0-9]+)", name)
    for title, number in [(name, None), *([(numbered[1], int(numbered[2]))] if numbered else [])]:
        for rule in client.rules.ListRules(ListRulesRequest(title=title)).rules if title.strip() else ():
            versions = [version for version in rule.versions if number in (None, version.number)]
            if datasets := [dataset for version in versions for dataset in version.datasets]:
                return _choose(datasets).name
    raise InputError(f"There is no dataset, rule or version {name!r}. `pattern-examiner rules` lists them.")


def find_corpus(client: Client, name: str) -> Corpus:
    name = name if name.startswith("corpora/") else client.dataset(resolve(client, name)).corpus
    for corpus in client.every(client.models.ListCorpora, ListCorporaRequest()):
        if corpus.name == name:
            return corpus
    raise InputError(f"There is no corpus {name!r}. `pattern-examiner corpora list` lists them.")


def every_study(client: Client) -> list[Study]:
    """Newest first, without their figures."""
    return list(client.every(client.studies.ListStudies, ListStudiesRequest()))


def resolve_study(client: Client, name: str) -> str:
    if name.startswith("studies/"):
        return name
    found = [one.name for one in every_study(client) if one.title == name]
    if not found:
        raise InputError(f"There is no study {name!r}. `pattern-examiner study list` lists them.")
    if len(found) > 1:
        raise InputError(f"Several studies are called {name!r}. Name one, newest first: {', '.join(found)}.")
    return found[0]


def resolve_either(client: Client, name: str) -> str:
    """A dataset or a study. A rule's title goes before a study's."""
    try:
        return name if name.startswith("studies/") else resolve(client, name)
    except InputError:
        if any(one.title == name for one in every_study(client)):
            return resolve_study(client, name)
        raise


def _choose(datasets: list[Dataset]) -> Dataset:
    """Not last night's batch, nor a version that was only tried, until its audit is under way."""

    def rank(one: Dataset) -> tuple[int, ...]:
        progress = (
            min(one.draw_count, _UNDER_WAY) if one.draw_count > 1 else 0
        )  # the first is shown unanswered
        return bool(one.match_count), progress, bool(one.audit), one.create_time.ToNanoseconds()

    chosen = max(datasets, key=rank)
    if chosen.version.number > 1 or len(datasets) > 1:
        say(f"Using version {chosen.version.number}, {chosen.title}: {chosen.name}", err)
    return chosen
