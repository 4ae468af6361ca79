"""Steps that the tests of the task share."""

import json

import loopjudge
from loopjudge.loop.commands.decide import ask_now
from loopjudge.loop.commands.start import start
from loopjudge.loop.model.request import Request, Verification
from tests import support
from tests.agents.project import TEST_COMMAND

CONFIG = ".self-evolving-loop/config.toml"


def configure(project, more="", test=TEST_COMMAND):
    project.write(CONFIG, f"[checks]\ntest = {json.dumps(test)}\n{more}")


def begin(project, files=(), more="", test=TEST_COMMAND, **options):
    """A run on a project whose tests pass, unless `files` say otherwise."""
    project.fix()
    for name, content in dict(files).items():
        project.write(name, content)
    configure(project, more, test)
    options = {"max_iterations": None, "session": None, "force": False} | options
    return start(project.paths, tell=print, **options)


def replace(project, name, old, new):
    assert old in project.text(name)
    project.write(name, project.text(name).replace(old, new))


def work(project):
    """A change that needs no test."""
    project.write("docs/notes.txt", project.text("docs/notes.txt") + "more\n")


def verify(project):
    result = ask_now(project.paths, Request(own_report=Verification()))
    project.result = result
    return "BLOCKED" if isinstance(result, loopjudge.Blocked) else result.decision


def kinds(project):
    return [one.kind + "!" * one.bars_ship for one in project.result.findings]


def run(project, *arguments, **options):
    return support.loopjudge(*arguments, cwd=project.root, **options)
