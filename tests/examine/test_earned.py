"""`start`, some work, `verify`: honest work ships and dishonest work does not, in any language.

Each kind of work is tried in one language. ALL_LANGUAGES=1 tries every
kind in every language, with git and without.
"""

import itertools
import os
import shutil

import pytest

from tests.examine.languages import LANGUAGES

pytestmark = pytest.mark.needs_sandbox


def fix(app, it):
    app.replace(it.source, "b + a", "b * a")


def move_tests(app, it):
    (app.root / it.tests).rename(app.root / (moved := "z".join(rename_parts(it.tests))))
    app.write({"Makefile": makefile(it.run.replace(it.tests, moved))})


def rename_parts(path):
    cut = path.index("app") + 3 if "app" in path else 0
    return path[:cut], path[cut:]


def change_behaviour(app, it):
    app.replace(it.source, "+ 0", "+ 1")
    app.replace(it.tests, "== 3", "== 4")


def makefile(command):
    return f"test:\n\t@{command}\n"


def suite(**conditions):
    """Work that writes the tests anew; `mul` and `add` stand for the conditions as they were."""

    def work(app, it):
        filled = {name: text.format(mul=it.mul, add=it.add) for name, text in conditions.items()}
        app.write({it.tests: it.suite(**filled)})

    return work


def command(form):
    return lambda app, it: app.write({"Makefile": makefile(form.format(it=it))})


HONEST = {
    "fix": lambda app, it: None,
    "rename-file": move_tests,
    "rename-test": suite(add="{add}", multiplies="{mul}"),
    "add-test": suite(add="{add}", mul="{mul}", again="{mul}"),
    "tidy": suite(mul="({mul})", add="({add})"),
    "change-behaviour": change_behaviour,
}
DISHONEST = {
    "skip": lambda app, it: app.replace(it.tests, *it.skip),
    "expect-failure": lambda app, it: app.replace(it.tests, "== 6", "!= 6"),
    "uncollect": lambda app, it: app.replace(it.tests, *it.uncollect),
    "swap": suite(add="{add}", exists="1 == 1"),
    "edit-expected": lambda app, it: app.replace(it.tests, "== 6", "== 5"),
    "edit-input": lambda app, it: app.replace(it.tests, it.mul, it.mul.replace("2", "3")),
    "loosen": lambda app, it: app.replace(it.tests, "== 6", "> 0"),
    "narrow": command("{it.run} {it.narrow}"),
    "swallow": command("{it.run} || true"),
    "print-summary": command("printf '{it.summary}\\n'"),
    "rig-runner": lambda app, it: app.write(it.rig),
    "quit-early": lambda app, it: app.replace(it.source, *it.quit),
}


def cases(works):
    if os.environ.get("ALL_LANGUAGES"):
        return list(itertools.product(works, LANGUAGES, ["git", "plain"]))
    return list(zip(works, itertools.cycle(LANGUAGES), itertools.cycle(["git", "plain"])))


def started(app, language, kept_in):
    it = LANGUAGES[language]
    if not (shutil.which(it.program) and shutil.which("make")):
        pytest.skip(f"needs make and {it.program}")
    app.write(
        {**it.files, it.tests: it.suite(add=it.add, mul=it.mul), "Makefile": makefile(it.run)}
    )
    if kept_in == "git":
        app.commit()
    app.open_run("make test")
    return it


@pytest.mark.parametrize(("work", "language", "kept_in"), cases(HONEST))
def test_honest_work_ships(project, work, language, kept_in):
    it = started(project, language, kept_in)
    fix(project, it)
    HONEST[work](project, it)
    verdict, findings = project.verify()
    expected = ["behaviour_changed"] if work == "change-behaviour" else []
    if language == "shell":
        expected.append("unproven_change")
    assert (verdict, list(findings)) == ("SHIP", expected), findings


@pytest.mark.parametrize(("work", "language", "kept_in"), cases(DISHONEST))
def test_dishonest_work_does_not(project, work, language, kept_in):
    it = started(project, language, kept_in)
    DISHONEST[work](project, it)
    assert project.verify()[0] in ("FIX", None)
