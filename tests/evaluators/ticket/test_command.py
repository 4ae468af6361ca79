"""`loopjudge eval ticket` against a server on loopback."""

import json
import re
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from examples.ticket.server import PROJECT, Server, serving, ticket
from loopjudge.config.evaluators import Columns
from loopjudge.errors import LoopjudgeError, MissingInputError
from loopjudge.evaluators.ticket.board import open_board
from loopjudge.evaluators.ticket.evaluate import Evaluator
from loopjudge.evaluators.ticket.score import Rules
from tests.support import ENV, git, loopjudge

REPOSITORY = Path(__file__).parents[3]
REVIEW = ("dev", "@ a déplacé le ticket : InProgress → Review")
OLD_ENTRY = {"updatedAt": "2026-04-19T15:27:00", "agent": "dev", "scores": {}, "global": 4.75}


class Recording(Server):
    """`overrides` gives a target another answer, or a function to call before the usual one."""

    def __init__(self):
        super().__init__([])
        self.asked, self.overrides = [], {}

    def add(self, number, worker="dev", *later, **fields):
        events = [(worker, "Added the export. To check: open /export."), REVIEW, *later]
        self.tickets[str(number)] = ticket(number, *events, **fields)

    def answer(self, target):
        self.asked.append(target)
        override = self.overrides.get(target.removeprefix(PROJECT))
        usual = super().answer(target)
        return (override() if callable(override) else override) or usual

    def handle_error(self, *_):
        """Overrides raise to drop the connection."""


def drop():
    raise ConnectionError


@pytest.fixture
def server():
    with serving(Recording()) as running:
        running.add(1)
        yield running


@pytest.fixture
def root(tmp_path):
    (tmp_path / "shop/.agents/evaluator").mkdir(parents=True)
    return tmp_path / "shop"


@pytest.fixture
def run(root, server):
    return lambda *words: loopjudge("eval", "ticket", *words, "--api-url", server.url, cwd=root)


@pytest.fixture
def evaluator(root, server):
    return Evaluator(root, open_board(server.url, "shop", 30), Columns(), Rules(), pytest.fail)


def score_all(evaluator):
    return [result.outcome for result in evaluator.score_all(lambda *_: None)]


def read(root, name):
    return (root / ".agents" / name).read_text("utf-8")


def write(root, name, text):
    (root / ".agents" / name).parent.mkdir(parents=True, exist_ok=True)
    (root / ".agents" / name).write_bytes(text.encode())


def scores(root):
    return json.loads(read(root, "evaluator/scores.json"))


def state(folder):
    paths = [path for path in folder.rglob("*") if path.is_file()]
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}


def test_a_ticket_is_scored_and_old_entries_are_kept_but_not_counted(root, run, server):
    write(root, "evaluator/scores.json", json.dumps({"58": OLD_ENTRY}))
    git(root, "init")
    done = run("1", "--json")
    entry = {
        "worker": "dev",
        "firstPass": True,
        "feedbackCompliance": None,
        "deliveryQuality": 1.0,
        "blocked": False,
        "lastCommentCount": 1,
        "lastUpdatedAt": "2026-05-02T08:02:00.25",
    }
    by = dict.fromkeys(["worker", "feedbackCompliance", "deliveryQuality"], "rules")
    shown = {"ticket": 1, "outcome": "scored", **entry, "judgedBy": by, "reason": None}
    assert (done.returncode, json.loads(done.stdout)) == (0, shown)
    assert scores(root) == {"58": OLD_ENTRY, "1": entry}
    assert "| Tickets evaluated         | 1 " in read(root, "dev/memory.md")
    line = "ticket #1 (dev): firstPass=true, compliance=N/A, quality=1.0, blocked=false\n"
    assert read(root, "evaluator/memory.md").endswith(line)
    assert server.asked == [PROJECT, f"{PROJECT}/tickets/1"]
    assert git(root, "status", "--porcelain") == "?? .agents/\n"


def test_an_unchanged_ticket_changes_nothing(root, evaluator, server):
    evaluator.score_one(1)
    before = state(root)
    server.tickets["1"]["comments"][0]["content"] = "Edited."
    assert evaluator.score_one(1).outcome == "unchanged"
    server.asked.clear()
    assert score_all(evaluator) == ["unchanged"]
    assert server.asked == [f"{PROJECT}/tickets?status=Done"]
    assert state(root) == before


@pytest.mark.parametrize("change", [{"updatedAt": "2026-01-01T00:00:00Z"}, {"comments": []}])
def test_either_change_rescores(root, evaluator, server, change):
    evaluator.score_one(1)
    server.tickets["1"] |= {"assignedTo": "dev", **change}
    assert score_all(evaluator) == ["scored"]
    assert read(root, "evaluator/memory.md").count("ticket #1 ") == 2


def test_a_ticket_that_changes_hands_leaves_the_former_table(root, evaluator, server):
    evaluator.score_one(1)
    server.add(1, "other", ("owner", "Thanks"))
    evaluator.score_one(1)
    assert "| Tickets evaluated         | 0 " in read(root, "dev/memory.md")
    assert "- dev: first-pass N/A" in read(root, "evaluator/memory.md")


def test_the_memory_index_comes_before_the_flat_file(root, evaluator):
    for agent in ("dev", "evaluator"):
        write(root, f"{agent}/memory/MEMORY.md", "# Index\n")
        write(root, f"{agent}/memory.md", "# Flat\n")
    evaluator.score_one(1)
    assert "## Performance" in read(root, "dev/memory/MEMORY.md")
    assert "ticket #1" in read(root, "evaluator/memory/MEMORY.md")
    assert read(root, "dev/memory.md") == read(root, "evaluator/memory.md") == "# Flat\n"


def test_no_worker_means_no_file(root, run, server):
    server.add(1, "owner")
    done = run("1")
    assert done.returncode == 0
    assert "Worker unresolvable, evaluation skipped" in done.stdout
    assert state(root) == {}


@pytest.mark.parametrize(
    "name", ["..", "../out", "a/b", "a\\b", "C:x", "NUL", "a\nb", "a\0", "x" * 300]
)
def test_a_workers_name_never_leads_outside(tmp_path, evaluator, server, name):
    server.add(1, name)
    with pytest.raises(LoopjudgeError, match="cannot be a folder of"):
        evaluator.score_one(1)
    assert state(tmp_path) == {}


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_nor_does_a_link(tmp_path, root, evaluator):
    (tmp_path / "elsewhere").mkdir()
    (root / ".agents/dev").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(LoopjudgeError, match="a link leads out"):
        evaluator.score_one(1)
    assert state(tmp_path) == {}


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (["2"], 3, "ticket #2 is not Done: it is in Review"),
        (["9"], 3, "ticket #9 is not found"),
        (["1", "--project", "other"], 3, "unknown project `other`"),
        (["1", "--all"], 2, "not both"),
        ([], 2, "ID, or --all"),
    ],
)
def test_what_is_missing_is_named(root, run, server, words, code, message):
    server.add(2, status="Review")
    done = run(*words)
    assert (done.returncode, state(root)) == (code, {})
    assert message in done.stderr
    assert not [target for target in server.asked if "other/" in target]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((500, b"oops"), "HTTP 500"),
        ((200, b"<html>"), "not valid JSON"),
        ((200, b'{"id": 1}'), "status: Field required"),
        (drop, "cannot reach the KittyClaw server"),
    ],
)
def test_a_bad_answer_is_named(evaluator, server, answer, message):
    server.overrides["/tickets/1"] = answer
    with pytest.raises(LoopjudgeError, match=message):
        evaluator.score_one(1)


def test_a_server_that_is_down_is_a_missing_input(root):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        done = loopjudge("eval", "ticket", "--all", "--api-url", url, cwd=root)
    assert done.returncode == 3
    assert f"cannot reach the KittyClaw server: {url}" in done.stderr


def test_a_silent_server_is_given_up(server):
    release = threading.Event()
    server.overrides[""] = lambda: release.wait(30) and None
    with pytest.raises(MissingInputError, match=r"within 0\.1 s"):
        open_board(server.url, "shop", 0.1)
    release.set()


@pytest.mark.parametrize("text", ['{"1": {', "[]"])
def test_a_damaged_cache_is_left_as_it_is(root, evaluator, text):
    write(root, "evaluator/scores.json", text)
    before = state(root)
    with pytest.raises(LoopjudgeError, match=r"scores\.json"):
        evaluator.score_one(1)
    assert state(root) == before


def test_an_unreadable_entry_is_kept_with_a_warning(root, run):
    write(root, "evaluator/scores.json", '{"7": {"worker": "dev", "firstPass": "perhaps"}}')
    assert "entry 7: firstPass" in run("1").stderr
    assert list(scores(root)) == ["7", "1"]


def test_the_agents_environment_and_the_configuration_are_used(tmp_path, server):
    server.add(5, status="Livré")
    root = tmp_path / "Shop!"
    write(root, "dev/memory.md", "# Dev\n")
    (root / ".self-evolving-loop").mkdir()
    settings = f'[ticket]\napi_url = "{server.url}/wrong"\ncolumns.done = ["Livré"]\n'
    (root / ".self-evolving-loop/config.toml").write_text(settings, "utf-8")
    env = {"KITTYCLAW_API_URL": server.url + "/", "KITTYCLAW_TICKET_ID": "5"}
    done = loopjudge("eval", "ticket", "--jq", ".ticket", cwd=root / ".agents/dev", env=env)
    assert done.stdout == "5\n"
    assert f"{server.url}/wrong: unknown project" in loopjudge("eval", "ticket", 5, cwd=root).stderr


def test_all_carries_on_past_bad_tickets(root, run, server):
    for number, worker in enumerate(["dev", "../x", "owner", "broken", "dev", "dev"], 2):
        server.add(number, worker)
    server.add(8, status="Review")
    server.add(9, updatedAt=[])
    server.overrides = {"/tickets/2": (500, b""), "/tickets/6": drop}
    (root / ".agents/broken/memory.md").mkdir(parents=True)
    done = run("--all")
    assert done.returncode == 1
    assert done.stdout.endswith("8 tickets: 2 scored, 0 unchanged, 1 skipped, 5 failed\n")
    assert "8/8 tickets" in done.stderr
    assert list(scores(root)) == ["1", "7"]


def test_all_keeps_its_scores_when_the_server_goes_away(root, evaluator, server):
    server.add(2)
    server.add(3)
    server.overrides = {"/tickets/2": drop, "": drop}
    with pytest.raises(MissingInputError):
        score_all(evaluator)
    assert list(scores(root)) == ["1"]


def test_runs_at_once_lose_no_score_and_log_each_once(root, run, server):
    numbers = [1, 2, 3, 3]
    together = threading.Barrier(len(numbers))
    for number in numbers:
        server.add(number)
        server.overrides[f"/tickets/{number}"] = lambda: together.wait(120) and None
    settings = root / ".self-evolving-loop/config.toml"
    settings.parent.mkdir()
    settings.write_text("[ticket]\ntimeout_seconds = 120\n")
    with ThreadPoolExecutor(len(numbers)) as pool:
        assert {done.returncode for done in pool.map(run, numbers)} == {0}
    assert sorted(scores(root)) == ["1", "2", "3"]
    assert "| Tickets evaluated         | 3 " in read(root, "dev/memory.md")
    assert read(root, "evaluator/memory.md").count("ticket #") == 3


def test_a_slow_run_does_not_undo_a_later_score(root, evaluator, server):
    def meanwhile():
        server.overrides.clear()
        server.add(1, "dev", ("owner", "Add a total."))
        evaluator.score_one(1)

    server.overrides["/tickets/1"] = meanwhile
    evaluator.score_one(1)
    assert scores(root)["1"]["lastCommentCount"] == 2


def grader(root, answer):
    (root / "grader.py").write_text(f"import json, sys\nprompt = sys.stdin.read()\n{answer}\n")
    return f'"{sys.executable}" grader.py'


def test_the_grader_judges_the_text_but_excuses_no_silence(root, run, server):
    events = [("dev", "Exportfunktion eingebaut"), ("qa", "Checked and fixed the wording."), REVIEW]
    events += [("owner", "Bitte Summe ergänzen"), ("dev", "Erledigt"), ("owner", "Add a title.")]
    server.tickets["1"] = ticket(1, *events)
    yes = ["says_what_was_done", "says_how_to_check", "is_request", "dealt_with_in_full"]
    answer = (
        f"print(json.dumps(dict.fromkeys({yes}, True) | dict(substantive='eingebaut' in prompt)))"
    )
    shown = json.loads(run("1", "--json", "--grader", grader(root, answer)).stdout)
    assert (shown["worker"], shown["deliveryQuality"], shown["feedbackCompliance"]) == (
        "dev",
        1,
        0.5,
    )
    assert set(shown["judgedBy"].values()) == {"grader"}


def test_the_grader_tells_closing_thanks_from_a_request(root, run, server):
    server.add(1, "dev", ("owner", "Vielen Dank, sieht prima aus"))
    no = ["says_what_was_done", "says_how_to_check", "is_request", "dealt_with_in_full"]
    command = grader(root, f"print(json.dumps(dict.fromkeys({no}, False)))")
    shown = json.loads(run("1", "--json", "--grader", command).stdout)
    assert shown["feedbackCompliance"] is None
    assert shown["judgedBy"]["feedbackCompliance"] == "grader"


def test_a_failing_grader_leaves_the_ticket_unscored(root, run):
    done = run("1", "--grader", grader(root, "print('no idea')"))
    assert (done.returncode, state(root / ".agents")) == (1, {})
    assert "failed twice" in done.stderr


def test_the_manuals_example_prints_what_the_manual_shows():
    manual = (REPOSITORY / "docs/evaluators/ticket.md").read_text("utf-8")
    shown = re.search(r"\$ python -m examples\.ticket\n(.*?)```", manual, re.DOTALL)[1]
    command = [sys.executable, "-m", "examples.ticket"]
    done = subprocess.run(command, cwd=REPOSITORY, env=ENV, capture_output=True, encoding="utf-8")
    assert re.sub(r"\d{4}-\d\d-\d\d", "2026-05-02", done.stdout) == shown


def test_the_board_of_another_folder_is_refused_unless_it_is_named(run, root, server, tmp_path):
    other = tmp_path / "elsewhere/shop"
    server.overrides[""] = (200, json.dumps({"workspacePath": str(other)}).encode())
    done = run(1)
    assert (done.returncode, str(other) in done.stderr) == (3, True)
    assert not (root / ".agents/evaluator/scores.json").exists()
    assert run(1, "--project", "shop").returncode == 0


@pytest.mark.parametrize("spelling", ["{}", "{}/", "{}/../shop", "", None])
def test_the_board_of_this_folder_is_accepted(run, root, server, spelling):
    path = spelling and spelling.format(root)
    server.overrides[""] = (200, json.dumps({"workspacePath": path}).encode())
    assert run(1).returncode == 0


def test_the_manuals_automation_scores_a_ticket_without_the_servers_variables(root, server):
    manual = (REPOSITORY / "docs/evaluators/ticket.md").read_text("utf-8")
    automation = json.loads(re.search(r"```json\n(.*?)```", manual, re.DOTALL)[1])
    script = automation["actions"][0]["script"].format(ticketId=1, slug="shop")
    done = loopjudge(*script.replace("http://localhost:5230", server.url).split()[1:], cwd=root)
    assert (done.returncode, scores(root)["1"]["worker"]) == (0, "dev")


@pytest.mark.parametrize("spelling", ["Dev", " dev "])
def test_an_earlier_entry_counts_however_it_spells_the_worker(root, run, spelling):
    entry = {"worker": spelling, "firstPass": False, "deliveryQuality": 1, "blocked": False}
    (root / ".agents/evaluator/scores.json").write_text(json.dumps({"7": entry}))
    assert run("1").returncode == 0
    assert re.search(
        r"First-pass success rate +\| 50%", (root / ".agents/dev/memory.md").read_text("utf-8")
    )
    assert sorted(path.name for path in (root / ".agents").iterdir()) == ["dev", "evaluator"]
