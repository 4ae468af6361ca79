import os
import shutil
import subprocess
import sys
import time

import pytest

from loopjudge.project.tree import blobs
from loopjudge.project.tree.listing import fingerprint, list_files
from tests.support import git

FILES = {
    "app.py": "a = 1\n",
    "src/é b.py": "b\n",
    "-x": "",
    ".gitignore": "*.tmp\n!keep.tmp\nout/\n",
}
posix = pytest.mark.skipif(os.name == "nt", reason="needs links, FIFOs and modes")


@pytest.fixture(params=["no git", "no commits", "committed"])
def app(project, request):
    project.write(FILES)
    if request.param == "no commits":
        project.git("init", "-q")
    elif request.param == "committed":
        project.commit()
    return project


@pytest.mark.parametrize(
    "edit",
    [
        {"app.py": "a = 2\n"},
        {"new.py": ""},
        {"app.py": None},
        {"app.py": None, "moved.py": "a = 1\n"},
        {"app.py": None, "app.py/inner.py": "a = 1\n"},
        {"keep.tmp": ""},
        {"venv/builder.py": ""},
    ],
    ids=str,
)
def test_an_edit_is_a_change_and_committing_it_is_not(app, edit):
    before = fingerprint(app.root)
    app.write(edit)
    after = fingerprint(app.root)
    app.commit()
    assert before != after == fingerprint(app.root)


def test_what_is_not_code_is_no_change(app):
    before = fingerprint(app.root)
    names = """a.tmp src/out/x .claude/settings.json src/__pycache__/a.pyc node_modules/a/index.js
        env/pyvenv.cfg env/lib/a.py target/CACHEDIR.TAG target/debug/a .coverage .coverage.host.1
        made.txt made/a/b.py src/1.png a.egg-info/PKG-INFO"""
    app.write(dict.fromkeys(names.split(), "x"))
    os.utime(app.root / "app.py", (1, 1))
    generated = ["made.txt", "made/", "src/*.png"]
    assert fingerprint(app.root, generated) == before
    app.commit()
    assert fingerprint(app.root, generated) == before


@posix
def test_links_and_modes_count_and_a_fifo_is_passed_over(app):
    seen = {fingerprint(app.root)}
    os.mkfifo(app.root / "pipe")
    assert fingerprint(app.root) in seen
    (app.root / "loop").symlink_to(".")
    seen.add(fingerprint(app.root))
    (app.root / "app.py").chmod(0o755)
    seen.add(fingerprint(app.root))
    app.write({"line\nbreak": "", os.fsdecode(b"caf\xc3\xa9\t"): ""})
    seen.add(fingerprint(app.root))
    app.commit()
    assert len(seen) == 4
    assert fingerprint(app.root) in seen


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_was_told_to_overlook_is_seen(project, flag):
    project.write(FILES)
    project.commit()
    before = fingerprint(project.root)
    project.git("update-index", flag, "app.py")
    assert fingerprint(project.root) == before
    project.write({"app.py": "a = 2\n"})
    assert fingerprint(project.root) != before


def test_line_ends_that_git_converts_are_no_change(project):
    project.write(FILES)
    project.commit()
    project.git("config", "core.autocrlf", "true")
    before = fingerprint(project.root)
    project.write({"app.py": "a = 1\r\n"})
    assert fingerprint(project.root) == before


def test_an_edit_inside_a_submodule_is_seen(project):
    project.write({**FILES, "vendor/lib.py": "1"})
    before = fingerprint(project.root)
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "lib"]):
        git(project.root / "vendor", *command)
    project.commit()
    assert fingerprint(project.root) == before
    project.write({"vendor/lib.py": "2"})
    assert fingerprint(project.root) != before


def test_a_subfolder_a_worktree_and_an_ignored_folder_see_their_own_files(project, tmp_path):
    project.write({**FILES, "out/a.py": "1"})
    project.commit()
    project.git("worktree", "add", "-q", str(tmp_path / "linked"))
    assert fingerprint(tmp_path / "linked") == fingerprint(project.root)
    project.write({"app.py": "other", "src/new.py": ""})
    assert sorted(list_files(project.root / "src")) == ["new.py", "é b.py"]
    assert list(list_files(project.root / "out")) == ["a.py"]


def test_neither_a_hooks_variables_nor_a_missing_git_matter(app, monkeypatch, tmp_path):
    before = fingerprint(app.root)
    git(tmp_path, "init", "-q", "other")
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "other/.git"))
    monkeypatch.setenv("GIT_INDEX_FILE", "elsewhere")
    assert fingerprint(app.root) == before
    monkeypatch.setenv("PATH", "")
    assert fingerprint(app.root) == before


def test_the_memory_of_ids_is_optional_and_never_hides_an_edit(app, monkeypatch):
    app.write({"big": "x" * 3_000_000})
    later_ns = time.time_ns() + 10**10
    monkeypatch.setattr(blobs.time, "time_ns", lambda: later_ns)
    untouched = app.everything()
    before = fingerprint(app.root, may_cache=False)
    assert app.everything() == untouched
    assert fingerprint(app.root) == before == fingerprint(app.root)
    [memory] = app.everything().keys() - untouched.keys()
    app.write({"big": "y" * 3_000_001})
    after = fingerprint(app.root)
    memory.write_bytes(memory.read_bytes()[:-9] + b"\xff")
    assert before != after == fingerprint(app.root)
    shutil.rmtree(memory.parent)
    assert fingerprint(app.root) == after


def test_the_fast_path_imports_nothing_heavy():
    code = "import sys, loopjudge.project.tree.listing; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pydantic", "pathspec", "subprocess", "tempfile", "dataclasses"} & set(loaded)
