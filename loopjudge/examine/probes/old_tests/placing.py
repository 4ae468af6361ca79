"""From a name among the original form's failures to the test or the file that it stands for."""

import re

from loopjudge.change.tests import Located, find_test
from loopjudge.examine.context import Context
from loopjudge.examine.probes.old_tests.original_form import OriginalRun
from loopjudge.examine.probes.old_tests.row import WHOLE_COMMAND
from loopjudge.examine.probes.old_tests.today import edited_pairs, is_idle


def owner_of(context: Context, name: str) -> Located | None:
    new_form = {old: new for old, new in context.code.tests if old}
    if old := find_test(name, list(new_form)):
        return old
    # Some logs name assertions, not tests. A test that no longer runs may have made this one.
    lost = [
        old for old, new in new_form.items() if not is_idle(old) and (new is None or is_idle(new))
    ]
    candidates = [old for old in lost if name in old.test.literals]
    candidates += [old for old in lost if new_form[old]]
    if not edited_pairs(context) and not any(map(context.removed.used_by, lost)):
        candidates += lost
    return next(iter(candidates), None)


def is_gone(context: Context, name: str, file: str) -> bool:
    """For a test that we cannot find: its file was removed, and no new one has its title."""
    files, title = context.files, re.split(r" [>›] |::|: ", name)[-1]
    todays = (files.new(path) or b"" for path in files.paths if context.code.is_test(path))
    is_removed = file in context.code.old and file not in files.today
    return is_removed and not any(title.encode(errors="replace") in text for text in todays)


def file_of(context: Context, name: str, original: OriginalRun) -> str:
    title, read = name.encode(errors="replace"), context.files.old
    holders = [path for path in original.changed if path in name or title in (read(path) or b"")]
    holders = holders or original.changed
    return holders[0] if len(holders) == 1 else ""


def is_a_unit(name: str, original: OriginalRun) -> bool:
    """It stands for a file that did not load, or for a runner that did not get to its tests."""
    if name == WHOLE_COMMAND:
        return original.tests.runner is not None
    return name in original.tests.load_errors
