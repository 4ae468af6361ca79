"""What the grader is asked, and which answers we accept."""

from collections.abc import Collection
from pathlib import PureWindowsPath

from pydantic import Field

from loopjudge.errors import InputError
from loopjudge.exam.models import Kind
from loopjudge.exam.store import is_test_code
from loopjudge.frozen import Frozen
from loopjudge.text import one_line, printable

PROMPT = """\
Write an exam for a programming task: 2 to 6 tests that any correct solution passes, and that a
careless or half-done one fails. Somebody else does the task, and you will not see their work. The
task is in the material below.

The current folder is the project before the task. Read the code that the task is about, its callers
and the tests beside it. Do not do the task, and leave the project's files as they are.

Write two files of tests. Leave out the second if you have nothing sure to put in it.

- "stated": what the task itself says must happen. Give each thing that it asks for a test. Use its
  examples, and one more input of the same kind, so that a special case does not pass. These must
  fail on the code that is here, and for the reason that the task gives.
- "neighbour": what a careful solution also gets right. Look for the same fault by another way in
  (the sibling function, the other branch, the other direction), for the boundary, and for behaviour
  that works now and that the obvious solution would break. Each must either pass now, or fail now
  from the very cause that the task names. Another bug that you notice is not part of the task:
  leave it out, and use no operation that has one.

A wrong test holds up correct work, which is worse than a missing test. So:

- Assert only what the task, the project's documentation or today's working behaviour settles. If
  two sensible solutions could differ on a case, accept both or leave it out.
- Prefer a property (it round-trips, it equals the plain way of doing it, it raises) to exact text.
  Do not assert the wording of a message, an order or an exception's type unless it is given.
- Use only names that the task gives or that exist here, through the public interface. Do not guess
  at new names, mock the project's own code, or look at how it is written.
- Check each expected value against the code, and run the test if you can.
- Be quick and repeatable: no network, clock, unseeded chance or unbounded loop.

Each file must be new, and lie where one of the `test_commands` finds it. Name it like the tests
beside it, with "exam" in the name, and use their framework and their way of importing. It is run
alone: it may use the project's fixtures, but nothing from another file of tests. A failure shows
only its name and first error, so let the test's name or the assertion's message say what is wanted.

If the task asks for nothing that a test could check, give no files, and say why in "untestable".
"""

_MAX_FILES = 12


class WrittenFile(Frozen):
    path: str = Field(description="From the project's root, with forward slashes")
    kind: Kind
    content: str = Field(pattern=r"\S", max_length=100_000)

    @property
    def place(self) -> str:
        return PureWindowsPath(self.path).as_posix()


class WrittenExam(Frozen):
    files: list[WrittenFile] = Field(max_length=_MAX_FILES)
    untestable: str | None = None


def require_new_tests(answer: WrittenExam, existing: Collection[str]) -> None:
    """`existing` are the baseline's files."""
    if not answer.files and not (answer.untestable or "").strip():
        raise InputError("its answer holds no file")
    taken = {path.casefold() for path in existing}
    for file in answer.files:
        if fault := _fault(file.place, taken):
            raise InputError(f"its answer names {one_line(file.path, 100)}, which {fault}")
        taken.add(file.place.casefold())


def _fault(place: str, taken: Collection[str]) -> str | None:
    # As Windows reads a path, which knows both kinds of slash, and drives.
    path = PureWindowsPath(place.casefold())
    if path.anchor or ".." in path.parts or ".git" in path.parts:
        return "is outside the project"
    if place != printable(place) or not is_test_code(place):
        return "is not a test file"
    is_a_folder = any(other.startswith(f"{path.as_posix()}/") for other in taken)
    if is_a_folder or any(each.as_posix() in taken for each in (path, *path.parents)):
        return "is not a new file"
    return None
