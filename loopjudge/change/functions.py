"""Which functions and statements are new. Code that was moved or renamed is not."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from typing import NamedTuple

from loopjudge.change.pairing import pair_up
from loopjudge.languages.models import Function, Source, Statement


class ChangedFunction(NamedTuple):
    source: Source
    function: Function
    was: Function | None
    """The same function at baseline, wherever it stood and whatever it was called."""
    statements: list[Statement]
    """Those that are new."""

    @property
    def is_new(self) -> bool:
        """One that mostly holds old statements was extracted from another."""
        return self.was is None and 2 * len(self.statements) > len(self.function.statements)

    @property
    def entry(self) -> tuple[str, Statement]:
        """Its file, and the statement that runs whenever it is called."""
        return self.source.path, self.function.statements[0]

    @property
    def title(self) -> str:
        return ".".join(filter(None, (self.function.owner, self.function.name)))


_KEYS: tuple[Callable[[str, Function], Hashable], ...] = (
    lambda path, function: (path, function.owner, function.name, function.shape),
    lambda path, function: (path, function.owner, function.name),
    lambda path, function: (function.name, function.shape),
    lambda path, function: function.shape,
    lambda path, function: function.name,
)


def compare_functions(old: Collection[Source], new: Collection[Source]) -> list[ChangedFunction]:
    """Every function of the new files, each with what it was and what is new in it."""
    before = [(source.path, function) for source in old for function in source.functions]
    after = [(source, function) for source in new for function in source.functions]
    pairs = pair_up(before, [(source.path, function) for source, function in after], _KEYS)
    names = {after[b][1].name: before[a][1].name for b, a in pairs.items()}
    then, now = ({name for one in files for name in one.names} for files in (old, new))
    # A call that only follows a function to its new name is the same call.
    old_names = {name: was for name, was in names.items() if name not in then and was not in now}
    # First each function accounts for its own old statements. The rest may have moved anywhere.
    moved = Counter(one.shape for _, function in before for one in function.statements)
    changed = []
    for place, (source, function) in enumerate(after):
        was = before[pairs[place]][1] if place in pairs else None
        own = Counter(statement.shape for statement in was.statements) if was else Counter()
        rest = _not_among(function.statements, own, old_names)
        moved.subtract(_shape(one, old_names) for one in function.statements if one not in rest)
        changed.append(ChangedFunction(source, function, was, list(rest)))
    return [
        one._replace(statements=list(_not_among(one.statements, moved, old_names)))
        for one in changed
    ]


def edited_among(functions: Iterable[ChangedFunction]) -> dict[str, Source]:
    """The names of the old ones that have new statements, each with its file."""
    return {one.function.name: one.source for one in functions if one.was and one.statements}


def _not_among(
    statements: Iterable[Statement], shapes: Counter[str], old_names: Mapping[str, str]
) -> dict[Statement, None]:
    """Each shape accounts for one statement, and is used up."""
    rest: dict[Statement, None] = {}
    for statement in statements:
        if shapes[shape := _shape(statement, old_names)] > 0:
            shapes[shape] -= 1
        else:
            rest[statement] = None
    return rest


def _shape(statement: Statement, old_names: Mapping[str, str]) -> str:
    return " ".join(old_names.get(word, word) for word in statement.shape.split(" "))
