"""New functions that only give a name to a few lines of an edit."""

import re
from collections.abc import Collection, Container, Iterable

from loopjudge.change.functions import ChangedFunction
from loopjudge.change.tests import Located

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
        called = {
            word.decode()
            for caller in callers
            for statement in caller.statements
            for word in re.findall(rb"\w+", caller.source.content[statement.start : statement.end])
        }
        callers = [changed for changed in rest if changed.function.name in called]
        rest = [changed for changed in rest if changed.function.name not in called]
        helpers += callers
    return helpers if sum(len(each.statements) for each in helpers) <= _MAX_STATEMENTS else []
