import json
import os
import random
import shutil
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest

from loopjudge.errors import InputError
from loopjudge.runners.read import parse_log, read_log
from loopjudge.runners.tally import MAX_IDS
from tests.conftest import require
from tests.runners.captured import EXPECTED, FIXTURES, text_of
from tests.support import ENV, loopjudge

HEADER = "===== test session starts =====\n"


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "log.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


def test_an_absent_log_is_none_and_a_folder_is_an_error(tmp_path):
    assert read_log(tmp_path / "absent.txt") is None
    with pytest.raises(InputError, match=r"folder|cannot be read"):
        read_log(tmp_path)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a FIFO and sparse files")
def test_a_fifo_and_a_log_over_the_limit_are_refused(tmp_path, saved):
    os.mkfifo(tmp_path / "fifo")
    with pytest.raises(InputError, match="FIFO"):
        read_log(tmp_path / "fifo")
    path = saved("")
    os.truncate(path, 2**31 + 1)
    with pytest.raises(InputError, match="2 GiB"):
        read_log(path)


@pytest.mark.parametrize(
    ("content", "lines", "blank"),
    [
        (b"", 0, True),
        (b"\xef\xbb\xbf \x1b[0m\r\n\n", 2, True),
        (" \r\n".encode("utf-16"), 1, True),
        (b"a\nb", 2, False),
        (b"a\r\nb\r\n", 2, False),
    ],
)
def test_lines_and_blankness(saved, content, lines, blank):
    log = read_log(saved(content))
    assert (log.lines, log.blank) == (lines, blank)


def test_the_digest_is_the_crc_of_the_bytes(saved):
    assert read_log(saved("123456789")).digest == "cbf43926"


@pytest.mark.parametrize(
    "log",
    [
        "FAILED a.py::test_é - assert 0\nFAILED a.py::test_è - assert 0\n2 failed in 0.1s\n",
        "".join(f"{'=' * 70}\nFAIL: test_{c} (a.A.test_{c})\n{'-' * 70}\n" for c in "éè")
        + f"\n{'-' * 70}\nRan 2 tests in 0.1s\n\nFAILED (failures=2)\n",
    ],
    ids=["pytest", "unittest"],
)
def test_names_in_a_windows_code_page_stay_distinct(saved, log):
    failed = read_log(saved(log.encode("cp1252"))).tests.failed_tests
    assert sorted(name[-9:] for name in failed) == [r"test_\xe8", r"test_\xe9"]


@pytest.mark.parametrize("zeros", [1, 2, 100])
def test_a_log_that_was_emptied_while_it_was_open_is_read(saved, zeros):
    assert read_log(saved(b"\0" * zeros + b"3 passed in 0.1s\n")).tests.passed == 3


def test_lists_and_texts_are_bounded():
    failures = "".join(f"FAILED a.py::test[{n}] - {'x' * 400}\n" for n in range(MAX_IDS + 50))
    tests = parse_log(f"{failures}{MAX_IDS + 50} failed in 1s\n")
    assert (tests.failed, len(tests.failed_tests)) == (MAX_IDS + 50, MAX_IDS)
    assert {len(error) for error in tests.errors.values()} == {300}
    assert len(tests.errors) == 200


@pytest.mark.parametrize("piece", ["a.py::test_a PASSED [ 42%]\n", "one long line, é ", "\x1b[31m"])
def test_a_large_log_is_read_in_little_memory(saved, piece):
    path = saved(HEADER + piece * (20_000_000 // len(piece)) + "\n== 1 failed, 2 passed in 9s ==\n")
    tracemalloc.start()
    try:
        tests = read_log(path).tests
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (tests.outcome, tests.passed) == ("red", 2)
    assert peak < 10_000_000


def test_mangled_logs_never_crash_a_parser_or_contradict_themselves():
    chance = random.Random(7)
    texts = [text_of(name) for name in EXPECTED]
    for _ in range(1500):
        lines = "".join(chance.sample(texts, 2)).splitlines(keepends=True)
        for _ in range(chance.randrange(12)):
            at = chance.randrange(len(lines))
            line, cut = lines[at], chance.randrange(len(lines[at]) + 1)
            noise = chance.choice(["9" * 5000, "\x1b[", "\0", "\ud800", "<", "\r", line * 40, "²"])
            lines[at] = chance.choice(["", chance.choice(lines), line[:cut] + noise + line[cut:]])
        tests = parse_log("".join(lines))
        assert not tests.can_ship or tests.outcome in ("green", "unknown")
        if tests.failed or tests.failed_tests:
            assert (tests.outcome in ("red", "unknown"), tests.can_ship) == (True, False)
        assert set(tests.load_errors) | set(tests.errors) <= set(tests.failed_tests)
        assert all(len(text) <= 300 and "\x1b" not in text for text in tests.failed_tests)
        tests.model_dump_json()


def test_a_live_pytest_run_is_read(tmp_path):
    (tmp_path / "test_a.py").write_text(
        "import pytest\n"
        "@pytest.mark.parametrize('path', [__file__])\n"
        "def test_fails(path): assert 1 == 2\n"
        "def test_passes(): pass\n"
    )
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider"]
    done = subprocess.run(command, cwd=tmp_path, env=ENV, capture_output=True, text=True)
    tests = parse_log(done.stdout)
    assert (tests.outcome, tests.executed) == ("red", 2)
    assert list(tests.errors.values()) == ["assert 1 == 2"]
    assert tmp_path.name not in tests.failed_tests[0]


def test_a_small_log_loads_few_formats_and_the_result_loads_none():
    program = (
        "import sys, loopjudge.runners.result, loopjudge.runners.ids\n"
        "print([m for m in sys.modules if '.formats' in m or 'loopjudge.system' in m])\n"
        "from loopjudge.runners.read import parse_log\n"
        "parse_log('3 passed in 0.1s')\n"
        "print([m.rpartition('.')[2] for m in sorted(sys.modules) if '.formats.' in m])\n"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.splitlines() == ["[]", "['pytest', 'pytest_failures']"]


def test_parse_shows_a_person_what_was_read():
    done = loopjudge("parse", FIXTURES / "unittest/import-error.txt")
    assert done.returncode == 0
    assert done.stdout.splitlines() == [
        "unittest: red (0 passed, 1 failed, 0 skipped)",
        "  test_cart",
        "    ModuleNotFoundError: No module named 'cart_helpers'",
    ]


def test_parse_prints_json_with_null_for_what_is_not_known():
    done = loopjudge("parse", "--dir", FIXTURES, "go/plain-all-pass.txt", "--json")
    assert json.loads(done.stdout) == {
        "runner": "go",
        "outcome": "green",
        "passed": None,
        "failed": None,
        "skipped": None,
        "failed_tests": [],
        "skipped_tests": [],
        "errors": {},
    }


def test_parse_names_a_file_that_is_absent(tmp_path):
    done = loopjudge("parse", "absent.txt", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (1, "Error: absent.txt: does not exist\n")


def test_tests_that_a_pytest_hook_drops_do_not_hold_a_green_run():
    log = text_of("pytest/all-pass.txt").replace("collected 5", "collected 8")
    assert parse_log(log).can_ship


def test_a_result_is_found_among_lines_that_only_look_like_one():
    noise = "12:00:00 ERROR no database\n" * 50
    tests = parse_log(f"{HEADER}{noise}a.py::test_a ERROR\n{noise}a.py::test_b ERROR\n{noise}")
    assert tests.failed_tests == ["a.py::test_a", "a.py::test_b"]


@pytest.mark.parametrize(
    ("second", "outcome"), [("0.1s", "green"), ("0.1s [no tests to run]", "empty")]
)
def test_each_of_a_row_of_go_packages_counts(second, outcome):
    assert parse_log(f"ok  \ta\t0.1s [no tests to run]\nok  \tb\t{second}\n").outcome == outcome


def test_a_failed_mocha_hook_belongs_to_its_own_run():
    first, second = text_of("mocha/v12-mix.txt"), text_of("mocha/v12-hook.txt")
    apart = parse_log(first).executed + parse_log(second).executed
    assert parse_log(first + second).executed == apart


def test_the_one_line_that_grep_leaves_of_a_red_jest_run_counts():
    lines = text_of("jest/some-fail.txt").splitlines(keepends=True)
    summary = next(line for line in lines if line.startswith("Tests:"))
    assert parse_log(summary + text_of("pytest/all-pass.txt")).outcome == "red"


@pytest.mark.parametrize(
    "name", ["playwright/v1-66-flaky", "playwright/v1-66-mix", "rspec/killed-doc", "exunit/mix"]
)
def test_a_windows_code_page_changes_no_outcome_or_count(saved, name):
    text = (
        (Path(__file__).parent / f"fixtures/{name}.txt").read_text("utf-8").replace("Cart", "Cért")
    )
    wanted, found = parse_log(text), read_log(saved(text.encode("cp1252", "replace"))).tests
    assert (found.outcome, found.passed) == (wanted.outcome, wanted.passed)
    assert len(found.failed_tests) == len(wanted.failed_tests)


def test_a_subtest_keeps_its_holders_names_however_long_ago_they_began(tmp_path):
    (tmp_path / "long.test.js").write_text(
        "const { describe, it } = require('node:test')\n"
        "describe('first', () => { describe('inner', () => { it('fine', () => {}) }) })\n"
        "describe('cart', () => { describe('fees', () => {\n"
        "  for (let n = 0; n < 900; n++) it(`case ${n}`, () => {})\n"
        "  it('last', () => { throw new Error('no') })\n"
        "}); it('beside', () => { throw new Error('no') }) })\n"
    )
    require(shutil.which("node"), "node")
    words = ["node", "--test", "--test-reporter=tap"]
    log = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True).stdout
    assert parse_log(log).failed_tests == ["cart > fees > last", "cart > beside"]
