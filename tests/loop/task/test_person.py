"""Questions, pauses, overrides that hold, and prompts that begin runs."""

import json

import pytest

import loopjudge
from loopjudge.agents.hook import answer
from loopjudge.agents.hosts import HOSTS
from loopjudge.agents.install.apply import install
from tests.agents.project import TEST_COMMAND
from tests.loop.task.steps import CONFIG, begin, configure, replace, run, verify, work
from tests.loop_project import Project
from tests.support import git

STOP = ".self-evolving-loop/state/stop"


@pytest.fixture
def auto(project):
    project.fix()
    install(project.paths, "claude", TEST_COMMAND, auto=True)
    return project


def send(project, name, conversation="one", **fields):
    event = project.event("claude", conversation, hook_event_name=name, **fields)
    return answer("claude", event, None) or {}


def prompt(project, text, conversation="one", **fields):
    return send(project, "UserPromptSubmit", conversation, prompt=text, **fields)


def holds(project, conversation="one", **fields):
    return send(project, "Stop", conversation, **fields).get("reason")


def status(project):
    return json.loads(run(project, "status", "--json").stdout)


def regress(project):
    replace(project, "app.py", "a * b", "a + b")


@pytest.mark.parametrize("agent", HOSTS)
def test_one_install_is_the_whole_set_up(project, agent):
    project.fix()
    before = project.tree()
    assert run(project, "install", agent, "--auto", "--test", TEST_COMMAND).returncode == 0
    installed = project.settings(agent)
    assert project.install(agent).changes == [], "installing again keeps the prompt hook"
    project.uninstall(agent)
    assert project.tree() == before
    install(project.paths, agent, TEST_COMMAND, auto=True)

    def type_in(text):
        name = HOSTS[agent].prompt_event
        [entry] = installed["hooks"][name]
        event = json.dumps(project.event(agent, hook_event_name=name, prompt=text))
        done = project.shell(entry.get("hooks", [entry])[0]["command"], event.encode())
        assert (done.returncode, done.stderr) == (0, b"")
        assert json.loads(done.stdout or "{}") in ({}, {"continue": True})

    type_in("Tidy\nup")
    regress(project)
    reply = project.stop(agent)
    project.write(STOP, "")
    type_in(reply.get("reason") or reply["followup_message"])
    assert (project.root / STOP).exists(), "our own continuation is no person"
    assert status(project)["task"]["description"] == "Tidy up"


@pytest.mark.needs_sandbox
def test_install_can_set_the_task_and_allow_old_failures(project):
    before = project.tree()
    flags = ["claude", "--auto", "--task", "PLAN.md", "--allow", "old_failures"]
    assert "PLAN.md" in run(project, "install", *flags).stderr
    assert project.tree() == before
    project.write("PLAN.md", "- [ ] tidy up\n")
    assert run(project, "install", *flags, "--test", TEST_COMMAND).returncode == 0
    prompt(project, "Go")
    work(project)
    assert "- tidy up" in holds(project)
    replace(project, "PLAN.md", "[ ]", "[x]")
    assert (holds(project), project.verdicts()) == (None, ["FIX", "SHIP"])


@pytest.mark.needs_sandbox
def test_until_something_changes_a_prompt_retakes_the_baseline(auto):
    prompt(auto, "What does mul do?")
    assert send(auto, "Stop") == {}
    regress(auto)  # The person's own edit, between turns.
    prompt(auto, "Is it broken?", "two")
    assert (send(auto, "Stop", "two"), auto.verdicts()) == ({}, [])
    prompt(auto, "Fix it", "two")
    auto.write("settings.ini", "[app]\n")
    assert "test_mul (failing at baseline)" in holds(auto, "two")
    prompt(auto, "Go on", "two")
    assert (status(auto)["run"], status(auto)["task"]["description"]) == (1, "Fix it")


@pytest.mark.needs_sandbox
def test_the_changes_of_an_interrupted_turn_are_still_judged(auto):
    prompt(auto, "Tidy up")
    regress(auto)
    assert "still open" in run(auto, "start").stderr
    prompt(auto, "continue")
    assert "test_mul (regression)" in holds(auto)


def test_a_prompt_never_runs_the_tests_and_is_never_blocked(auto):
    configure(auto, test="echo ran > ran.txt")
    assert (prompt(auto, "Tidy up"), (auto.root / "ran.txt").exists()) == ({}, False)
    auto.write(CONFIG, "[checks")
    assert list(reply := prompt(auto, "Again")) == ["systemMessage"]
    assert "config.toml" in reply["systemMessage"]


@pytest.mark.parametrize(
    "fields",
    [
        {"source": "loop_wakeup"},
        {"agent_id": "sub"},
        {"text": "Stop hook feedback:\nloopjudge: FIX"},
        {"text": "<task-notification>"},
    ],
)
def test_a_machines_prompt_begins_no_run(auto, fields):
    prompt(auto, **{"text": "Tidy up"} | fields)
    assert not auto.paths.runs.exists()


@pytest.mark.needs_sandbox
def test_continue_after_an_abort_approves_nothing(auto):
    prompt(auto, "Tidy up")
    regress(auto)
    assert holds(auto)
    replace(auto, "test_app.py", "3), 6", "3), 5")
    assert "an edit hid it" in holds(auto)
    assert "ABORT" in send(auto, "Stop")["systemMessage"]
    assert "still to be judged" in prompt(auto, "Why?")["systemMessage"]
    assert send(auto, "Stop") == {}
    prompt(auto, "continue")
    work(auto)
    assert "an edit hid it" in holds(auto)
    loopjudge.override("SHIP", "intended", root=auto.root)
    prompt(auto, "Next")
    work(auto)
    assert (holds(auto), auto.verdicts()[-1]) == (None, "SHIP")


@pytest.mark.parametrize(
    "lift", [lambda it: prompt(it, "Yes"), lambda it: (it.root / STOP).unlink()]
)
def test_a_question_pauses_the_run_until_it_is_answered(auto, lift):
    prompt(auto, "Tidy up")
    regress(auto)
    assert str(auto.paths.stops[1]) in holds(auto)
    auto.write(STOP, "Should 2 times 3 be 6?")
    assert "Should 2 times 3 be 6?" in send(auto, "Stop")["systemMessage"]
    assert "Should 2 times 3 be 6?" in run(auto, "status").stdout
    assert not holds(auto)
    lift(auto)
    assert holds(auto)
    auto.fix()
    work(auto)
    assert (holds(auto), auto.verdicts()) == (None, ["FIX", "ABORT", "EVOLVE", "SHIP"])


def test_another_conversation_is_told_that_it_is_not_judged(auto):
    prompt(auto, "Tidy up")
    regress(auto)
    assert holds(auto)
    assert "belongs to conversation one" in prompt(auto, "Hello", "two")["systemMessage"]
    assert not holds(auto, "two")


@pytest.mark.parametrize(("cleared", "owner"), [("one", "new"), (None, "new"), ("two", "one")])
def test_a_run_follows_its_conversation_through_clear(auto, cleared, owner):
    auto.start("one")
    send(auto, "SessionStart", "other", source="startup")
    if cleared:
        send(auto, "SessionEnd", cleared, reason="clear")
    send(auto, "SessionStart", "new", source="clear")
    assert status(auto)["session"] == owner


def test_the_agent_is_denied_a_persons_commands(auto):
    assert "Bash(*loopjudge override*)" in auto.settings("claude")["permissions"]["deny"]
    inside = {"CLAUDE_CODE_SESSION_ID": "one"}
    assert run(auto, "start", "--allow", "stub", env=inside).returncode == 1
    assert run(auto, "start", env=inside).returncode == 0
    for command in (
        "override SHIP --reason done",
        "start --force --session other",
        "verify --base HEAD --allow stub",
        "install claude --allow stub",
    ):
        refused = run(auto, *command.split(), env=inside)
        assert (refused.returncode, "is for a person" in refused.stderr) == (1, True)
    assert auto.verdicts() == []
    assert run(auto, "override", "FIX", "--reason", "more").returncode == 0


def test_another_conversation_may_take_over_and_the_history_marks_that(auto):
    run(auto, "start", "--session", "one")
    assert run(auto, "start", "--force", env={"CLAUDE_CODE_SESSION_ID": "two"}).returncode == 0
    assert "began this run itself" in " ".join(run(auto, "history").stdout.split())


@pytest.mark.parametrize(
    ("fields", "verdict"),
    [({}, "SHIP"), ({"evidence_source": "guess"}, "SHIP"), ({"safety_issues": ["leak"]}, "ABORT")],
)
def test_a_held_ship_answers_one_report_unless_that_is_unsafe(tmp_path, fields, verdict):
    loop = Project(tmp_path)
    assert loop.play("a") == "FIX"
    assert loop.run("override", "SHIP", "--reason", "enough", "--hold").returncode == 0
    loop.write("reports/validation.json", '{"safety_issues": [')
    assert loop.decide() == "BLOCKED"
    loop.checkpoint(iteration=10)
    loop.report_failing("a", **fields)
    assert [loop.decide(), loop.decide()] == [verdict, verdict]
    assert loop.run("history", "--replay").returncode == 0
    loop.checkpoint(iteration=1)
    assert loop.play("b") == "FIX"


@pytest.mark.parametrize(("flags", "verdict"), [((), "SHIP"), (("--no-hold",), "FIX")])
def test_under_director_mode_a_ship_holds_by_default(tmp_path, flags, verdict):
    loop = Project(tmp_path)
    assert loop.run("install", "director-mode").returncode == 0
    assert loop.play("a") == "FIX"
    assert "report" in loop.run("override", "SHIP", "--reason", "enough", *flags).stderr
    assert loop.play("b") == verdict


def test_a_held_ship_is_not_for_another_task(tmp_path):
    loop = Project(tmp_path)
    loop.checkpoint(request="one")
    loop.run("override", "SHIP", "--reason", "enough", "--hold")
    loop.checkpoint(request="two")
    assert loop.play("a") == "FIX"


def test_a_runs_time_includes_its_last_checks(project):
    begin(project, test=f"test ! -e docs/notes.txt || sleep 2.2; {TEST_COMMAND}")
    work(project)
    assert verify(project) == "SHIP"
    assert json.loads(run(project, "history", "--all", "--json").stdout)["runs"][0]["seconds"] >= 2


@pytest.mark.parametrize("breaks_it", [False, True])
@pytest.mark.needs_sandbox
def test_a_ship_in_mid_turn_does_not_cover_what_follows(auto, breaks_it):
    prompt(auto, "Write notes")
    work(auto)
    assert [run(auto, "verify").returncode for _ in range(2)] == [0, 0]
    if breaks_it:
        regress(auto)
    assert ("(regression)" in (holds(auto) or "")) == breaks_it
    assert (status(auto)["run"], status(auto)["state"]) == (1, "open" if breaks_it else "shipped")
    if not breaks_it:
        regress(auto)
        assert send(auto, "Stop") == {}


@pytest.mark.needs_sandbox
def test_a_branchs_verdict_approves_no_aborted_work(auto):
    auto.commit()
    prompt(auto, "Change it")
    regress(auto)
    while holds(auto):
        pass
    assert run(auto, "verify", "--base", "HEAD").returncode == 10
    assert "still to be judged" in prompt(auto, "continue")["systemMessage"]
    work(auto)
    assert "(regression)" in holds(auto)


def test_another_conversation_is_told_that_it_takes_a_paused_run_over(auto):
    prompt(auto, "Change it")
    auto.write(STOP, "Which name?")
    send(auto, "Stop")
    assert "It had asked: Which name?" in prompt(auto, "Hello", "two")["systemMessage"]


@pytest.mark.needs_sandbox
def test_git_clean_between_two_tasks_leaves_the_next_one_judged(auto):
    auto.commit()
    prompt(auto, "Write notes")
    work(auto)
    assert holds(auto) is None
    git(auto.root, "clean", "-fdxq", "-e", ".claude")
    prompt(auto, "Change it")
    regress(auto)
    assert "(regression)" in holds(auto)


@pytest.mark.parametrize(
    ("plan", "is_judged"), [("- [ ] One\n- [ ] Two\n", False), ("- [x] One\n", True)]
)
def test_writing_a_plan_is_no_round_but_ticking_it_is(auto, plan, is_judged):
    auto.write("fix_plan.md", "- [ ] One\n")
    configure(auto, '[task]\nfile = "fix_plan.md"')
    prompt(auto, "Plan it")
    auto.write("fix_plan.md", plan)
    assert bool(holds(auto)) == is_judged


@pytest.mark.parametrize(("approved", "state"), [(True, "shipped"), (False, "aborted")])
def test_an_item_that_a_person_shipped_does_not_wait_for_them_again(auto, approved, state):
    auto.write("plan.md", "- [x] Look at it (manual)\n")
    configure(auto, '[task]\nfile = "plan.md"')
    for number in range(3):
        prompt(auto, "Write notes")
        work(auto)
        send(auto, "Stop")
        if approved and number == 0:
            run(auto, "override", "SHIP", "--reason", "looked")
    assert status(auto)["state"] == state


def test_a_replaced_run_is_not_listed_as_open(project):
    begin(project)
    run(project, "start", "--force")
    runs = json.loads(run(project, "history", "--all", "--json").stdout)["runs"]
    assert [one["state"] for one in runs] == ["ended", "open"]
