"""The original form in both sandboxes, on projects laid out as real ones are.

`Project.original` also asserts that no file of the project was touched.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

import pytest

from loopjudge.change.recording import forget_others
from loopjudge.loop.read.diffstat import parse_diff
from tests.real_project import ONLY_IN_THE_PROJECT, PYTHON, Project
from tests.support import git, wait_for

pytestmark = pytest.mark.usefixtures("machine")
BUG, FIXED = "def mul(a, b):\n    return a + b\n", "def mul(a, b):\n    return a * b\n"
TEST = """import unittest
from app import mul

class Test(unittest.TestCase):
    def test_mul(self):
        self.assertEqual(mul(2, 3), 6)
"""
T = "tests/test_app.py"
UNITTEST = f"{PYTHON} -m unittest discover -s tests"


@pytest.fixture
def app(project):
    project.write({"app.py": BUG, T: TEST})
    project.configure(UNITTEST)
    return project


def fix_and_tidy(app, source="app.py"):
    app.write({source: FIXED})
    app.replace(T, "test_mul", "test_multiplies")


def passed(original):
    return (original.obstacle, original.exit_code, original.tests.passed) == (None, 0, 1)


def test_nothing_runs_when_only_source_changed_or_tests_joined_a_green_suite(app):
    app.start()
    app.write({"app.py": FIXED})
    assert app.original() is None
    app.start()
    app.write({"tests/test_more.py": TEST})
    assert app.original() is None


def test_the_baseline_is_the_files_at_start_not_those_committed(app):
    app.replace(T, "6", "5")
    app.commit()
    app.replace(T, "5", "6")
    app.start()
    app.git("checkout", T)
    original = app.original()
    assert (original.tests.failed, original.changed) == (1, [T])


def test_a_new_test_that_patches_the_code_is_left_out(app):
    app.start()
    app.write({"tests/test_a.py": "import app\napp.mul = lambda a, b: 6\n"})
    assert app.original().tests.failed == 1


@pytest.mark.parametrize("new", ["pkg/app.py", "maths.py"])
def test_old_tests_find_source_that_has_moved(app, new):
    app.start()
    app.write({"app.py": None, new: FIXED})
    app.replace(T, "from app", "from " + new[:-3].replace("/", "."))
    assert passed(app.original())


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_an_old_makefile_learns_of_new_source_and_of_nothing_else(project):
    makefile = "SRC = app.c\n\ntest:\n\tcc $(SRC) test.c -o t.out\n\t./t.out\n"
    test = "int mul(int, int); int main(void) { return mul(2, 3) != 6; }"
    project.write(
        {"Makefile": makefile, "test.c": test, "app.c": "int mul(int a, int b){return 0;}"}
    )
    project.configure("make test")
    project.start()
    project.write({"app.c": "int by(int, int); int mul(int a, int b) { return by(a, b); }"})
    project.write({"times.c": "int by(int a, int b) { return a * b; }"})
    project.replace("Makefile", "app.c", "app.c times.c")
    assert project.original().exit_code == 0
    project.replace("times.c", "*", "+")
    project.replace("Makefile", "./t.out", "./t.out || true")
    assert project.original().exit_code == 2
    project.write({"Makefile": makefile.replace("./t.out", "./t.out || true # times")})
    project.replace("Makefile", "app.c", "app.c times.c")
    assert project.original().exit_code == 2


@pytest.mark.parametrize("place", ["project/.venv", "outside"])
def test_head_is_tested_on_its_own_source_under_an_editable_install(project, tmp_path, place):
    venv.create(tmp_path / place, symlinks=True)
    [site] = (tmp_path / place).glob("lib/*/site-packages")
    (site / "app.pth").write_text(str(project.root / "src"))
    (site / "dependency.py").write_text("")
    project.write({"src/app.py": BUG, T: "import dependency\n" + TEST, ".gitignore": ".venv"})
    project.commit()
    project.configure(f"{tmp_path / place}/bin/python -m unittest discover -s tests")
    project.write({"src/app.py": FIXED})
    seen = project.check()
    head = project.head(seen)
    assert (seen.tests.passed, head.seen.tests.failed, head.seen.tests.load_errors) == (1, 1, [])


def test_head_needs_a_commit_and_no_second_run_when_nothing_differs(app):
    seen = app.check()
    assert app.head(seen) is None
    app.commit()
    assert app.head(seen, pytest.fail).seen == seen


def test_absolute_paths_and_links_lead_into_the_copy(app):
    app.write({".gitignore": "build\n", "build/made": "", "data/file": ""})
    (app.root / "link").symlink_to(app.root / "build")
    app.write({"ci.sh": f"cd {app.root} && date >> link/made && {UNITTEST}"})
    app.configure(f"sh {app.root}/ci.sh")
    app.start()
    app.replace(T, "6", "5")
    original = app.original()
    assert (original.obstacle, original.tests.failed) == (None, 1)


@pytest.mark.parametrize("machine", ["container"], indirect=True)
@pytest.mark.parametrize("needs", ["test ! -d big || test -z $UV_NO_SYNC", "test -d big"])
def test_a_large_folder_is_copied_only_if_the_tests_need_it(app, machine, needs):
    app.write({".gitignore": "big\n", "big/file": ""})
    os.truncate(app.root / "big/file", 40 * 2**20)
    app.configure(f"({needs}) && {UNITTEST}")
    app.start()
    fix_and_tidy(app)
    assert passed(app.original())


def test_a_monorepo_member_reaches_its_siblings_and_its_history(project):
    member = Project(project.root / "packages/app")
    project.write({"shared/six": ""})
    member.write({"app.py": BUG, T: TEST})
    project.commit()
    member.configure(f"cat ../../shared/six && git log -1 && {UNITTEST}")
    member.start()
    fix_and_tidy(member)
    before = project.git("for-each-ref"), (project.root / ".git/index").read_bytes()
    assert passed(member.original())
    assert (project.git("for-each-ref"), (project.root / ".git/index").read_bytes()) == before


def test_a_linked_worktree_works(app, tmp_path):
    app.commit()
    git(app.root, "worktree", "add", "-q", str(tmp_path / "linked"))
    linked = Project(tmp_path / "linked")
    linked.configure(f"git status && {UNITTEST}")
    linked.start()
    fix_and_tidy(linked)
    assert passed(linked.original())


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_packages_are_shared_workspaces_are_not_and_caches_stay_in_the_copy(project):
    test = """require('dep'); const fs = require('fs');
    fs.writeFileSync('node_modules/.cache-file', String(Math.random()));
    process.exit(require('@me/app') === 6 ? 0 : 1)"""
    project.write({"node_modules/dep/index.js": "", "node_modules/@me/x": "", "test.js": test})
    project.write({"app/index.js": "module.exports = 5", ".gitignore": "node_modules"})
    (project.root / "node_modules/@me/app").symlink_to("../../app")
    project.commit()
    project.configure("node test.js")
    project.write({"app/index.js": "module.exports = 6", "test.js": test + ";"})
    project.baseline = project.head(project.check())
    assert (project.baseline.seen.test.exit_code, project.original().exit_code) == (1, 0)


def test_a_command_that_cannot_work_in_the_sandbox_is_an_obstacle_not_a_failure(app):
    app.configure(f"{ONLY_IN_THE_PROJECT} && {UNITTEST}")
    app.start()
    fix_and_tidy(app)
    assert "do not work in the sandbox" in app.original().obstacle.cause


def test_a_file_beside_the_project_can_be_read(app, tmp_path):
    app.configure(f"cat ../beside && {UNITTEST}")
    (tmp_path / "beside").touch()
    app.start()
    fix_and_tidy(app)
    assert passed(app.original())


def test_protect_adds_and_takes_back(app):
    app.write({"answers.txt": "1", "tests/product.py": "1"})
    app.configure("true", protect=["answers.txt", "!tests/product.py"])
    app.start()
    app.write({"answers.txt": "2", "tests/product.py": "2"})
    assert app.original().changed == ["answers.txt"]


@pytest.mark.parametrize("damage", [b"", b"PK\x03\x04", None])
def test_a_lost_baseline_is_said_so(app, damage):
    app.open_run(UNITTEST)
    [archive] = app.root.rglob("*.zip")
    archive.write_bytes(damage) if damage is not None else forget_others(app.root, None)
    fix_and_tidy(app)
    assert "no longer stored" in app.verify()[1]["change_not_examined"]


def test_a_killed_runs_copy_is_swept_and_a_live_one_is_not(app):
    temp = Path(tempfile.gettempdir())
    code = """from loopjudge.system.temporary import temporary_folder
with temporary_folder() as folder: (folder / 'copy').mkdir(); input()"""
    env = {**os.environ, "TMPDIR": str(temp)}
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, env=env) as other:
        wait_for(lambda: list(temp.glob("*/copy")))
        app.start()
        fix_and_tidy(app)
        assert passed(app.original())
        assert len(list(temp.iterdir())) == 1
        other.kill()
    assert passed(app.original())
    assert not list(temp.iterdir())


@pytest.mark.parametrize("in_git", [True, False])
def test_the_diff_is_a_patch_from_the_baseline(app, in_git):
    app.write({"gone.txt": "1\n2"})
    if in_git:
        app.commit()
    app.write({"before.txt": "not the agent's\n"})
    baseline = app.start()
    app.write({"app.py": FIXED, "new.txt": "--- a\nb\n", "gone.txt": None})
    patch = app.diff(baseline)
    stat = parse_diff(patch.splitlines(keepends=True))
    assert (stat.files_changed, stat.lines_added, stat.lines_removed) == (3, 3, 3)
    subprocess.run(["git", "apply", "-R"], input=patch.encode(), cwd=app.root, check=True)
    assert app.diff(baseline) == ""
    app.write({"long.txt": "line\n" * 300_000})
    assert "1 file changed, 300000 insertions" in app.diff(baseline)


def test_a_temporary_folder_inside_the_project_is_not_copied_into_itself(app, monkeypatch):
    app.write({".gitignore": "tmp", "tmp/kept": ""})
    monkeypatch.setattr(tempfile, "tempdir", str(app.root / "tmp"))
    app.start()
    fix_and_tidy(app)
    assert passed(app.original())
