"""The test files on which a change to the protected files can bear."""

from loopjudge.change.around_tests import replaces_code, runs_more_around_tests
from loopjudge.change.code import CodeChange
from loopjudge.change.importers import find_borrowers, find_importing_tests
from loopjudge.change.users import find_users, may_serve_any_test
from loopjudge.languages.names import files_like, language_of
from loopjudge.project.classify.documentation import is_documentation
from loopjudge.project.classify.protected import file_of_tests, holds_tests, steers_the_runner


def find_affected(code: CodeChange, changed: list[str], added: list[str]) -> set[str] | None:
    """Besides those that changed themselves. None if it may be any."""
    changes = code.changes
    if any(
        steers_the_runner(path) or path in changes.protection.scripts
        for path in changed + added
        if not (path in changed and holds_tests(path))
    ):
        return None
    users = find_users(code, [path for path in changed if not file_of_tests(path, changes.today)])
    if users is None:
        return None
    users |= find_borrowers(code, users.union(filter(holds_tests, changed)), code.is_test)
    if any(may_serve_any_test(code, path) for path in users):
        return None
    if not any(_may_patch(code, path, changed) for path in changed + added):
        return users
    # Imports tell who uses the changed source only if all of it is code.
    source = [
        path
        for path in changes.paths
        if not (path in changed or path in added or is_documentation(path))
    ]
    return users | find_importing_tests(code, source) if all(map(language_of, source)) else None


def _may_patch(code: CodeChange, path: str, changed: list[str]) -> bool:
    """It may alter the source for the tests of other files."""
    if path not in code.changes.today or not (language_of(path) or holds_tests(path)):
        return False
    # Each of Go's packages is tested in a process of its own.
    if files_like(path).are_compiled_by_folder:
        return False
    return (
        path not in code.new
        or replaces_code(code, path)
        or (path in changed and runs_more_around_tests(code, path))
    )
