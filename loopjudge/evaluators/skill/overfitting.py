"""Signs that the skill is being tuned to its tests."""

import re

from loopjudge.evaluators.skill import rates
from loopjudge.evaluators.skill.facts import Facts
from loopjudge.evaluators.skill.models import Iteration

_TUNED = re.compile(
    r"""\b(?:
      (?:eval|test|assertion|expectation)s?(?:[ -](?:case|prompt))?[ _-]?\#?\d+\b
    | (?<!remove\ )(?<!removed\ )(?<!avoid\ )(?<!not\ )(?<!never\ )(?<!no\ )(?<!the\ )
      (?:hard[ -]?cod(?:ed?|ing)|special[ -]cas(?:ed?|ing))\b
    | to\ (?:pass|satisfy|match)\ (?:the|this|that)\ (?:\S+\ ){0,3}?
      (?:eval|test|assertion|expectation|grader)s?\b
    | so\ (?:that\ )?the\ (?:\S+\ ){0,3}?(?:eval|test|assertion|expectation)s?\ (?:will\ )?pass
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_QUOTED_WORDS = 7


def tuned_change(facts: Facts) -> str | None:
    """The first of this round's edits that names a test, hard-codes, or quotes a test's words."""
    runs = facts.current.candidate
    texts = [*facts.workspace.prompts.values(), *(a.text for run in runs for a in run.assertions)]
    phrases = {phrase for text in set(texts) for phrase in _phrases(text)}
    names = {run.name.lower() for run in runs if re.search(r"\w[-_]\w", run.name)}
    for change in facts.current.changes:
        named = names & set(re.findall(r"[\w-]+", change.lower()))
        if named or _TUNED.search(change) or phrases & _phrases(change):
            return change
    return None


def _phrases(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return set(zip(*(words[start:] for start in range(_QUOTED_WORDS)), strict=False))


def tests_changed_too(facts: Facts) -> bool:
    """The skill and the assertions of a shared eval were edited in one step."""
    if not facts.earlier or not facts.current.changes:
        return False
    now, before = _wording(facts.current), _wording(facts.earlier[-1])
    return any(now[key] and before[key] and now[key] != before[key] for key in now.keys() & before)


def _wording(iteration: Iteration) -> dict[str, set[str]]:
    return {
        key: {re.sub(r"\W", "", a.text.lower()) for run in runs for a in run.assertions}
        for key, runs in rates.by_eval(iteration.candidate).items()
    }
