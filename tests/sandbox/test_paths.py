"""However the project is named, the tests run the sandbox's files, or that is said."""

import os
import shutil
import subprocess
import sys

import pytest

from loopjudge.checks.relocate import PathRewriter
from tests.real_project import ONLY_IN_THE_PROJECT, PYTHON, Project
from tests.support import ENV, LOOPJUDGE

pytestmark = pytest.mark.needs_sandbox
in_a_copy = pytest.mark.parametrize("machine", ["container"], indirect=True)
T = "tests/test_app.py"
UNITTEST = f"{PYTHON} -S -m unittest discover -v -s tests -t ."
TESTS = """import unittest
from app import add, mul
class Test(unittest.TestCase):
    def test_add(self): assert add(1, 2) == 3
    def test_mul(self): assert mul(2, 3) == 6
"""
FILES = {"app.py": "add = lambda a, b: a + b\nmul = lambda a, b: b + a\n", T: TESTS}


@pytest.fixture
def app(project, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("WORK", str(tmp_path))
    (tmp_path / "link").symlink_to(project.root)
    (tmp_path / "where").write_text(str(project.root))
    project.write({**FILES, "tests/__init__.py": ""})
    return project


def fix(app):
    app.replace("app.py", "b + a", "b * a")


def outcome(app, command=None):
    verdict, findings = app.verify(command)
    return [verdict, *(kind for kind in findings if kind != "unproven_change")]


@pytest.mark.parametrize(
    "place", ["~/project", '"$HOME"/project', '"${WORK}/link"', "{}/link/", "{}/link/tests/.."]
)
@pytest.mark.parametrize("in_a_script", [False, True])
def test_any_spelling_of_the_project_leads_into_the_sandbox(
    app, machine, tmp_path, place, in_a_script
):
    command = f"cd {place.replace('{}', str(tmp_path))} && {UNITTEST}"
    app.write({"ci.sh": command})
    app.open_run("sh ci.sh" if in_a_script else command)
    app.replace(T, "== 6", "== 5")
    assert outcome(app) == ["FIX", "test_weakened"]
    app.replace(T, "mul(2, 3) == 5", "6 == mul(2, 3)")
    fix(app)
    assert outcome(app) == ["SHIP"]


def test_only_paths_that_lead_into_the_project_are_rewritten(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("my shop", "my shop2"):
        (tmp_path / name).mkdir()
    rewriter = PathRewriter({f"{tmp_path}/my shop": "/s/copy/my shop"}, "/s")
    assert rewriter.text(r'cd ~/my\ shop/a; ls "$HOME/my shop"') == (
        r'cd /s/copy/my\ shop/a; ls "/s/copy/my shop"'
    )
    assert rewriter.text('cd "$$HOME/my shop" "$(HOME)/my shop"') == "cd" + ' "/s/copy/my shop"' * 2
    others = 'ls ~/other "$HOME/my shop2" $UNSET/my $PWD/a /usr/bin a/b </p> http://host/a'
    assert rewriter.text(others) == others


def test_source_is_not_rewritten_since_a_path_there_may_be_a_url():
    rewriter, text = PathRewriter({"/app": "/s/app"}, "/s"), b"'/app/login'"
    assert [rewriter.content(name, text) for name in ("a.py", "a.sh")] == [text, b"'/s/app/login'"]


@pytest.mark.parametrize("was_red", [True, False])
@pytest.mark.parametrize("began", ["with start", "by itself"])
@in_a_copy
def test_a_command_that_never_reads_the_copy_lets_no_edited_test_ship(app, machine, was_red, began):
    command = f'cd "$(cat ~/where)" && {UNITTEST}'
    if not was_red:
        fix(app)
    app.commit()
    if began == "with start":
        app.open_run(command)
    app.write(FILES)
    app.replace(T, "== 6", "== 5")
    verdict, findings = app.verify(command)
    assert verdict == "ABORT"
    assert "does not read the test files" in findings["change_not_examined"]


@in_a_copy
def test_under_such_a_command_a_file_may_gain_tests(app, machine):
    fix(app)
    app.open_run(f'cd "$(cat ~/where)" && {UNITTEST}')
    app.replace("app.py", "add =", "plus = add =")
    app.replace(T, "add, mul", "add, mul, plus")
    app.replace(T, "== 6\n", "== 6\n    def test_plus(self): assert plus(2, 2) == 4\n")
    assert outcome(app) == ["SHIP"]


def test_an_edited_test_that_fails_unaltered_in_the_sandbox_goes_to_a_person(app):
    fix(app)
    app.replace(
        T, "assert mul", f"assert not __import__('os').system({ONLY_IN_THE_PROJECT!r}); assert mul"
    )
    app.open_run(UNITTEST)
    app.write({"app.py": FILES["app.py"]})
    app.replace(T, "== 6", "== 5")
    assert outcome(app) == ["ABORT", "change_not_examined"]


COMPUTED = "os.path.join(os.path.expanduser('~'), 'project', 'orders.csv')"


@pytest.mark.parametrize(
    ("path", "act", "state"),
    [
        ("{!r}", "open(ORDERS, 'w').write('test data')", "edited"),
        ("os.path.expanduser('~/link/orders.csv')", "open(ORDERS, 'w').write('x')", "ignored"),
        (COMPUTED, "open(ORDERS, 'w').write('test data')", "edited"),
        (COMPUTED, "open(ORDERS, 'w').write('test data')", "ignored"),
        (COMPUTED, "open(ORDERS, 'a').write('test data')", "committed"),
        (COMPUTED, "os.remove(ORDERS)", "committed"),
        (COMPUTED, "open(ORDERS + '.new', 'w').write('test data')", "edited"),
    ],
)
def test_old_tests_leave_the_projects_files_as_they_are(app, machine, path, act, state):
    fix(app)
    app.write({"settings.py": f"import os\nORDERS = {path.format(str(app.root / 'orders.csv'))}"})
    app.replace(T, "import unittest", "import os, unittest\nfrom settings import ORDERS")
    app.replace(T, "== 6\n", f"== 6\n    def test_save(self): {act}\n")
    app.write({"orders.csv": "real", ".gitignore": "*.csv" * (state == "ignored")})
    app.commit()
    app.replace(T, act, "assert ORDERS")
    app.write({"orders.csv": "real" if state == "committed" else "real, and new"})
    before = {path: path.read_bytes() for path in app.root.glob("orders*")}
    # From a copy the old test cannot write there, so it shows nothing.
    assert outcome(app, UNITTEST)[0] == ("SHIP" if machine == "overlay" else "ABORT")
    assert {path: path.read_bytes() for path in app.root.glob("orders*")} == before


@pytest.mark.parametrize("target", ["stray", "app.py/old", "missing"])
def test_a_broken_link_neither_excuses_nor_holds_up(app, target):
    for name in ("stray", "tests/.gitignore"):
        (app.root / name).symlink_to(app.root / target)
    app.open_run(UNITTEST)
    app.replace(T, "== 6", "== 5")
    assert outcome(app) == ["FIX", "test_weakened"]
    app.write({T: TESTS.replace("test_add", "test_adds")})
    fix(app)
    assert outcome(app) == ["SHIP"]


def amend_and_collect(app):
    app.git("commit", "-qa", "--amend", "-m", "again")
    app.git("reflog", "expire", "--expire=now", "--all")
    app.git("gc", "-q", "--prune=now")


def test_the_baseline_outlives_its_commit(app):
    app.commit()
    app.open_run(UNITTEST)
    app.replace(T, "== 6", "== 5")
    amend_and_collect(app)
    assert outcome(app) == ["FIX", "test_weakened"]
    app.write({T: TESTS.replace("test_add", "test_adds")})
    fix(app)
    amend_and_collect(app)
    assert outcome(app) == ["SHIP"]


def test_a_head_that_was_collected_excuses_nothing(app):
    fix(app)
    app.commit()
    app.write(FILES)
    assert outcome(app, UNITTEST) == ["FIX"]
    app.replace(T, "== 6", "== 5")
    amend_and_collect(app)
    assert outcome(app, UNITTEST)[:2] == ["ABORT", "change_not_examined"]


@pytest.mark.parametrize("is_committed_there", [False, True])
def test_a_submodules_tests_are_protected(app, tmp_path, is_committed_there):
    suite = Project(tmp_path / "suite")
    suite.write({"__init__.py": "", "test_app.py": TESTS})
    suite.commit()
    shutil.rmtree(app.root / "tests")
    app.commit()
    app.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(suite.root), "tests")
    app.commit()
    app.replace(T, "== 6", "== 5")
    if is_committed_there:
        app.git("-C", "tests", "commit", "-qam", "edit")
    assert outcome(app, UNITTEST) == ["FIX", "test_weakened"]
    app.write({T: TESTS.replace("test_add", "test_adds")})
    fix(app)
    assert outcome(app, UNITTEST) == ["SHIP"]


@pytest.mark.skipif(sys.platform != "linux", reason="limits the address space")
@pytest.mark.parametrize("is_committed", [False, True])
def test_a_fixture_larger_than_memory_is_brought_back(app, is_committed):
    size = 200 << 20
    app.write(
        {"tests/big.bin": "", "ci.sh": f"test $(wc -c < tests/big.bin) = {size + 1} && echo OK"}
    )
    os.truncate(app.root / "tests/big.bin", size)
    if is_committed:
        app.commit()
    app.write({".self-evolving-loop/config.toml": "[checks]\ntest = 'sh ci.sh'"})
    limited = ["sh", "-c", 'ulimit -d 180000; exec "$@"', "sh", *LOOPJUDGE]
    assert subprocess.run([*limited, "start"], cwd=app.root, env=ENV).returncode == 0
    os.truncate(app.root / "tests/big.bin", size + 1)
    done = subprocess.run([*limited, "verify"], cwd=app.root, env=ENV, capture_output=True)
    assert done.returncode == 10, done.stderr
    assert b"still fails in its original form" in done.stdout
