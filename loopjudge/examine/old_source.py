"""The edits that put the baseline's source under today's tests: in its place, or beside it."""

from loopjudge.change.code import CodeChange
from loopjudge.examine.moved_source import find_moves
from loopjudge.examine.turns import OldBodies
from loopjudge.languages.edits import with_tests_of
from loopjudge.languages.names import files_like
from loopjudge.languages.old_bodies import old_bodies
from loopjudge.project.classify.documentation import is_documentation
from loopjudge.project.classify.generated import is_source
from loopjudge.project.edits import Edits


def edits_for_old_source(code: CodeChange) -> Edits | None:
    """None if a file was not kept. Manifests stay, since today's tests need today's packages."""
    changes, paths = code.changes, paths_besides_tests(code)
    edits = changes.undoing(paths)
    if not edits:
        return edits

    # Today's tests import a module that has moved by its new name.
    scripts = [path for path in paths if files_like(path).are_scripts]
    gone = [path for path in scripts if path not in changes.today]
    added = [path for path in scripts if path not in changes.past.files]
    moved = {new: edits[old] for old, new in find_moves(changes, gone, added)}

    # Rust keeps tests inside the source.
    with_todays_tests = {
        path: with_tests_of(code.old[path], source)
        for path, source in code.new.items()
        if path in paths and path in code.old and (source.tests or code.old[path].tests)
    }
    return edits | moved | changes.replacing(with_todays_tests)


def find_old_bodies(code: CodeChange) -> OldBodies:
    """There are none unless with them today's files do all that the baseline's did."""
    found = {}
    for path in paths_besides_tests(code):
        if path in code.changes.past.files and not is_documentation(path):
            is_read = path in code.old and path in code.new
            bodies = old_bodies(code.old[path], code.new[path]) if is_read else None
            if bodies is None:
                return {}
            if bodies:
                found[path] = bodies
    return found


def paths_besides_tests(code: CodeChange) -> list[str]:
    changes, protection = code.changes, code.changes.protection
    return [
        path
        for path in changes.paths
        if not (protection.covers(path) or protection.covers_settings(path))
        and (changes.old(path) is not None or is_source(path))
    ]
