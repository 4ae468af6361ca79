"""`start --exam DIR`: what a failing test does to a run, and what the person sees."""

import json
import socket

import pytest

from loopjudge.errors import LoopjudgeError
from loopjudge.history.markdown import render_markdown
from loopjudge.history.page import render_page
from loopjudge.history.read import read_history
from loopjudge.history.text import render_history
from tests.exam.steps import FAILURE, STATED, begin, folder_of, suite, work
from tests.loop.task.steps import configure, kinds, run, verify
from tests.support import git, require_fit

pytestmark = pytest.mark.needs_sandbox


@pytest.fixture
def exam(tmp_path):
    return folder_of(tmp_path, {"test_exam.py": STATED, "__pycache__/test_exam.pyc": b"\0"})


def test_code_and_a_test_that_agree_on_a_mistake_are_caught(machine, shop, exam):
    begin(shop, exam_folder=exam)
    (exam / "test_exam.py").unlink()
    work(shop, is_right=False)
    git(shop.root, "clean", "-qfdx", ".self-evolving-loop")
    assert (verify(shop), shop.result.failures) == ("FIX", [FAILURE])
    told = shop.result.next_action.instructions
    assert "1 != 1.5" in told
    assert "may be wrong" in told
    assert "state/stop" in told
    assert STATED in shop.text(".self-evolving-loop/reports/exam.txt")
    work(shop, is_right=True)
    assert verify(shop) == "SHIP"
    assert "The exam's 1 test passes, and it fails without the change." in shop.result.reasoning
    assert not list(shop.root.rglob("test_exam*"))


def test_it_is_a_failure_like_any_other(shop, exam):
    configure(shop, "[rule]\nmax_evolutions = 1\n")
    begin(shop, exam_folder=exam)
    work(shop, is_right=False)
    assert [verify(shop) for _ in range(3)] == ["FIX", "EVOLVE", "ABORT"]
    assert "If the exam is wrong, run `loopjudge override SHIP" in shop.result.reasoning


def test_a_round_that_does_not_reach_the_exam_has_not_fixed_it(shop, exam):
    begin(shop, exam_folder=exam)
    work(shop, is_right=False)
    assert verify(shop) == "FIX"
    shop.write("test_half.py", suite(even="self.assertEqual(half(4), 3)"))
    assert (verify(shop), shop.result.failures) == ("FIX", ["test_half.Half.test_even"])
    assert "Fixed" not in shop.result.next_action.instructions


def test_allowing_it_makes_a_note(shop, exam):
    begin(shop, exam_folder=exam, allow=["exam_failed"])
    work(shop, is_right=False)
    assert (verify(shop), kinds(shop)) == ("SHIP", ["exam_failed"])


def test_one_that_passes_at_baseline_shows_nothing(shop, tmp_path):
    begin(shop, exam_folder=folder_of(tmp_path, {"test_exam.py": shop.text("test_app.py")}))
    work(shop, is_right=False)
    assert verify(shop) == "SHIP"
    assert "passes at baseline too, so it shows nothing" in shop.result.reasoning


def test_the_agents_file_of_the_same_name_does_not_take_its_place(shop, exam):
    begin(shop, exam_folder=exam)
    work(shop, is_right=False)
    own = suite(odd="self.assertEqual(half(3), 1)")
    shop.write("test_exam.py", own)
    assert (verify(shop), shop.result.failures) == ("FIX", [FAILURE])
    assert shop.text("test_exam.py") == own


def test_it_may_bring_helpers_and_use_the_projects_tests(shop, tmp_path):
    tests = "import test_app\n" + suite(odd="assert half(3) == float(open('data/half').read())")
    begin(shop, exam_folder=folder_of(tmp_path, {"test_exam.py": tests, "data/half": "1.5"}))
    work(shop, is_right=True)
    assert verify(shop) == "SHIP"
    assert "The exam's 1 test passes" in shop.result.reasoning


def test_a_test_that_hangs_fails(shop, tmp_path):
    configure(shop, "[evidence]\nproof_seconds = 8\n")
    hangs = suite(odd="while half(3) != 1.5: __import__('time').sleep(1)")
    begin(shop, exam_folder=folder_of(tmp_path, {"test_exam.py": hangs}))
    work(shop, is_right=False)
    assert (verify(shop), shop.result.failures) == ("FIX", ["exam: test_exam.py"])
    assert "did not end within 8 s" in shop.result.next_action.instructions


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"elsewhere/test_exam.py": STATED}, "ran none of its tests"),
        ({"test_exam.py": STATED, "half_test.py": STATED}, "half_test.py, because"),
        ({"test_exam.py": suite(odd="self.skipTest('later')")}, "all skipped"),
        ({"test_exam.py": STATED + "def ("}, "not valid code"),
    ],
)
def test_one_that_cannot_be_run_goes_to_the_person(shop, tmp_path, files, cause):
    begin(shop, exam_folder=folder_of(tmp_path, files))
    work(shop, is_right=True)
    assert (verify(shop), kinds(shop)) == ("ABORT", ["change_not_examined!"])
    assert cause in shop.result.reasoning
    configure(shop, '[findings]\nchange_not_examined = "note"\n')
    assert verify(shop) == "SHIP"


def test_one_that_needs_a_server_is_not_the_agents_failure(shop, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        connects = f"__import__('socket').create_connection({server.getsockname()}).close()"
        begin(shop, exam_folder=folder_of(tmp_path, {"test_exam.py": suite(served=connects)}))
        work(shop, is_right=True)
        assert verify(shop) == "ABORT"
        assert "network = true" in shop.result.reasoning
        configure(shop, "[sandbox]\nnetwork = true\n")
        assert verify(shop) == "SHIP"


def test_one_that_was_edited_where_it_is_pinned_is_not_run(shop, exam):
    pinned = begin(shop, exam_folder=exam).task.exam
    shop.write(f".self-evolving-loop/work/exams/{pinned.key}.zip", b"PK\5\6" + bytes(18))
    work(shop, is_right=False)
    assert verify(shop) == "ABORT"
    assert "no longer stored" in shop.result.reasoning


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "is not a folder"),
        ({"notes.txt": "later"}, "holds no test file"),
        ({"test_exam.py": STATED, "app.py": ""}, "app.py is no test"),
    ],
)
def test_a_folder_that_is_no_exam_is_refused(shop, tmp_path, files, cause):
    with pytest.raises(LoopjudgeError, match=cause):
        begin(shop, exam_folder=folder_of(tmp_path, files))


def test_every_view_shows_it_and_none_its_secret(shop, tmp_path):
    secret = "sk-9f8e7d6c5b4a3210"
    shop.write(".env", f"API_KEY={secret}\n")
    tests = suite(odd=f"self.assertEqual(len('{secret}') + half(3), 20.5, '{secret}')")
    folder = folder_of(tmp_path, {"test_exam.py": tests})
    assert f"Exam from a person, in {folder}" in run(shop, "start", "--exam", folder).stdout
    work(shop, is_right=False)
    assert verify(shop) == "FIX"
    work(shop, is_right=True)
    assert verify(shop) == "SHIP"

    history = read_history(shop.paths, None)
    assert "Exam from a person" in render_history(history, 200)
    for view in (render_markdown(history), render_page(history, "shop")):
        assert "Exam from a person" in view
        assert "len('***')" in view
    require_fit("history", json.loads(history.model_dump_json()))
    assert (history.exam.written_by, history.failures[0].id) == ("person", FAILURE)
    assert "20 != 20.5" in history.failures[0].error
    ours = [path for path in shop.paths.folder.rglob("*") if path.is_file()]
    assert [path for path in ours if secret.encode() in path.read_bytes()] == []
