"""What a copy needs on Windows, as far as another system can show it."""

import json
import os
import subprocess
import sys
from pathlib import Path, PureWindowsPath

import pytest

from loopjudge.checks.relocate import PathRewriter, environment_for
from loopjudge.sandbox.project_copy import ProjectCopy
from loopjudge.system.budget import TimeBudget

PROJECT = PureWindowsPath(r"C:\Users\Zoë\my shop")
SCRATCH = PureWindowsPath(r"D:\Zoë\Temp\scratch")
COPY = SCRATCH / "copy" / "my shop"
REWRITER = PathRewriter({str(PROJECT): str(COPY)}, str(SCRATCH))

each_spelling = pytest.mark.parametrize(
    "spell",
    [
        pytest.param(str, id="plain"),
        pytest.param(PureWindowsPath.as_posix, id="forward slashes"),
        pytest.param(PureWindowsPath.as_uri, id="URL"),
        pytest.param(lambda path: repr(str(path)), id="escaped"),
        pytest.param(lambda path: json.dumps(str(path)), id="JSON"),
        pytest.param(lambda path: f"/{path.drive[0].lower()}{path.as_posix()[2:]}", id="Git Bash"),
    ],
)


@each_spelling
def test_a_setting_leads_into_the_copy_and_keeps_its_spelling(spell):
    setting = f"data = {spell(PROJECT / 'data')}\r\n".encode()
    assert REWRITER.content("app.ini", setting) == f"data = {spell(COPY / 'data')}\r\n".encode()


@each_spelling
def test_the_output_names_the_project_again(spell, tmp_path):
    log = tmp_path / "output.txt"
    log.write_text(f"test_read[{spell(COPY / 'a.txt')}]", encoding="utf-8")
    REWRITER.undo(log)
    assert log.read_text(encoding="utf-8") == f"test_read[{spell(PROJECT / 'a.txt')}]"


@each_spelling
def test_other_paths_stay_though_the_copy_lies_in_the_project(spell):
    scratch = PROJECT / "tmp"
    rewriter = PathRewriter({str(PROJECT): str(scratch / "copy")}, str(scratch))
    for path in (scratch / "markers", PROJECT.with_name("my shop2"), PROJECT.parent):
        assert rewriter.text(spell(path)) == spell(path)


def test_case_matters_only_in_a_posix_path():
    assert REWRITER.data(str(PROJECT).upper().encode()) == str(COPY).encode()
    assert PathRewriter({"/srv/shop": "/s/shop"}, "/s").text("/srv/Shop") == "/srv/Shop"


def test_a_project_on_a_network_share():
    share = r"\\server\code\shop"
    rewriter = PathRewriter({share: str(COPY)}, str(SCRATCH))
    assert json.loads(rewriter.text(json.dumps([share]))) == [str(COPY)]


def test_a_neighbour_whose_name_begins_with_the_projects_stays(tmp_path):
    (tmp_path / "shop - Copy").mkdir()
    project = tmp_path / "shop"
    rewriter = PathRewriter({str(project): "/s/shop"}, "/s")
    assert rewriter.text(f'diff {project} "{project} - Copy"') == f'diff /s/shop "{project} - Copy"'


@pytest.mark.parametrize(
    ("program", "is_pip"), [("pip.exe", True), ("PIP3.11.EXE", True), ("pipx.exe", False)]
)
def test_pip_installs_nothing_under_its_windows_name(program, is_pip, tmp_path):
    (tmp_path / program).write_text("import os; print('PIP_DRY_RUN' in os.environ)")
    env = environment_for([REWRITER], tmp_path / "python")
    env.pop("PIP_DRY_RUN", None)
    said = subprocess.check_output([sys.executable, tmp_path / program], env=env, text=True)
    assert said.strip() == str(is_pip)


def budget() -> TimeBudget:
    return TimeBudget(60, lambda line: None, lambda: False)


def copy_of(top: str, to: Path, code: list[str]) -> ProjectCopy:
    files = ProjectCopy(top, str(to), PathRewriter({top: str(to)}, str(to)), budget())
    files.make(Path(), code)
    return files


def test_packages_are_found_whatever_the_locales_encoding(tmp_path):
    top, to, site = tmp_path / "Zoë", tmp_path / "copy", ".venv/Lib/site-packages"
    (top / site).mkdir(parents=True)
    (top / ".venv/pyvenv.cfg").touch()
    (top / site / "installed.py").touch()
    copy_of(str(top), to, [])
    assert all(listing.read_bytes().isascii() for listing in (to / site).glob("*.pth"))
    program = "import site, sys; site.addsitedir(sys.argv[1]); import installed"
    subprocess.run([sys.executable, "-c", program, to / site], check=True)


def test_deep_files_last_under_a_top_that_ends_in_a_separator_like_a_drive(tmp_path):
    top, to, deep = tmp_path / "drive", tmp_path / "copy", "shop/core/tax/vat.py"
    (top / deep).parent.mkdir(parents=True)
    (top / deep).write_text("RATE = 2")
    files = copy_of(f"{top}{os.sep}", to, [deep])
    for _ in range(3):
        files.refresh(budget())
        assert (to / deep).read_text() == "RATE = 2"
        (to / deep).write_text("broken")
