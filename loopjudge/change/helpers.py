"""New functions that only give a name to a few lines of an edit."""

import re
from collections.abc import Collection, Container, Iterable

from loopjudge.change.functions import ChangedFunction
from loopjudge.change.tests import Located
from loopjudge.change.uses import use_pattern

# In all the helpers. More than this is a feature of its own.
_MAX_STATEMENTS = 15


def find_helpers(
    functions: Iterable[ChangedFunction], tests: Collection[Located], old_paths: Container[str]
) -> list[ChangedFunction]:
    """An old function calls them, directly or not, and none of these tests does.

    They are counted by file, or together where all the files were there before.
    """
    tested = {name for located in tests for name in located.test.names}
    files: dict[str, list[ChangedFunction]] = {}
    for changed in functions:
        if changed.statements:
            files.setdefault(changed.source.path, []).append(changed)
    together = [changed for path in files if path in old_paths for changed in files[path]]
    return [helper for some in (*files.values(), together) for helper in _among(some, tested)]


def _among(functions: list[ChangedFunction], tested: set[str]) -> list[ChangedFunction]:
    helpers: list[ChangedFunction] = []
    callers = [changed for changed in functions if not changed.is_new]
    rest = [each for each in functions if each.is_new and each.function.name not in tested]
    while callers:
        naming = _by_word(callers)
        called = {
            new.entry: new
            for new in rest
            if any(_calls(caller, new) for caller in naming.get(new.function.name, ()))
        }
        callers, rest = list(called.values()), [new for new in rest if new.entry not in called]
        helpers += callers
    return helpers if sum(len(each.statements) for each in helpers) <= _MAX_STATEMENTS else []


def _by_word(functions: list[ChangedFunction]) -> dict[str, list[ChangedFunction]]:
    """By each word of their new statements."""
    naming: dict[str, list[ChangedFunction]] = {}
    for changed in functions:
        for word in set(re.findall(rb"\w+", _new_code(changed))):
            naming.setdefault(word.decode(), []).append(changed)
    return naming


def _calls(caller: ChangedFunction, new: ChangedFunction) -> bool:
    """The caller has its name. In its own file or class, that is enough."""
    name, owner = new.function.name, new.function.owner
    if caller.source.path == new.source.path or (owner and owner == caller.function.owner):
        return True
    return bool(use_pattern(name, [(new.source.path, owner)]).search(_new_code(caller)))


def _new_code(changed: ChangedFunction) -> bytes:
    return b"\n".join(changed.source.content[one.start : one.end] for one in changed.statements)
