"""One sandbox serves many runs, and none of them sees what another left."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

from loopjudge.errors import CancelledError
from loopjudge.sandbox import obstacles
from tests.examine.languages import CARGO
from tests.real_project import PYTHON
from tests.sandbox.running import run, sandbox_of, text

pytestmark = pytest.mark.usefixtures("machine")
LOOK = "(find . -printf '%p %y %l %m\\n'; grep -r . .) | sort | cksum"


@pytest.mark.parametrize(
    ("edits", "mess"),
    [
        ({"a": text("edited"), "new/b": text("b"), "sub/deep/c": None}, "true"),
        ({"sub": text("now a file"), "a/b": text("now in a folder"), "link": text("")}, "true"),
        ({}, "echo more >> a && rm -r sub link build && mkdir made link && touch made/x"),
        ({}, "chmod +x a && mv sub moved && ln -s moved sub && chmod -w moved"),
    ],
)
def test_each_run_starts_from_todays_files(project, tmp_path, edits, mess):
    project.write({"a": "a", "sub/deep/c": "c", ".gitignore": "build", "build/product": "p"})
    (project.root / "link").symlink_to("sub")
    (tmp_path / "mess").write_text("true")
    project.configure(f"saw=$( {LOOK} ); sh {tmp_path}/mess && echo $saw && exit 3")
    before = project.everything()
    with sandbox_of(project) as sandbox:
        fresh = sandbox.test("first", {}).check
        (tmp_path / "mess").write_text(mess)
        second = sandbox.test("second", edits).check
        third = sandbox.test("third", {}).check
    assert [fresh.exit_code, second.exit_code, third.exit_code] == [3, 3, 3]
    assert (second.error != fresh.error, third.error) == (bool(edits), fresh.error)
    assert (project.everything(), list(Path(tempfile.gettempdir()).iterdir())) == (before, [])


@pytest.mark.skipif(not shutil.which("cargo"), reason="needs cargo")
def test_a_compiler_that_keeps_its_cache_sees_an_edit_and_its_undoing(project):
    project.write({**CARGO.files, CARGO.tests: CARGO.suite(mul=CARGO.mul)})
    project.configure(CARGO.run)
    project.check()
    fixed = {CARGO.source: text(CARGO.files[CARGO.source].replace("b + a", "b * a"))}
    with sandbox_of(project) as sandbox:
        results = [sandbox.test("run", edits).passed for edits in ({}, fixed, {})]
    assert results == [False, True, False]


def test_pythons_bytecode_does_not_stand_in_for_an_edit_of_the_same_size(project, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    project.configure(f"{PYTHON} -S -c 'import app, sys; sys.exit(app.code)'")
    with sandbox_of(project) as sandbox:
        for _ in range(3):  # Not each of them can fall on the turn of a second.
            project.write({"app.py": "code = 3"})
            project.check()
            assert sandbox.test("run", {"app.py": text("code = 4")}).check.exit_code == 4


def test_a_package_whose_files_are_removed_cannot_be_imported(project):
    project.write({"pkg/mod.py": "", "pkg/__pycache__/mod.pyc": ""})
    assert run(project, "test ! -e pkg", {"pkg/mod.py": None}).passed


def test_the_overlay_is_at_the_projects_path_and_shows_every_file(project, machine):
    project.write({".gitignore": "target", "target/CACHEDIR.TAG": ""})
    result = run(project, "echo $(pwd | cksum) $(ls); exit 3")
    real = os.popen(f"cd {project.root} && echo $(pwd | cksum) $(ls)").read().strip()
    assert (result.check.error == real) == (machine == "overlay")


@pytest.mark.parametrize("pattern", ["out/*.xml", "{root}/out/*.xml"])
def test_junit_files_are_those_of_this_run(project, pattern):
    report = "<testsuite><testcase name='a'/><testcase name='b'/></testsuite>"
    project.write(
        {"out/old.xml": "<testsuite><testcase name='c'><failure/></testcase></testsuite>"}
    )
    project.configure(f'echo "{report}" > out/new.xml', junit=pattern.format(root=project.root))
    with sandbox_of(project) as sandbox:
        result = sandbox.test("run", {})
    assert (result.passed, result.tests.passed) == (True, 2)


def test_a_run_can_be_interrupted_and_has_a_time_limit(project):
    project.write({f"{number}.txt": "" for number in range(300)})
    project.configure("sleep 30")
    with sandbox_of(project, seconds=0) as sandbox:
        assert sandbox.test("run", {}).obstacle == obstacles.TIME_IS_UP
    with sandbox_of(project) as sandbox:
        assert sandbox.test("run", {}, limit_seconds=0.2).ran_away
    with pytest.raises(CancelledError), sandbox_of(project, cancelled=lambda: True) as sandbox:
        sandbox.test("run", {})
    assert not list(Path(tempfile.gettempdir()).iterdir())
