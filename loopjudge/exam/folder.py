"""A person's exam: a folder of tests, laid out as they would be in the project."""

import os
from pathlib import Path

from loopjudge.errors import InputError
from loopjudge.exam.models import Exam
from loopjudge.exam.store import Contents, describe_exam
from loopjudge.project.classify.protected import is_protected_by_default
from loopjudge.system import files
from loopjudge.text import printable

_MAX_FILES = 200
# What running the tests there, or a file manager, leaves behind. So do folders named `.*`.
_LITTER = ("__pycache__", "__MACOSX", "node_modules", ".DS_Store", "Thumbs.db", "desktop.ini")


def read_exam_folder(root: Path, folder: Path) -> tuple[Exam, Contents]:
    if not folder.is_dir():
        raise InputError(f"{folder}: is not a folder. --exam needs a folder of test files")
    contents: dict[str, bytes] = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in _LITTER and name[0] != "."]
        for file in (Path(parent, name) for name in sorted(names) if name not in _LITTER):
            if file.name.startswith("._"):
                continue  # macOS keeps a file's attributes there.
            path = file.relative_to(folder).as_posix()
            if fault := _fault(root, path, len(contents)):
                raise InputError(f"{folder}: {fault}")
            if (content := files.read_bytes(file)) is None:
                raise InputError(f"{file}: is a link that leads nowhere")
            contents[path] = content
    exam = describe_exam(root, contents, "person", str(folder))
    if not exam.tests:
        raise InputError(
            f"{folder}: holds no test file. Name and place the files as the project's own tests are"
        )
    return exam, contents


def _fault(root: Path, path: str, files_so_far: int) -> str | None:
    if files_so_far >= _MAX_FILES:
        return f"holds over {_MAX_FILES} files. An exam is a few tests"
    if path != printable(path):
        return f"{path!a} is not a valid name. Rename it"
    if os.path.lexists(root / path) and not is_protected_by_default(path):
        return f"{path} is no test, and would replace the project's own. Take it out"
    return None
