"""What has changed in a test file besides its tests, and whether that can bear on the others."""

import posixpath
import re
from collections.abc import Iterable

from loopjudge.change.code import CodeChange
from loopjudge.change.lines import match_lines, split_lines
from loopjudge.change.tests import Located
from loopjudge.languages.edits import with_tests_replaced
from loopjudge.languages.models import Source
from loopjudge.languages.outline import Outline
from loopjudge.languages.tokens import is_import
from loopjudge.languages.tree import tree_of

_IMPORTS_A_LIST = re.compile(
    rb"(?m)^[ \t]*(?:(?:import|from|use) [^\n({]*[({][^(){}]*[)}]|const \{[^{}]*\} = require\()"
)
_SAYS_NOTHING = re.compile(r"\W*$|\s*(?:end$|await\W*$|#(?!\[|!\[)|#\[[\w:]*test\]|/[/*]|\*)")
_GROUP = re.compile(r"\s*(?:(?:RSpec\.)?(?:describe|context|suite)\b|class |@)")
_DEFINES = re.compile(
    r"(?:\s*(?:async )?(?:def|function)|func(?: \((?:\w+ )?\*?(\w+).*?\))?|const|let|var|type)"
    r" (\w+)|(\w+) = "
)
_HOOK = re.compile(
    r"(?i)autouse|set_?up|tear_?down|@before|pytestmark|load_tests|TestMain|\binit\b"
)
# These can change any object for good.
_REFLECTS = r"(?<![.\w])(?:setattr|vars|globals)\(|__dict__|defineProperty|patch\.multiple"


def leaves_other_tests_alone(code: CodeChange, path: str) -> bool:
    """Beside its changed tests, the file differs only in imports, groups and new helpers."""
    if path not in code.old or path not in code.new:
        return False
    old, new = code.old[path], code.new[path]
    then = _lines_without(old, (versions.old for versions in code.differing_tests))
    now = _lines_without(new, (versions.new for versions in code.differing_tests))
    used = {name for test in old.tests for name in test.names}
    edited = used.intersection(_edited_names(code))
    for hunk in match_lines(then, now):
        lost, gained = (
            [line.rstrip() for line in lines if not _SAYS_NOTHING.match(line.rstrip())]
            for lines in ([then[n] for n in hunk.old], [now[n] for n in hunk.new])
        )
        if not all(map(is_import, lost)):
            return False
        words_lost = set(re.findall(r"\w+", " ".join(lost)))
        depth = min((len(line) - len(line.lstrip()) for line in gained), default=0)
        # The rest go on with what an earlier line began, which must be a new one too.
        beginnings = [line for line in gained if line[depth] not in " \t)]}"]
        if beginnings[:1] != gained[:1]:
            return False
        for line in beginnings:
            if is_import(line):
                is_inert = edited.isdisjoint(set(re.findall(r"\w+", line)) - words_lost)
            elif defines := _DEFINES.match(line):
                is_used = used.issuperset(filter(None, defines.groups()))
                is_inert = not (is_used or _HOOK.search(defines[0]))
            else:
                is_inert = bool(_GROUP.match(line)) and not (
                    line[depth] == "@" and _HOOK.search(line)
                )
            if not is_inert:
                return False
    return True


def runs_more_around_tests(code: CodeChange, path: str) -> bool:
    """As it loads or in a hook, the file does something that it did not."""
    return path not in code.old or not _run_around(code.new[path]) <= _run_around(code.old[path])


def _run_around(source: Source) -> set[str]:
    """The statements that are no import, group or definition, and the definitions that they use."""
    outline = Outline(tree_of(source.path, source.content), reads_test_code=True)
    running, defined = set[str](), dict[str, set[str]]()
    for body in (outline.top, *outline.functions):
        start = outline.with_decorators(body.node).start_byte
        head = source.content[start : body.steps[0].node.start_byte] if body.steps else b""
        is_a_helper = body.name.isidentifier() and not _HOOK.search(head.decode(errors="replace"))
        for step in body.steps:
            defines = _DEFINES.match(step.words)
            if any(test.start <= step.node.start_byte < test.end for test in source.tests):
                continue
            if name := body.name if is_a_helper else defines and (defines[2] or defines[3]):
                defined.setdefault(name, set()).add(step.words)
            elif not (is_import(step.words) or _GROUP.match(step.words)):
                running.add(step.words)
    while used := defined.keys() & {word for words in running for word in words.split()}:
        running.update(*map(defined.pop, used))
    return running


def _lines_without(source: Source, tests: Iterable[Located | None]) -> list[str]:
    own = {one.test: b"" for one in tests if one and one.path == source.path}
    return _lines(with_tests_replaced(source, own))


def _lines(content: bytes) -> list[str]:
    """With each import on one."""
    return split_lines(_IMPORTS_A_LIST.sub(lambda found: found[0].replace(b"\n", b" "), content))


def replaces_code(code: CodeChange, path: str) -> bool:
    """A new line assigns to an edited function or into a module, or names one to a mock."""
    lines = split_lines(code.new[path].content)
    hunks = code.changes.hunks(path) or []
    # pytest undoes these after the test.
    new = (lines[number] for hunk in hunks for number in hunk.new)
    text = "".join(line for line in new if not line.lstrip().startswith("monkeypatch."))
    stems = [
        posixpath.basename(one).partition(".")[0] for one in code.changed_source if one in code.old
    ]
    stems += re.findall(r"\w+", "".join(filter(is_import, _lines(code.new[path].content))))
    names, modules = (
        "|".join(map(re.escape, set(some))) or "(?!)" for some in (_edited_names(code), stems)
    )
    replacing = (
        # A keyword argument has no space, and stands at no line's start.
        rf"(?m)(?:(?:\.|^)(?:{names})\s*|\b(?:{names})\s+)=(?![=>])"
        rf"""|(?:setattr|define\w+|stub|spyOn)\b.*["':](?:{names})\b"""
        rf"""|\b(?:{names})["']\s*[\]].*=|\.(?:{names})["'].*\.start\("""
        rf"|def (?:self\.)?(?:{names})\b|{_REFLECTS}"
        rf"|(?:(?<![.\w])(?:{modules})|(?:import\w*|require)\(.*\))(?:\.\w+)+(?:\[.*\])?\s*=(?!=)"
        rf"""|modules\[["'][\w.]*\b(?:{modules})["']"""
    )
    return re.search(replacing, text) is not None


def _edited_names(code: CodeChange) -> list[str]:
    return [
        changed.function.name
        for changed in code.functions
        if changed.was and changed.was.shape != changed.function.shape
    ]
