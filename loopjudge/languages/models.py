"""What a source file holds, in the same terms for every language. Lines count from 1."""

from dataclasses import dataclass, field
from typing import Literal

# In a block; as a branch without a block; as a function's whole body; a condition's being false.
StatementKind = Literal["line", "lone", "value", "unless"]


@dataclass(frozen=True)
class Statement:
    """Something that runs, and before which a marker can stand."""

    line: int
    start: int
    end: int
    """Offsets in bytes."""
    kind: StatementKind
    shape: str
    """Its own tokens, without nested statements, comments, layout or the style of quotes."""


@dataclass(frozen=True)
class LiteralAnswer:
    """A literal result that is given for literal arguments, or whatever the arguments are."""

    line: int
    inputs: frozenset[str]
    results: frozenset[str]
    answer: Statement
    general: tuple[Statement, ...]
    """What runs for other arguments. Empty if the function has no such path."""


@dataclass(frozen=True)
class Placeholder:
    """A branch that only says that it is not implemented."""

    first: Statement
    statements: frozenset[Statement]
    """Its own, and those around it."""


@dataclass(frozen=True)
class Function:
    """A function or method outside test code. A nameless closure is part of the one around it."""

    name: str
    owner: str | None
    """Its class, receiver type or impl."""
    line: int
    start: int
    end: int
    shape: str
    """Its body, which stays the same when it is moved, renamed or reformatted."""
    statements: tuple[Statement, ...]
    """In order, nested ones included. The first runs whenever the function is called."""
    is_stub: bool
    """It only says that it is not implemented. Never true where that is declared to be meant."""
    placeholders: tuple[Placeholder, ...]
    has_result: bool
    has_effects: bool
    """It may change something that outlives the call: a field, an argument, a global, a file."""
    is_incidental: bool
    """Tests rarely look at what it does: it logs, makes an error, or is a repr, main or hook."""
    does_nothing: bool
    """Its whole body is `pass`, or returns nothing."""
    literal_answers: tuple[LiteralAnswer, ...]


@dataclass(frozen=True)
class Test:
    __test__ = False  # pytest would collect this class by its name.

    name: str
    """The function's name, or the title that it is given."""
    groups: tuple[str, ...]
    """The classes, modules or `describe` blocks around it, outermost first."""
    line: int
    start: int
    end: int
    tokens: tuple[str, ...]
    """Its parameters, table of cases and body, without its name, comments or layout."""
    names: frozenset[str]
    """The identifiers that it uses, with those of its set-up and of its file's helpers."""
    literals: frozenset[str]
    """Its numbers and the content of its strings, spelt as in `LiteralAnswer`."""
    is_empty: bool
    """It does nothing, asserts only constants, or returns before it calls anything."""
    is_skipped: bool
    """Without a condition, itself or through a group or its file."""
    first: Statement | None = field(default=None, compare=False)
    """The statement with which it begins."""
    original: "Original | None" = field(default=None, compare=False)
    """None if a copy of it cannot stand beside it."""


@dataclass(frozen=True)
class Original:
    """Offsets for copying a test under another name."""

    start: int
    """Before its attributes."""
    name_end: int


@dataclass(frozen=True)
class Flaw:
    """Code that the grammar rejects. A function that holds some has no statements for us."""

    line: int
    shape: str
    """That of the function that holds it, or else its own."""


@dataclass(frozen=True)
class Source:
    path: str
    language: str
    """python, javascript (TypeScript too), go, rust, java or ruby."""
    content: bytes
    flaws: tuple[Flaw, ...] = ()
    shape: str = ""
    """All of it but test code, which stays the same when only comments or layout change."""
    functions: tuple[Function, ...] = ()
    tests: tuple[Test, ...] = ()
    set_ups: tuple[Statement, ...] = ()
    """The first statement of each hook that runs before tests."""
    defined: frozenset[str] = frozenset()
    """The names of its functions, parameters, types, fields, constants and exports."""
    names: frozenset[str] = frozenset()
    """Every identifier outside test code."""
    literals: frozenset[str] = frozenset()
    bases: dict[str, frozenset[str]] = field(default_factory=dict)
    """For each class, the last part of the name of each that it extends or includes."""
    test_detections: tuple[Statement, ...] = ()
    """Where the code asks whether tests are running, so as to give another result."""
    load_exits: tuple[Statement, ...] = ()
    """Calls that can end the process while the file is being loaded by another."""
