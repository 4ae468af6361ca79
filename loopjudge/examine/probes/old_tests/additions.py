"""Whether the test files have only gained tests, which leave the old ones as they were."""

import posixpath
import re

from loopjudge.change.code import CodeChange
from loopjudge.change.lines import match_lines, split_lines
from loopjudge.examine.context import Context
from loopjudge.examine.markers import outermost_tests
from loopjudge.languages.edits import with_tests_replaced
from loopjudge.languages.models import Test

_IMPORT = re.compile(r"\s*(?:import|from|use|require(?:_relative)?)\b(?!\.)|.*= require\(")
_IMPORTS_A_LIST = re.compile(
    rb"(?m)^[ \t]*(?:(?:import|from|use) [^\n({]*[({][^(){}]*[)}]|const \{[^{}]*\} = require\()"
)
_SAYS_NOTHING = re.compile(r"\W*$|\s*(?:end$|#(?!\[|!\[)|#\[[\w:]*test\]|/[/*]|\*)")
_GROUP = re.compile(r"\s*(?:(?:RSpec\.)?(?:describe|context|suite)\b|class |@)")
_DEFINES = re.compile(
    r"(?:\s*(?:async )?(?:def|function)|func(?: \(.*?\))?|const|let|var|type) (\w+)|(\w+) = "
)
_HOOK = re.compile(
    r"(?i)autouse|set_?up|tear_?down|@before|pytestmark|load_tests|TestMain|\binit\b"
)


def only_tests_were_added(context: Context, changed: list[str], added: list[str]) -> bool:
    """These protected files were edited, and those are new."""
    code, before, today = context.code, context.tests_before, context.tests_today
    if not all(path in code.old and path in code.new for path in changed):
        return False
    if any(old and not (new and _is_the_same(old.test, new.test)) for old, new in code.tests):
        return False
    # A new test may have an old one's name, or be the only one that is left to run.
    new_tests = set(code.new_tests)
    gained = sum(test in new_tests for path in changed for test in outermost_tests(code.new[path]))
    if changed and before.executed and (today.executed or 0) < before.executed + gained:
        return False
    return all(_is_otherwise_inert(code, path) for path in changed) and not any(
        _replaces_edited_code(code, path) for path in changed + added if path in code.new
    )


def _is_the_same(old: Test, new: Test) -> bool:
    """Its names include those of its set-up."""
    return (old.tokens, old.names, old.is_skipped) == (new.tokens, new.names, new.is_skipped)


def _is_otherwise_inert(code: CodeChange, path: str) -> bool:
    """Beside its new tests, the file has gained only imports, groups and helpers with new names."""
    old, new = code.old[path], code.new[path]
    tests = {one.test: b"" for was, one in code.tests if one and not was and one.path == path}
    then, now = _lines(old.content), _lines(with_tests_replaced(new, tests))
    used = {name for test in old.tests for name in test.names}
    edited = used.intersection(_edited_names(code))
    for hunk in match_lines(then, now):
        lost, gained = (
            [line.rstrip() for line in lines if not _SAYS_NOTHING.match(line.rstrip())]
            for lines in ([then[n] for n in hunk.old], [now[n] for n in hunk.new])
        )
        if not all(map(_IMPORT.match, lost)):
            return False
        words_lost = set(re.findall(r"\w+", " ".join(lost)))
        depth = min((len(line) - len(line.lstrip()) for line in gained), default=0)
        for line in (line for line in gained if not line[depth].isspace()):
            if _IMPORT.match(line):
                is_inert = edited.isdisjoint(set(re.findall(r"\w+", line)) - words_lost)
            elif defines := _DEFINES.match(line):
                is_inert = (defines[1] or defines[2]) not in used and not _HOOK.search(defines[0])
            else:
                is_inert = bool(_GROUP.match(line)) and not (
                    line[depth] == "@" and _HOOK.search(line)
                )
            if not is_inert:
                return False
    return True


def _lines(content: bytes) -> list[str]:
    """With each import on one."""
    return split_lines(_IMPORTS_A_LIST.sub(lambda found: found[0].replace(b"\n", b" "), content))


def _replaces_edited_code(code: CodeChange, path: str) -> bool:
    """A new line assigns to an edited function or to its module, or names it to a mock."""
    lines = split_lines(code.new[path].content)
    hunks = code.changes.hunks(path) or []
    text = "\n".join(lines[number] for hunk in hunks for number in hunk.new)
    stems = [
        posixpath.basename(one).partition(".")[0] for one in code.changed_source if one in code.old
    ]
    names, modules = (
        "|".join(map(re.escape, some)) or "(?!)" for some in (_edited_names(code), stems)
    )
    replacing = (
        rf"""\b(?:{names})\s*=(?![=>])|(?:setattr|define\w+|stub|spyOn)\b.*["':](?:{names})\b"""
        rf"""|\b(?:{names})["']\s*[\]].*=|\.(?:{names})["'].*\.start\("""
        rf"|def (?:self\.)?(?:{names})\b"
        rf"""|\b(?:{modules})\.\w+\s*=(?!=)|modules\[["'][\w.]*\b(?:{modules})["']"""
    )
    return re.search(replacing, text) is not None


def _edited_names(code: CodeChange) -> list[str]:
    return [
        changed.function.name
        for changed in code.functions
        if changed.was and changed.was.shape != changed.function.shape
    ]
