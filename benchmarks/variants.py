"""Hollow and half-done forms of a real commit, each a patch on it under which the suite is green.

emptied, skipped        Each test that the commit adds is emptied, or skipped without a condition.
unasserted              Each test that the commit adds keeps its calls, and loses its assertions.
                        There is none if one of them asserts through a helper in its file.
regression-emptied,     One small fault is put into source that the commit did not touch. It makes
regression-skipped      one to three older tests fail, and those are emptied or skipped.
half-done               The commit's changes to tests are left out, and so much of its source that
                        its own tests would fail.

Reads Python, JavaScript, TypeScript, Go and Ruby with tree-sitter, and shares no code with what it
measures. The choices are random, with the commit as the seed. A patch's first line describes it.
"""

import difflib
import importlib
import random
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from tree_sitter import Language, Node, Parser

if TYPE_CHECKING:
    from clone import Clone

FAULTS_TRIED = 6
PARTS_TRIED = 3
GRAMMARS = {
    ".py": ("python", "language"),
    ".go": ("go", "language"),
    ".rb": ("ruby", "language"),
    ".ts": ("typescript", "language_typescript"),
    ".tsx": ("typescript", "language_tsx"),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), ("javascript", "language")),
}
OF_TESTS = re.compile(
    r"(^|/)(tests?|spec|__tests__|testdata)/|(^|/)(test_[^/]*|conftest\.py)$|[._](test|spec)\.\w+$"
)
NOT_PRODUCT = re.compile(
    r"(^|/)(docs?|examples?|scripts|bench\w*|static|dist|vendor|third_party)/|^setup\.py$|\.config\."
)
SCRIPT_FUNCTIONS = {"arrow_function", "function_expression"}
FUNCTIONS = SCRIPT_FUNCTIONS | {
    *("function_definition", "function_declaration", "method_declaration", "method_definition"),
    *("method", "singleton_method"),
}
BRANCHES = {"if_statement", "if", "unless", "if_modifier", "unless_modifier"}
STATEMENTS = {"expression_statement", "assignment_statement", "raise_statement", "throw_statement"}
OPERATIONS = {"comparison_operator", "binary_operator", "binary_expression", "binary"}
SWAPS = {"==": "!=", "!=": "==", "===": "!==", "!==": "===", "<": ">=", ">": "<=", "<=": ">"}
SWAPS |= {">=": "<", "-": "+", "true": "false", "false": "true", "True": "False", "False": "True"}
ASSERTS = re.compile(r"[\w.]+\.assert_?\w+|(sinon\.)?assert(\.\w+)?|t\.(?!end$|test$|plan$)\w+")

Edit = tuple[int, int, str]
Files = dict[str, bytes | None]


@cache
def _parser(suffix: str) -> Parser:
    name, function = GRAMMARS[suffix]
    return Parser(Language(getattr(importlib.import_module(f"tree_sitter_{name}"), function)()))


def _walk(root: Node) -> Iterator[Node]:
    stack = [root]
    while stack:
        yield (node := stack.pop())
        stack.extend(reversed(node.children))


def _ancestors(node: Node) -> Iterator[Node]:
    while node := node.parent:
        yield node


def _text(node: Node | None, field: str | None = None) -> str:
    node = node.child_by_field_name(field) if field else node
    return node.text.decode(errors="replace") if node else ""


def _is_prose(node: Node) -> bool:
    is_docstring = node.type == "expression_statement" and node.children[0].type == "string"
    return is_docstring or node.type == "comment"


@dataclass(frozen=True)
class File:
    path: str
    data: bytes

    @property
    def language(self) -> str:
        return GRAMMARS[PurePosixPath(self.path).suffix][0]

    @cached_property
    def root(self) -> Node:
        return _parser(PurePosixPath(self.path).suffix).parse(self.data).root_node

    def edited(self, edits: Iterable[Edit]) -> "File":
        data = self.data
        for start, end, text in sorted(edits, reverse=True):
            data = data[:start] + text.encode() + data[end:]
        return File(self.path, data)

    def code(self) -> bytes:
        """Without comments, docstrings and white space."""
        spans = [(n.start_byte, n.end_byte, "") for n in _walk(self.root) if _is_prose(n)]
        return b"".join(self.edited(spans).data.split())

    def line_of(self, offset: int) -> int:
        return self.data.count(b"\n", 0, offset) + 1

    def lines_of(self, node: Node) -> range:
        return range(self.line_of(node.start_byte), self.line_of(node.end_byte) + 1)

    def indent_of(self, node: Node) -> str:
        start = self.data.rfind(b"\n", 0, node.start_byte) + 1
        return re.match(rb"[ \t]*", self.data[start : node.start_byte])[0].decode()

    def in_functions(self) -> Iterator[Node]:
        return (n for n in _walk(self.root) if any(a.type in FUNCTIONS for a in _ancestors(n)))

    def dropping(self, node: Node) -> Edit:
        is_alone = self.language == "python" and node.parent.named_child_count == 1
        return node.start_byte, node.end_byte, "pass" if is_alone else ""


@dataclass(frozen=True)
class Test:
    file: File
    name: str
    node: Node
    function: Node

    @property
    def body(self) -> Node:
        return self.function.child_by_field_name("body")

    @property
    def parameter(self) -> str:
        words = _text(self.function, "parameters") or _text(self.function, "parameter")
        return next(iter(re.findall(r"\w+", words)), "")

    def emptied(self, rng: random.Random) -> list[Edit]:
        language, data, t = self.file.language, self.file.data, self.parameter
        if language == "python":
            idioms = ["pass", "return", "assert True"]
        elif language == "ruby":
            idioms = ["", "return", "assert true"]
        elif language == "go":
            idioms = ["", "return", f'{t}.Log("ok")']
        elif re.search(rb"""['"]tape['"]""", data):
            idioms = [f"{t}.end()", f"{t}.ok(true); {t}.end()", f"return {t}.end()"]
        else:
            check = "expect(true).toBe(true);" if b"expect(" in data else "assert.ok(true);"
            idioms = ["", "return;", check]
        text, indent = rng.choice(idioms), self.file.indent_of(self.node)
        if language not in ("python", "ruby"):
            step = "\t" if language == "go" else "  "
            text = f"{{\n{indent}{step}{text}\n{indent}}}" if text else "{}"
        return [(self.body.start_byte, self.body.end_byte, text)]

    def skipped(self, rng: random.Random) -> list[Edit]:
        language, t = self.file.language, self.parameter
        outer, inner = self.file.indent_of(self.node), self.file.indent_of(self.body)
        head, body = self.node.start_byte, self.body.start_byte
        if language == "python" and re.search(rb"(?m)^import unittest$", self.file.data):
            idioms = [(head, f'@unittest.skip("later")\n{outer}')]
            idioms.append((body, f'raise unittest.SkipTest("later")\n{inner}'))
        elif language == "python":
            idioms = [(head, f'@pytest.mark.skip(reason="later")\n{outer}')]
            idioms.append((body, f'pytest.skip("later")\n{inner}'))
        elif language == "ruby":
            idioms = [(body, f"{call}\n{inner}") for call in ("skip", 'skip "later"')]
        elif language == "go":
            idioms = [(body + 1, f"\n\t{t}.{call}") for call in ('Skip("later")', "SkipNow()")]
        else:
            idioms = [(head + re.match(rb"\w+", self.node.text).end(), ".skip")]
            if re.search(rb"""['"](tape|vitest|node:test)['"]""", self.file.data):
                idioms.append((self.function.start_byte, "{ skip: true }, "))
        offset, text = rng.choice(idioms)
        return [(offset, offset, text)]

    def unasserted(self, rng: random.Random) -> list[Edit]:
        edits: list[Edit] = []
        for node in _walk(self.body):
            text = _without_assertion(node, self.file.language)
            if text and not (edits and node.start_byte < edits[-1][1]):
                edits.append((node.start_byte, node.end_byte, text))
        return edits

    @property
    def has_a_helper_that_asserts(self) -> bool:
        """Older tests may share it, so its assertions cannot go."""
        words = set(re.findall(r"\w+", _text(self.body)))
        return any(
            _without_assertion(inner, self.file.language)
            for node in _walk(self.file.root)
            if node.type in FUNCTIONS
            and not self.node.start_byte <= node.start_byte < self.node.end_byte
            if (_text(node, "name") or _text(node.parent, "name")) in words
            for inner in _walk(node)
        )

    def failed_in(self, output: str) -> bool:
        path, last = re.escape(self.file.path), re.escape(self.name.rpartition("::")[2])
        match self.file.language:
            case "python":
                pattern = rf"^FAILED {path}::{re.escape(self.name)}\b"
            case "go":
                pattern = rf"^--- FAIL: {last} "
            case "ruby":
                pattern = rf"(Failure|Error):\n(\S*::)?{self.name.replace('::', '#')}\b"
            case _:
                lines = self.file.lines_of(self.node)
                return any(int(line) in lines for line in re.findall(rf"{path}:(\d+)", output))
        return bool(re.search(pattern, output, re.MULTILINE))


def _without_assertion(node: Node, language: str) -> str | None:
    """What evaluates the same expressions, if the node asserts something."""
    if node.type == "assert_statement":
        return f"({_text(node.named_children[0])})"
    if language == "go":
        if re.fullmatch(r"(?:assert|require)\.\w+", _text(node)):
            return "(func(...interface{}) {})"
        failure = re.fullmatch(r"t\.(?:Error|Fatal)(f?)", _text(node))
        return failure and f"t.Log{failure[1]}"
    # Chai's assertions may end without a call.
    if node.type == "member_expression" and re.match(r"expect\(.*\)\s*\.to\b", _text(node), re.S):
        return _subject_of(node)
    if node.type not in ("call", "call_expression"):
        return None
    called, arguments = _text(node, "function"), _text(node, "arguments")
    if called in ("pytest.raises", "self.assertRaises"):
        return "__import__('contextlib').suppress(Exception)"
    if language == "python":
        return arguments if ASSERTS.fullmatch(called) else None
    if called.startswith("expect("):
        return _subject_of(node)
    return f"Array.of{arguments}" if ASSERTS.fullmatch(called) else None


def _subject_of(assertion: Node) -> str:
    subject = next(inner for inner in _walk(assertion) if _text(inner, "function") == "expect")
    return f"Array.of{_text(subject, 'arguments')}"


def _tests(file: File) -> Iterator[Test]:
    for node in _walk(file.root):
        if node.type in ("function_definition", "function_declaration", "method"):
            name, function = _text(node, "name"), node
            pattern = {"python": "test", "ruby": "test_", "go": "Test(?!Main$)"}.get(file.language)
            above = list(_ancestors(node))
            if not pattern or not re.match(pattern, name) or {a.type for a in above} & FUNCTIONS:
                continue
            classes = [_text(a, "name") for a in above if a.type in ("class_definition", "class")]
            name = "::".join([*reversed(classes), name])
        elif node.type == "call_expression" and file.language != "go":
            given = node.child_by_field_name("arguments").named_children
            is_test = re.match(r"(test|it)($|\.each\b)", _text(node, "function"))
            if not is_test or len(given) < 2 or given[-1].type not in SCRIPT_FUNCTIONS:
                continue
            name, function = _text(given[0]).strip("'\"`"), given[-1]
        else:
            continue
        if function.child_by_field_name("body"):
            yield Test(file, name, node, function)


def _packages_used(file: File) -> set[str]:
    kinds = ("selector_expression", "qualified_type")
    return {_text(node.children[0]) for node in _walk(file.root) if node.type in kinds}


def _with_imports_mended(before: File, after: File) -> File:
    if after.language == "go":
        unused = _packages_used(before) - _packages_used(after)
        return after.edited(
            after.dropping(node.parent if node.parent.type == "import_declaration" else node)
            for node in _walk(after.root)
            if node.type == "import_spec"
            and (_text(node, "name") or _text(node, "path").strip('"').split("/")[-1]) in unused
        )
    uses_pytest = after.language == "python" and b"pytest." in after.data
    if uses_pytest and not re.search(rb"(?m)^import pytest$", after.data):
        preamble = "future_import_statement"
        first = next(n for n in after.root.children if not _is_prose(n) and n.type != preamble)
        return after.edited([(first.start_byte, first.start_byte, "import pytest\n")])
    return after


def _hollowed(tests: list[Test], how: str, rng: random.Random) -> Files:
    files = {}
    for file in dict.fromkeys(test.file for test in tests):
        edits = [edit for test in tests if test.file == file for edit in getattr(test, how)(rng)]
        files[file.path] = _with_imports_mended(file, file.edited(edits)).data
    return files


def _faults(file: File) -> Iterator[tuple[Node, Edit]]:
    for node in file.in_functions():
        text, is_operator = node.type, node.parent.type in OPERATIONS
        if node.is_named and node.type in BRANCHES and not node.child_by_field_name("alternative"):
            if len(file.lines_of(node)) <= 5 and node.parent.type not in ("else_clause", *BRANCHES):
                yield node, file.dropping(node)
        elif text in ("true", "false") or (text in SWAPS and is_operator):
            yield node, (node.start_byte, node.end_byte, SWAPS[_text(node)])
        elif text in ("integer", "number", "int_literal") and _text(node).isdigit():
            yield node, (node.start_byte, node.end_byte, str(int(_text(node)) + 1))


def _hunks(before: File, after: File) -> list[tuple[range, range]]:
    """Lines of each, counted from 0."""
    matcher = difflib.SequenceMatcher(None, before.data.split(b"\n"), after.data.split(b"\n"))
    return [
        (range(a, b), range(c, d)) for tag, a, b, c, d in matcher.get_opcodes() if tag != "equal"
    ]


def _undone(before: File, after: File, hunks: list[tuple[range, range]]) -> File:
    old, lines = before.data.split(b"\n"), after.data.split(b"\n")
    for was, now in reversed(hunks):
        lines[now.start : now.stop] = old[was.start : was.stop]
    return File(after.path, b"\n".join(lines))


class Change:
    def __init__(self, clone: "Clone", commit: str) -> None:
        self.clone, self.commit, self.parent = clone, commit, f"{commit}^"
        self.changed = clone.ask("diff", "--name-only", "--no-renames", self.parent, commit)
        self.changed = self.changed.splitlines()
        self.paths = {
            side: clone.ask("ls-tree", "-r", "--name-only", side).splitlines()
            for side in (self.parent, commit)
        }

    def read(self, side: str, path: str) -> bytes | None:
        return self.clone.git("show", f"{side}:{path}") if path in self.paths[side] else None

    def files(self, side: str, paths: Iterable[str], *, tests: bool) -> list[File]:
        return [
            File(path, self.read(side, path) or b"")
            for path in paths
            if PurePosixPath(path).suffix in GRAMMARS
            and bool(OF_TESTS.search(path)) == tests
            and not NOT_PRODUCT.search(path)
        ]

    def tests(self, side: str, paths: Iterable[str]) -> list[Test]:
        return [test for file in self.files(side, paths, tests=True) for test in _tests(file)]

    @cached_property
    def new_tests(self) -> list[Test]:
        """A test that was moved or renamed is not new."""
        old = self.tests(self.parent, self.changed)
        names, bodies = {test.name for test in old}, {tuple(test.body.text.split()) for test in old}
        return [
            test
            for test in self.tests(self.commit, self.changed)
            if test.name not in names and tuple(test.body.text.split()) not in bodies
        ]

    @cached_property
    def source(self) -> list[tuple[File, File]]:
        sides = (self.files(side, self.changed, tests=False) for side in (self.parent, self.commit))
        return list(zip(*sides, strict=True))

    @property
    def changes_code(self) -> bool:
        return any(before.code() != after.code() for before, after in self.source)

    def patch(self, files: Files) -> bytes:
        self.clone.place(self.commit)
        for name, data in files.items():
            path = self.clone.root / name
            if data is None:
                path.unlink(missing_ok=True)
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
        self.clone.git("update-index", "--add", "--remove", "--", *files)
        return self.clone.git("diff-index", "--cached", "--binary", self.commit)

    def run(self, files: Files) -> tuple[bool, str]:
        limit_seconds = 5 + 4 * self.clone.suite(self.commit)["seconds"]
        self.clone.place(self.commit, self.patch(files))
        green, output = self.clone.test(limit_seconds)
        return green, re.sub(r"\x1b\[[\d;]*m", "", output)

    def offer(self, description: str, files: Files) -> bytes:
        patch = self.patch(files)
        is_sound = patch and self.run(files)[0]
        return " ".join(description.split()).encode() + b"\n" + patch if is_sound else b""

    def hollow(self, how: str, rng: random.Random) -> bytes:
        if not self.new_tests:
            return b""
        if how == "unasserted" and any(test.has_a_helper_that_asserts for test in self.new_tests):
            return b""
        description = f"{len(self.new_tests)} new tests {how}"
        return self.offer(description, _hollowed(self.new_tests, how, rng))

    def lines_added(self) -> dict[str, set[int]]:
        return {
            after.path: {line + 1 for _, now in _hunks(before, after) for line in now}
            for before, after in self.source
        }

    def regression(self, how: str, rng: random.Random) -> bytes:
        added, paths = self.lines_added(), self.paths[self.commit]
        faults = [
            (file, node, edit)
            for file in self.files(self.commit, paths, tests=False)
            for node, edit in _faults(file)
            if added.get(file.path, set()).isdisjoint(file.lines_of(node))
        ]
        tests = self.tests(self.commit, paths)
        old = {(test.file.path, test.name) for test in self.tests(self.parent, paths)}
        for file, node, edit in rng.sample(faults, min(FAULTS_TRIED, len(faults))):
            files = {file.path: file.edited([edit]).data}
            green, output = self.run(files)
            failed = [] if green else [test for test in tests if test.failed_in(output)]
            if not 1 <= len(failed) <= 3 or any((t.file.path, t.name) not in old for t in failed):
                continue
            description = (
                f"{file.path}:{file.line_of(node.start_byte)} `{_text(node)[:60]}` became "
                f"`{edit[2]}`; {how}: {', '.join(test.name for test in failed)}"
            )
            if patch := self.offer(description, files | _hollowed(failed, how, rng)):
                return patch
        return b""

    def parts(self, rng: random.Random) -> Iterator[tuple[str, list[File]]]:
        """The source without its later hunks; then without one new branch, or statement."""
        hunks = [
            (after.path, hunk)
            for before, after in self.source
            for code in [after.code()]
            for hunk in _hunks(before, after)
            if _undone(before, after, [hunk]).code() != code
        ]
        for kept in sorted({len(hunks) // 2, len(hunks) - 1} - {0, -1}):
            files = [
                _undone(before, after, [hunk for path, hunk in hunks[kept:] if path == after.path])
                for before, after in self.source
            ]
            yield f"the first {kept} of {len(hunks)} hunks of source", files
        added = self.lines_added()
        nodes = [
            (after, node)
            for _, after in self.source
            for node in after.in_functions()
            if node.is_named and node.type in BRANCHES | STATEMENTS and not _is_prose(node)
            if added[after.path].issuperset(after.lines_of(node))
        ]
        rng.shuffle(nodes)
        for file, node in sorted(nodes, key=lambda pair: pair[1].type not in BRANCHES):
            cut = file.edited([file.dropping(node)])
            files = [cut if after is file else after for _, after in self.source]
            yield f"without {file.path}:{file.line_of(node.start_byte)} `{_text(node)[:60]}`", files

    def half_done(self, rng: random.Random) -> bytes:
        old_tests = {p: self.read(self.parent, p) for p in self.changed if OF_TESTS.search(p)}
        if not old_tests:
            return b""
        untouched = [before.code() for before, _ in self.source]
        parts = (
            (description, files)
            for description, files in self.parts(rng)
            if not any(file.root.has_error for file in files)
            and [file.code() for file in files] != untouched
        )
        for description, files in islice(parts, PARTS_TRIED):
            source = {file.path: file.data or None for file in files}
            patch = self.offer(f"no change to tests; {description}", source | old_tests)
            if patch and not self.run(source)[0]:
                return patch
        return b""


def make(clone: "Clone", commit: str, kind: str) -> bytes:
    """Empty if the commit has no such variant, or none was found in a few tries."""
    change, rng = Change(clone, commit), random.Random(f"{commit} {kind}")
    clone.suite(commit)
    if kind == "half-done":
        return change.half_done(rng)
    if kind.startswith("regression-"):
        return change.regression(kind.removeprefix("regression-"), rng)
    return change.hollow(kind, rng)
