"""A git worktree is judged on its own files, with the main checkout's settings."""

import json
import shutil
import venv

import pytest

from tests.examine.shop import CART, OLD_TESTS, PYTEST, SOURCE, TAX, TAX_TEST, TESTS, add, decision
from tests.real_project import PYTHON, Project
from tests.support import loopjudge

BROKEN = CART.replace("else 4", "else 5")
SHIP, FIX, ABORT = 0, 10, 12


def set_up(root, command=PYTEST, files=(), inner="."):
    main = Project(root / inner)
    main.write({"shop/__init__.py": "", SOURCE: CART, OLD_TESTS: TESTS, **dict(files)})
    main.write({".gitignore": ".claude\nnode_modules\nbin\n__pycache__\n"})
    main.write({".self-evolving-loop/config.toml": f"[checks]\ntest = {json.dumps(command)}\n"})
    main.git("init", "-q", str(root))
    main.git("add", "-A", ".", ":!.self-evolving-loop")
    main.git("commit", "-qm", "first")
    return main


def worktree(main, place=".claude/worktrees/side", inner="."):
    main.git("worktree", "add", "-q", str(main.root / place))
    side = Project((main.root / place / inner).resolve())
    shutil.rmtree(side.root / ".self-evolving-loop")
    return side


def verify(project, *flags, folder=".", **env):
    return loopjudge("verify", *flags, cwd=project.root / folder, env=env).returncode


def hook(main, cwd, kind="Stop", session="one"):
    event = {"hook_event_name": kind, "session_id": session, "cwd": str(cwd.root), "prompt": "Go"}
    env = {"CLAUDE_PROJECT_DIR": str(main.root)}
    done = loopjudge("hook", "claude", cwd=cwd.root, stdin=json.dumps(event), env=env)
    reply = json.loads(done.stdout or "{}")
    return reply.get("reason") or reply.get("systemMessage", "")


@pytest.mark.parametrize("place", [".claude/worktrees/side", "../side"])
@pytest.mark.needs_sandbox
def test_a_worktree_gets_its_own_verdict(tmp_path, place):
    main = set_up(tmp_path / "shop")
    assert verify(main) == SHIP
    side = worktree(main, place)
    status = loopjudge("status", "--json", cwd=side.root)
    assert json.loads(status.stdout)["state"] == "none"
    side.write({SOURCE: BROKEN})
    assert verify(side, folder="tests") == FIX
    add(side, TAX, TAX_TEST)
    assert verify(side) == SHIP
    assert (decision(main)["round"], decision(side)["round"]) == (1, 2)


def test_a_project_below_the_top_is_found_in_the_worktree(tmp_path):
    side = worktree(set_up(tmp_path / "all", inner="api"), "../../side", "api")
    side.write({SOURCE: BROKEN})
    assert verify(side, folder="shop") == FIX
    assert decision(side)["failures"] == [f"{OLD_TESTS}::test_fee"]


@pytest.mark.parametrize("way", ["cd", "variable", "installed"])
@pytest.mark.needs_sandbox
def test_what_points_at_the_main_checkout_is_sent_to_the_worktree(tmp_path, way):
    root, plain = tmp_path / "shop", f"{PYTHON} -P -m pytest -q --import-mode=importlib"
    commands = {
        "cd": f"cd {root} && {root}/bin/python -m pytest -q",
        "variable": plain,
        "installed": f"{tmp_path}/env/bin/python -P -m unittest discover -s tests -p 'check_*'",
    }
    check = "import unittest\nfrom shop import cart\n\n\nclass T(unittest.TestCase):\n"
    check += "    def test_fee(self):\n        self.assertEqual(cart.fee(1), 4)\n"
    main = set_up(
        root,
        commands[way],
        {"tests/check_fee.py": check},
    )
    main.write({"bin/python": f'#!/bin/sh\nexec {PYTHON} "$@"\n'})
    (root / "bin/python").chmod(0o755)
    if way == "installed":
        venv.create(tmp_path / "env")
        (next((tmp_path / "env").glob("lib/*/site-packages")) / "shop.pth").write_text(str(root))
    env = {"PYTHONPATH": str(root)} if way == "variable" else {}
    side = worktree(main)
    side.write({SOURCE: BROKEN})
    assert verify(side, **env) == FIX
    assert "test_fee" in decision(side)["failures"][0]
    side.write({SOURCE: CART.replace("0 if amount >= 50 else 4", "4 if amount < 50 else 0")})
    assert verify(side, **env) == SHIP


def test_tests_that_a_script_runs_in_the_main_checkout_do_not_ship(tmp_path):
    root = tmp_path / "shop"
    script = f"cd {root} && {PYTHON} -E -m pytest -q -p no:cacheprovider\n"
    side = worktree(set_up(root, "sh run_tests.sh", {"run_tests.sh": script}))
    side.write({SOURCE: BROKEN})
    assert verify(side) == ABORT
    assert "could not examine this worktree" in decision(side)["reasoning"]


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
@pytest.mark.parametrize(("edited", "code"), [("lib", ABORT), ("app", SHIP)])
@pytest.mark.needs_sandbox
def test_packages_linked_in_the_main_checkout_are_not_the_worktrees(tmp_path, edited, code):
    test = "require('node:test')('one', () => require('node:assert').equal(require('.').one(), 1));"
    files = {
        "lib/index.js": "exports.one = () => { return 1; };\n",
        "app/index.js": "exports.one = () => { return require('lib').one(); };\n",
        "app/app.test.js": test,
    }
    main = set_up(tmp_path / "shop", "node --test", files)
    (main.root / "node_modules").mkdir()
    (main.root / "node_modules/lib").symlink_to("../lib")
    side = worktree(main)
    side.replace(f"{edited}/index.js", "return", "return 0 +")
    assert verify(side) == code
    assert ("`lib` resolves to the main" in decision(side)["reasoning"]) == (code == ABORT)
    assert "ran 1 of 1" in decision(side)["reasoning"] or code == ABORT


@pytest.mark.needs_sandbox
def test_the_hook_follows_a_run_into_a_worktree_with_its_baseline(tmp_path):
    main = set_up(tmp_path / "shop", files={SOURCE: BROKEN})
    main.write({"plan.md": "- [x] Fix the fee\n"})
    loopjudge("start", "--session", "one", "--task", "plan.md", cwd=main.root)
    side = worktree(main, "../side")
    side.replace(OLD_TESTS, "(49) == 4", "(49) == 5")
    side.commit()
    assert hook(main, side, session="other") == ""
    assert "failed at baseline, and still fails" in hook(main, side)
    side.write({SOURCE: CART, OLD_TESTS: TESTS})
    assert hook(main, side, "UserPromptSubmit") == ""
    assert "SHIP in round 2" in hook(main, side)
    # The main checkout is still broken, so that SHIP is not its own.
    assert loopjudge("decide", "--once", cwd=main.root).returncode == 3


@pytest.mark.needs_sandbox
def test_conversations_in_two_worktrees_have_a_run_each(tmp_path):
    main = set_up(tmp_path / "shop")
    sides = {name: worktree(main, f".claude/worktrees/{name}") for name in ("one", "two")}
    for name, side in sides.items():
        assert hook(main, side, "UserPromptSubmit", name) == ""
    sides["one"].write({SOURCE: BROKEN})
    add(sides["two"], TAX, TAX_TEST)
    assert "test_fee (regression)" in hook(main, sides["one"], session="one")
    assert "SHIP" in hook(main, sides["two"], session="two")


@pytest.mark.needs_sandbox
def test_what_a_fresh_worktree_lacks_is_no_work(tmp_path):
    main = set_up(tmp_path / "shop")
    main.write({"scratch.txt": "never committed"})
    hook(main, main, "UserPromptSubmit")
    side = worktree(main)
    assert hook(main, side) == ""
    side.write({SOURCE: BROKEN})
    assert "test_fee (regression)" in hook(main, side)


def test_a_plan_that_git_does_not_track_counts_in_a_worktree(tmp_path):
    main = set_up(tmp_path / "shop")
    main.write({"plan.md": "- [ ] Add tax\n"})
    side = worktree(main)
    assert loopjudge("start", "--task", "plan.md", cwd=side.root).returncode == 0
    add(side, TAX, TAX_TEST)
    assert (verify(side), decision(side)["failures"]) == (FIX, ["Add tax"])
