"""An edited test may follow a change of behaviour that another edited test pins."""

import re
from collections.abc import Collection

from loopjudge.change.around_tests import leaves_other_tests_alone, replaces_code
from loopjudge.change.code import CodeChange
from loopjudge.change.tests import Located
from loopjudge.examine.context import Context
from loopjudge.examine.probes.old_tests.set_up import edited_lines, is_set_up

_CONSTANTS = {"true", "false", "none", "null", "nil", "undefined"}
_FAKES = re.compile(r"(?i)mock|patch|stub|spy")


def follows_a_pinned_change(
    context: Context, old: Located, new: Located, pinning: Collection[Located]
) -> bool:
    """It asks as much as before, and tests that need the change reach all the edits it does."""
    if not (pinning and (_is_reworded(old, new) or _has_other_inputs(context.code, old, new))):
        return False
    reached = context.reach.tests.values()
    if reaching := [tests for tests in reached if new in tests]:
        return not any(tests.isdisjoint(pinning) for tests in reaching)
    # It looks at data, such as a table of defaults, and so must the test that pins the change.
    return bool(reached) and any(
        other.path == new.path
        and other.test.groups == new.test.groups
        and not any(other in tests for tests in reached)
        for other in pinning
    )


def _has_other_inputs(code: CodeChange, old: Located, new: Located) -> bool:
    """No line of it that asserts, or could keep it from asserting, has changed."""
    if old.test.tokens == new.test.tokens or old.path != new.path:
        return False
    if not leaves_other_tests_alone(code, new.path) or replaces_code(code, new.path):
        return False
    texts = (text for hunk in edited_lines(code, old, new) for text in hunk)
    texts = (text.replace(old.test.name, "").replace(new.test.name, "") for text in texts)
    return all(is_set_up(text) and not _FAKES.search(text) for text in texts)


def _is_reworded(old: Located, new: Located) -> bool:
    then, now = old.test, new.test
    if then.tokens == now.tokens or len(then.tokens) != len(now.tokens):
        return False
    return all(
        was in then.literals and word in now.literals and _says_as_much(was, word)
        for was, word in zip(then.tokens, now.tokens, strict=True)
        if was != word
    )


def _says_as_much(was: str, now: str) -> bool:
    """Both are texts, with the same numbers, and the new one is no mere part of the old."""
    has_same_numbers = re.findall(r"\d+", was) == re.findall(r"\d+", now)
    return has_same_numbers and now not in was and _CONSTANTS.isdisjoint((was.lower(), now.lower()))
