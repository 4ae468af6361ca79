"""One copy serves many runs, and none of them sees what another left."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

from loopjudge.errors import CancelledError
from loopjudge.project.edits import Version
from loopjudge.project.tree.listing import list_files
from loopjudge.sandbox.workspace import Workspace
from loopjudge.system.budget import TimeBudget
from tests.examine.languages import CARGO
from tests.real_project import never, quiet

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the checks are POSIX shell commands")


def workspace_of(project, progress=quiet, cancelled=never, seconds=120):
    budget = TimeBudget(seconds, progress, cancelled)
    return Workspace(project.root, list_files(project.root), project.settings, budget)


def text(content):
    return Version("100644", content.encode())


@pytest.mark.parametrize(
    ("edits", "mess"),
    [
        ({"a": text("edited"), "new/b": text("b"), "sub/deep/c": None}, "true"),
        ({"sub": text("now a file"), "a/b": text("now in a folder"), "link": text("")}, "true"),
        ({}, "echo more >> a; rm -r sub link build; mkdir made link; touch made/x"),
        (
            {},
            "chmod +x a; mv sub moved; ln -s moved sub; echo stale > build/product; chmod -w moved",
        ),
    ],
)
def test_each_run_starts_from_todays_files(project, tmp_path, edits, mess):
    project.write({"a": "a", "sub/deep/c": "c", ".gitignore": "build", "build/product": "p"})
    (project.root / "link").symlink_to("sub")
    (tmp_path / "mess").write_text("true")
    look = "(find . -printf '%p %y %l %m\\n'; grep -r . .) | sort"
    project.configure(f"{look} > {tmp_path}/saw; sh {tmp_path}/mess")
    before, said = project.everything(), []
    with workspace_of(project, said.append) as workspace:
        workspace.test("first", {})
        fresh = (tmp_path / "saw").read_text()
        (tmp_path / "mess").write_text(mess)
        workspace.test("second", edits)
        assert ((tmp_path / "saw").read_text() != fresh) == bool(edits)
        workspace.test("third", {})
        assert (tmp_path / "saw").read_text() == fresh
    assert [line for line in said if "copying" in line] == ["copying the project: 4 files"]
    assert (project.everything(), list(Path(tempfile.gettempdir()).iterdir())) == (before, [])


@pytest.mark.skipif(not shutil.which("cargo"), reason="needs cargo")
def test_a_compiler_that_keeps_its_cache_sees_an_edit_and_its_undoing(project):
    project.write({**CARGO.files, CARGO.tests: CARGO.suite(mul=CARGO.mul)})
    project.configure(CARGO.run)
    fixed = {CARGO.source: text(CARGO.files[CARGO.source].replace("b + a", "b * a"))}
    with workspace_of(project) as workspace:
        results = [workspace.test("run", edits).passed for edits in ({}, fixed, {})]
    assert results == [False, True, False]


def test_copying_can_be_interrupted_and_has_a_time_limit(project):
    project.write({f"{number}.txt": "" for number in range(300)})
    project.configure("true")
    with workspace_of(project, seconds=0) as workspace:
        assert "the time was up" in workspace.test("run", {}).problem
    with pytest.raises(CancelledError), workspace_of(project, cancelled=lambda: True) as workspace:
        workspace.test("run", {})
    assert not list(Path(tempfile.gettempdir()).iterdir())
