"""What a language's package must say, and helpers for reading its syntax tree.

The watcher and the hooks ask these modules about file names, so none of them imports tree-sitter
or a grammar until a file is parsed.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Node

# In the name of a copy of a test, during which a function may be broken.
COPY = "_ljcopy"


class Wrap(NamedTuple):
    """Text to put before and after a range of bytes."""

    start: int
    end: int
    before: str
    after: str = ""


class Cut(NamedTuple):
    """Text to put in place of a node."""

    node: Node
    instead: str


class TestHead(NamedTuple):
    """A test, or a group of tests."""

    name: str
    body: Node | None
    is_skipped: bool = False
    is_group: bool = False


class Files(NamedTuple):
    """What its files are called. A pattern must match a path's last parts, whole."""

    suffixes: tuple[str, ...]
    tests: tuple[str, ...]
    """Patterns for files that hold tests, and are no helpers or fixtures."""
    test_line: str
    """A pattern for how a test's first line begins, by which tests are counted without parsing."""
    runner_settings: tuple[str, ...] = ()
    """Patterns for files that configure one of its test runners."""
    tooling: tuple[str, ...] = ()
    """Patterns for source that builds or manages the project, which no test is meant to reach."""
    declarations: tuple[str, ...] = ()
    """Suffixes of files that only declare types."""
    package_marks: tuple[str, ...] = ()
    """Names of files that mark the top of a package, and have no test settings."""
    are_scripts: bool = False
    """A file is run as it stands, and other files and test ids name it by its path."""
    are_compiled_by_folder: bool = False
    """The files of a folder are one unit: they share their names, and fail to build together."""
    load_unimported: bool = False
    """A file's code can run in the tests' process although no other file names it."""
    mix_tests_and_source: bool = False
    import_what_they_use: bool = False


def kinds(names: str) -> frozenset[str]:
    """Types of nodes, from their names with spaces between."""
    return frozenset(names.split())


class Nodes(NamedTuple):
    """Its grammar's names for the nodes that we read in the same way in every language."""

    names: Collection[str]
    strings: Collection[str]
    numbers: Collection[str]
    constants: Collection[str]
    groups: Collection[str]
    """Without brackets and indentation, these would not show where they end."""
    definitions: Collection[str]
    """These give something a name."""
    calls: Collection[str]
    cases: Collection[str]
    """The arms of a switch."""
    choices: Collection[str] = ()
    """Expressions that choose between two values."""
    negated: Collection[str] = ()
    """These run their body if their condition is false."""
    tables: Collection[str] = ()
    """Lists that are written out."""
    loops: Collection[str] = ()
    """These go through what is on their right."""
    interpolations: Collection[str] = ()
    effects: Collection[str] = ()
    """Statements that reach outside their function, whatever they hold."""
    decorated: Collection[str] = ()
    """These hold a function together with its decorators."""
    attributes: Collection[str] = ()
    """These stand before the function that they belong to."""
    modules: Collection[str] = ()
    """These group tests, and are neither classes nor calls."""
    statement_lists: Collection[str] = ()
    """These stand between a block and its statements."""


@dataclass(frozen=True)
class Language:
    """The patterns are matched against words: tokens with spaces between, and without brackets."""

    name: str
    files: Files
    grammar: Callable[[str], object]
    """For a file's suffix, without its dot."""
    nodes: Nodes
    functions: Collection[str]
    classes: Collection[str]
    blocks: Collection[str]
    """Nodes whose children are statements."""
    not_statements: Collection[str]
    has_result: Callable[[Node], bool]
    test_head: Callable[[Node], TestHead | None]
    skips: str
    """A statement that skips its test."""
    detects_tests: str
    exits: str

    branches: Mapping[str, Collection[str]] = field(default_factory=dict)
    """The fields of a node where a statement may stand without a block around it."""
    is_statement: Callable[[Node], bool] = lambda node: True
    name_of: Callable[[Node, bool], str | None] = lambda node, is_nested: text(child(node, "name"))
    """None for a closure, which counts as part of the function around it."""
    owner_of: Callable[[Node], str | None] = lambda node: None
    """For a function that does not stand inside its class."""
    is_abstract: Callable[[Node], bool] = lambda node: False
    is_test_code: Callable[[Node], bool] = lambda node: False
    """In a file of source."""
    set_up_body: Callable[[Node], Node | None] = lambda node: None
    """For a hook that the runner calls before tests."""
    mixin_calls: Collection[str] = ()
    """Methods by which a class's body takes in another class."""


@dataclass(frozen=True)
class Editing:
    """In a template, `@` stands for the call that leaves a marker.

    «NAME» and «NUMBER» are a marker's, «COUNT» is how many there are, «FOLDER» is a string, and
    «TAG» is the file's. «ON» is true while a broken function is to go wrong.
    """

    call: str
    """It does nothing while the running test has «COPY» in its name."""
    trace_call: str
    """Like `call`, but the marker's name ends with `-` and the test that is running, if any."""
    enter_call: str | None
    """Says that the test «NAME» is running. None if a test is known by its function's name."""
    is_running: str
    """Whether the running test is one of «TESTS», which are strings with commas between."""
    marks: Mapping[str, tuple[str, str]]
    """What goes before and after each kind of statement."""
    frame: Callable[[Node, bool], list[Wrap]]
    """Adds to a file the helper that `call` needs, and if asked that which makes values wrong."""
    wrong_result: Callable[[Node], list[Wrap]]
    no_effect: Callable[[Node], list[Wrap]]

    cut_out: Callable[[Node], Cut | None] | None = None
    """For a test or a group of tests: how to keep the runner from seeing it."""
    contain_crash: Callable[[Node], list[Wrap]] = lambda node: []
    """For a function in a test: a crash in it fails the test, where it would end the whole run."""
    old_body: Callable[[Node, Node], Wrap | None] = lambda node, old: None
    """For a function and its older version: while «ON», it does what that did."""
    marks_on_own_line: bool = False
    """A marker must not share its line with the statement that begins it."""


def descend(node: Node, skip: Collection[str] = ()) -> Iterator[Node]:
    """The nodes below it, in order, without looking into those of the types in `skip`."""
    pending = node.children[::-1]
    while pending:
        yield (node := pending.pop())
        if node.type not in skip:
            pending += node.children[::-1]


def ancestors(node: Node) -> Iterator[Node]:
    while node.parent:
        yield (node := node.parent)


def child(node: Node | None, *fields: str) -> Node | None:
    """The first of these fields that the node has."""
    return next(filter(None, map(node.child_by_field_name, fields)), None) if node else None


def parts(node: Node | None) -> list[Node]:
    """Its named children, without comments."""
    return [one for one in node.named_children if "comment" not in one.type] if node else []


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def verbatim(node: Node | None) -> str:
    """Its text, for a template."""
    content = (node.text or b"") if node else b""
    return content.decode(errors="surrogateescape").replace("@", "«AT»")


def around(node: Node, before: str, after: str = "") -> Wrap:
    return Wrap(node.start_byte, node.end_byte, before, after)


def at(offset: int, inserted: str) -> Wrap:
    return Wrap(offset, offset, inserted)
