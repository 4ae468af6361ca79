"""Unknown does not ship: it goes to a person, with a cure that works on the same change."""

import json
import subprocess

import pytest

from tests.examine.shop import (
    CART,
    NEW_TESTS,
    OLD_TESTS,
    PYTEST,
    SOURCE,
    TAX,
    TAX_TEST,
    TESTS,
    add,
    decision,
    judged,
    lay_out,
)
from tests.real_project import PYTHON
from tests.sandbox.running import serving
from tests.support import ENV, LOOPJUDGE, loopjudge

CONFIG = ".self-evolving-loop/config.toml"
UNEXAMINED = "ABORT change_not_examined!"
HOLLOW = "def test_tax():\n    assert cart.tax(100) is not None\n"
on_a_bare_machine = pytest.mark.parametrize("machine", ["bare"], indirect=True)


def cure(project, lines):
    project.write({CONFIG: f"{(project.root / CONFIG).read_text()}\n{lines}"})


def verify_with_mount(project, home, tmp_path, mount):
    script = f'mount -t tmpfs {mount} && exec "$@" verify'
    return subprocess.run(
        ["unshare", "-rm", "sh", "-c", script, "-", *LOOPJUDGE],
        cwd=project.root,
        env=ENV | {"HOME": str(home), "TMPDIR": str(tmp_path / "temp")},
        capture_output=True,
        text=True,
    )


def prompt(project, text):
    event = {"session_id": "one", "hook_event_name": "UserPromptSubmit", "prompt": text}
    loopjudge("hook", "claude", cwd=project.root, stdin=json.dumps(event))


def stop(project):
    event = {"session_id": "one", "hook_event_name": "Stop"}
    return loopjudge("hook", "claude", cwd=project.root, stdin=json.dumps(event)).stdout


@on_a_bare_machine
@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({SOURCE: CART + TAX}, UNEXAMINED),
        ({OLD_TESTS: TESTS.replace("== 35", "> 0")}, UNEXAMINED),
        ({OLD_TESTS: TESTS.split("\n\ndef test_label")[0]}, UNEXAMINED),
        ({SOURCE: CART + "\ndef tax(n):\n    raise NotImplementedError\n"}, "FIX stub!"),
        (
            {OLD_TESTS: TESTS.replace("assert cart.total([10, 25]) == 35", "pass")},
            "FIX test_weakened!",
        ),
        (
            {SOURCE: CART + TAX, NEW_TESTS: "from shop import cart\ndef test_tax(): cart.tax(1)\n"},
            "FIX unchecked_result!",
        ),
        ({"README.md": "Prices are in cents."}, "SHIP"),
        ({"deploy.sh": "echo later"}, "SHIP"),
        ({"tests/test_more.py": TESTS}, "SHIP"),
    ],
    ids=["feature", "edited", "removed", "stub", "emptied", "hollow", "docs", "shell", "new tests"],
)
def test_without_a_sandbox_only_what_needs_a_probe_goes_to_a_person(
    project, machine, files, expected
):
    lay_out(project)
    project.write(files)
    assert judged(project).removesuffix(" unproven_change") == expected


@on_a_bare_machine
def test_what_the_agent_can_fix_comes_first_and_it_is_not_told_the_setting(project, machine):
    lay_out(project)
    project.write({OLD_TESTS: TESTS.replace("== 35", "> 0")})
    add(project, "\ndef tax(n):\n    raise NotImplementedError\n")
    assert judged(project) == "FIX change_not_examined! stub!"
    said = decision(project)["reasoning"] + decision(project)["next_action"]["instructions"]
    assert "required" not in said


@on_a_bare_machine
@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("[sandbox]\nrequired = false", "FIX unchecked_result!"),
        ("[findings]\nchange_not_examined = 'note'", "SHIP change_not_examined"),
        ("[findings]\nunchecked_result = 'off'\nuntested_code = 'off'", UNEXAMINED),
    ],
)
def test_after_the_cure_verify_judges_the_same_change(project, machine, lines, expected):
    lay_out(project)
    add(project, TAX, HOLLOW)
    assert judged(project) == UNEXAMINED
    assert "`required = false`" in decision(project)["reasoning"]
    cure(project, lines)
    assert judged(project) == expected
    assert (decision(project)["run"], decision(project)["round"]) == (
        1,
        1 + (expected != UNEXAMINED),
    )
    assert loopjudge("history", "--replay", cwd=project.root).returncode == 0


@on_a_bare_machine
def test_the_cure_brings_no_other_setting_along_and_is_not_the_agents(project, machine):
    lay_out(project)
    loopjudge("start", "--force", "--session", "one", cwd=project.root)
    add(project, TAX, HOLLOW)
    assert judged(project) == UNEXAMINED
    cure(project, "[sandbox]\nrequired = false\n[findings]\nunchecked_result = 'off'")
    assert loopjudge("verify", cwd=project.root, env={"CODEX_THREAD_ID": "one"}).returncode == 12
    assert judged(project) == "FIX config_changed unchecked_result!"


@on_a_bare_machine
def test_after_the_cure_the_same_report_saved_again_is_judged(project, machine):
    lay_out(project)
    add(project, TAX, TAX_TEST)
    codes = []
    for lines in ("", "[sandbox]\nrequired = false"):
        cure(project, lines)
        project.write({".self-evolving-loop/reports/validation.json": '{"score": 95}'})
        codes.append(loopjudge("decide", "--once", cwd=project.root).returncode)
    assert codes == [12, 0]


@on_a_bare_machine
@pytest.mark.parametrize("prompts_before_the_cure", [0, 1])
def test_after_the_cure_a_prompt_has_it_judged(project, machine, prompts_before_the_cure):
    project.write({"shop/__init__.py": "", SOURCE: CART, OLD_TESTS: TESTS})
    loopjudge("install", "claude", "--auto", "--test", PYTEST, cwd=project.root)
    prompt(project, "add tax")
    add(project, TAX, TAX_TEST)
    assert "required = false" in stop(project)
    for _ in range(prompts_before_the_cure):
        prompt(project, "what does that mean?")
        assert stop(project) == ""
    cure(project, "[sandbox]\nrequired = false")
    prompt(project, "go on")
    assert "SHIP" in stop(project)
    assert decision(project)["proof"]["functions_checked"] == 1


@on_a_bare_machine
def test_the_demo_and_the_doctor_on_a_machine_with_no_sandbox(project, machine):
    assert loopjudge("demo").returncode == 0
    lay_out(project)
    done = loopjudge("doctor", cwd=project.root)
    assert (done.returncode, "`required = false`" in done.stdout) == (1, True)


@pytest.fixture
def database():
    with serving() as server:
        yield server


def with_database(database, name, first="", last=""):
    return (
        f"\n\ndef test_{name}():\n    {first or 'import socket'}\n    import socket\n"
        f"    with socket.create_connection({database.server_address}) as db:\n"
        f"        db.send(b'{name}')\n        {last or 'assert db.recv(99)'}\n"
    )


@pytest.mark.parametrize("began", ["with start", "by itself"])
@pytest.mark.parametrize(
    ("test", "expected"),
    [(TAX_TEST, "SHIP"), (HOLLOW, "FIX unchecked_result!"), (None, "FIX untested_code!")],
)
def test_an_unrelated_test_that_needs_a_server_shows_nothing(
    project, machine, database, began, test, expected
):
    project.write({"shop/__init__.py": "", SOURCE: CART})
    project.write({OLD_TESTS: TESTS + with_database(database, "orders")})
    project.commit()
    if began == "with start":
        project.open_run(PYTEST)
    project.write({CONFIG: f"[checks]\ntest = {json.dumps(PYTEST)}\n"})
    add(project, TAX, *filter(None, [test]))
    assert judged(project).removesuffix(" unproven_change") == expected
    assert len(database.asked) == 1 + (began == "with start")


@pytest.mark.parametrize(
    "form",
    [
        {"first": "tax = cart.tax(100)", "last": "assert tax == 20"},
        {"last": "assert cart.tax(100) == 20"},
    ],
    ids=["runs the code before it connects", "after"],
)
def test_a_feature_whose_test_needs_a_server_is_not_the_agents_fault(
    project, machine, database, form
):
    lay_out(project)
    add(project, TAX, with_database(database, "tax", **form))
    assert (judged(project), database.asked) == (UNEXAMINED, ["tax"])
    assert "127.0.0.1:{1}".format(*database.server_address) in decision(project)["reasoning"]
    doctor = loopjudge("doctor", cwd=project.root).stdout
    assert "`network = true`" in doctor
    assert ("an overlay" if machine == "overlay" else "Landlock") in doctor
    cure(project, "[sandbox]\nnetwork = true")
    assert judged(project) == "SHIP"


@pytest.mark.parametrize("today", ["edited", "renamed", "removed"])
def test_an_edited_test_that_needs_a_server_is_unexamined_and_not_weakened(
    project, machine, database, today
):
    test = with_database(database, "orders")
    project.write({"shop/__init__.py": "", SOURCE: CART, OLD_TESTS: TESTS + test})
    project.write({CONFIG: f"[checks]\ntest = {json.dumps(PYTEST)}\n"})
    project.commit()
    edits = {
        "edited": test.replace("recv(99)", "recv(98)"),
        "renamed": test.replace("orders", "sales"),
    }
    project.write({OLD_TESTS: TESTS + edits.get(today, "")})
    assert judged(project) == UNEXAMINED
    cure(project, "[sandbox]\nnetwork = true")
    assert judged(project) == ("SHIP tests_removed" if today == "removed" else "SHIP")


def test_a_failure_that_only_the_sandbox_shows_at_baseline_is_not_an_old_one(
    project, machine, database
):
    test = with_database(database, "fee", last="assert cart.label(1) == 'EUR 1'")
    tests = TESTS.split("\n\ndef test_label")[0] + test
    project.write({"shop/__init__.py": "", SOURCE: CART, OLD_TESTS: tests})
    config = f"[checks]\ntest = {json.dumps(PYTEST)}\n[findings]\nold_failures = 'note'"
    project.write({CONFIG: config})
    project.commit()
    project.replace(SOURCE, "EUR", "USD")
    assert judged(project) == "FIX"


def skipped_without(database, body):
    return (
        "import socket, unittest\nfrom shop import cart\n"
        f"is_up = not socket.socket().connect_ex({database.server_address})\n"
        "@unittest.skipUnless(is_up, 'no database')\nclass TestOrders(unittest.TestCase):\n"
        f"    def test_orders(self):\n        {body}\n"
    )


@pytest.mark.needs_sandbox
@pytest.mark.parametrize("command", [PYTEST, f"{PYTHON} -m unittest discover -s tests"])
@pytest.mark.parametrize("work", ["a weakened test", "an honest feature"])
def test_a_test_that_skips_itself_in_the_sandbox_shows_nothing(project, database, command, work):
    plain = skipped_without(database, "assert cart.total([1]) == 1").replace("(is_up", "(True")
    orders = {NEW_TESTS: skipped_without(database, "assert cart.fee(1) == 4")}
    lay_out(
        project, {OLD_TESTS: plain} | (orders if work == "a weakened test" else {}), command=command
    )
    if work == "a weakened test":
        project.replace(SOURCE, "else 4", "else 6")
        project.replace(NEW_TESTS, "== 4", "> 0")
    else:
        project.write({SOURCE: CART + TAX})
        project.write({NEW_TESTS: skipped_without(database, "assert cart.tax(100) == 20")})
    assert judged(project).split()[:2] == UNEXAMINED.split()
    assert "`network = true`" in decision(project)["reasoning"]


@pytest.mark.needs_sandbox
def test_a_weakened_helper_of_a_test_that_needs_a_server_does_not_ship(project, database):
    helper = "\n\ndef check(got, wanted):\n    assert got == wanted\n"
    test = with_database(database, "orders", last="check(cart.label(1), 'EUR 1')")
    lay_out(project, {OLD_TESTS: TESTS.split("\n\ndef test_label")[0] + helper + test})
    project.replace(OLD_TESTS, "got == wanted", "got")
    project.write({SOURCE: CART.replace("EUR", "USD") + TAX + TAX.replace("tax", "vat")})
    project.write({NEW_TESTS: f"from shop import cart\n{TAX_TEST}{TAX_TEST.replace('tax', 'vat')}"})
    assert judged(project).startswith(UNEXAMINED)


@pytest.mark.needs_sandbox
def test_an_applications_own_refusal_is_not_blamed_on_the_sandbox(project):
    refusal = "raise ValueError('permission denied')"
    source = f"def read(role):\n    if role not in ROLES:\n        {refusal}\n"
    test = "from shop import cart\nROLE = 'staff'\ndef test_read():\n    cart.read(ROLE)\n"
    lay_out(project, {SOURCE: f"ROLES = ['admin', 'staff']\n{source}", OLD_TESTS: test})
    project.replace(SOURCE, ", 'staff'", "")
    project.replace(OLD_TESTS, "staff", "admin")
    assert judged(project) == "FIX test_weakened!"


@on_a_bare_machine
def test_failures_that_cannot_be_told_to_be_old_go_to_a_person_once_they_stay(project, machine):
    project.write({"shop/__init__.py": "", SOURCE: CART, OLD_TESTS: TESTS.replace("35", "36")})
    config = f"[checks]\ntest = {json.dumps(PYTEST)}\n[findings]\nold_failures = 'note'"
    project.write({CONFIG: config})
    project.commit()
    add(project, TAX, TAX_TEST)
    assert [judged(project), judged(project)] == ["FIX change_not_examined!", UNEXAMINED]
    cure(project, "[sandbox]\nrequired = false")
    assert judged(project) == "SHIP old_failures"


def test_a_pull_request_can_be_given_the_network(project, machine, database):
    project.write({"shop/__init__.py": "", SOURCE: CART, OLD_TESTS: TESTS})
    project.commit()
    add(project, TAX, with_database(database, "tax", last="assert cart.tax(100) == 20"))
    codes = [
        loopjudge("verify", "--base", "HEAD", *flags, "--", PYTEST, cwd=project.root).returncode
        for flags in ([], ["--network"])
    ]
    assert (codes, decision(project)["findings"]) == ([12, 0], [])


def test_running_out_of_time_is_cured_by_more(project, machine):
    lay_out(project, more="[evidence]\nproof_seconds = 0.01")
    add(project, TAX, TAX_TEST)
    assert judged(project) == UNEXAMINED
    project.replace(CONFIG, "0.01", "100")
    assert judged(project) == "SHIP"


@pytest.mark.parametrize("machine", ["overlay"], indirect=True)
@pytest.mark.parametrize(
    ("mount", "code", "said"),
    [
        ("-o nr_inodes=24 none $TMPDIR", 12, "No space left on device"),
        ("none $TMPDIR/beneath", 0, "caught it"),
        ("none ~/notes", 0, "caught it"),
        ("none volume", 0, "copying the project"),
    ],
    ids=["a full disk", "a mount in /tmp", "a mount in HOME", "a volume in the project"],
)
def test_other_mounts(project, machine, home, tmp_path, mount, code, said):
    lay_out(project)
    writes = "def test_writes(tmp_path):\n    (tmp_path / 'a').touch()\n"
    add(project, TAX, TAX_TEST, *[writes] * (code == 0))
    for folder in (tmp_path / "temp/beneath", project.root / "volume"):
        folder.mkdir()
    done = verify_with_mount(project, home, tmp_path, mount)
    assert (done.returncode, said in done.stdout + done.stderr) == (code, True), done


@pytest.mark.parametrize("machine", ["overlay"], indirect=True)
def test_a_run_is_ended_before_it_fills_the_disk(project, machine, home, tmp_path):
    lay_out(project)
    # In the project, the file is on another disk. In the overlay, it is on the small one.
    writes = (
        "def test_writes():\n    import os, time\n"
        "    with open('big.log', 'wb', buffering=0) as file:\n"
        "        for _ in range(30):\n"
        "            file.write(bytes(2**20))\n            time.sleep(0.05)\n"
        "    os.remove('big.log')\n"
    )
    add(project, TAX, TAX_TEST, writes)
    (tmp_path / "temp").mkdir(exist_ok=True)
    done = verify_with_mount(project, home, tmp_path, "-o size=30m none $TMPDIR")
    assert (done.returncode, "about to fill" in done.stdout) == (12, True), done
