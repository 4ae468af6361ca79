"""`loopjudge start`."""

import math
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from loopjudge.cli import output
from loopjudge.cli.options import Dir, Jq, Json, project_root
from loopjudge.findings.kinds import KINDS
from loopjudge.text import counted, listed

if TYPE_CHECKING:
    from loopjudge.change.baseline import Baseline

# After `\b`, the lines stay as they are.
EPILOG = "\b\nKinds of finding:\n" + "\n".join(
    f"  {name:<20} {kind.sentence}" for name, kind in KINDS.items()
)
_FAILURES_COUNT = (
    "What fails now must pass for SHIP. "
    "If that is not the task, use `loopjudge start --force --allow old_failures`."
)


def command(
    description: Annotated[
        str | None, typer.Argument(metavar="[DESCRIPTION]", help="What is to be done.")
    ] = None,
    task: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="A Markdown checklist or JSON list. Default: [task] file."
        ),
    ] = None,
    accept: Annotated[
        list[str] | None,
        typer.Option(metavar="CMD", help="A command that must exit 0 for SHIP. Repeatable."),
    ] = None,
    exam: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Tests that must pass for SHIP, kept out of the project."),
    ] = None,
    write_exam: Annotated[
        bool, typer.Option("--write-exam", help="Have the grader write such tests from the task.")
    ] = False,
    max_minutes: Annotated[
        float | None, typer.Option(metavar="N", help="After this, a round must ship or abort.")
    ] = None,
    max_iterations: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="The most rounds this run may take.")
    ] = None,
    session: Annotated[
        str | None, typer.Option(metavar="ID", help="The conversation that a stop hook may hold.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace a run that is open.")] = False,
    allow: Annotated[
        list[str] | None,
        typer.Option(metavar="KIND", help="Make this kind of finding a note. Repeatable."),
    ] = None,
    require: Annotated[
        list[str] | None,
        typer.Option(metavar="KIND", help="Make this kind of finding bar SHIP. Repeatable."),
    ] = None,
    directory: Dir = None,
    as_json: Json = False,
    jq: Jq = None,
) -> None:
    """Begin a run: pin the task and the configuration, and record the baseline.

    \b
    Example:
      loopjudge start --max-iterations 6
      loopjudge start "Add invoices" --task PLAN.md --allow old_failures
    """
    from loopjudge.agents.event import current_conversation
    from loopjudge.cli.verdict import tell
    from loopjudge.history.words import render_exam, render_task
    from loopjudge.loop.commands.start import start
    from loopjudge.loop.paths import Paths

    paths = Paths(project_root(directory))
    if session is not None and not session.strip():
        raise typer.BadParameter("is empty, so no conversation would match", param_hint="--session")
    if max_minutes is not None and not 0 < max_minutes < math.inf:
        raise typer.BadParameter("must be more than 0", param_hint="--max-minutes")
    if task and not (directory and (paths.root / task).exists()) and os.path.exists(task):
        task = os.path.abspath(task)  # Else it is looked for in the project's root.
    if exam and write_exam:
        raise typer.BadParameter("a run has one exam; leave out --write-exam", param_hint="--exam")
    caller = current_conversation()
    run = start(
        paths,
        max_iterations=max_iterations,
        session=session or caller,
        force=force,
        tell=tell,
        allow=allow or (),
        require=require or (),
        description=description,
        task_file=task,
        accept=accept or (),
        exam_folder=exam and (exam if exam.exists() else paths.root / exam).resolve(),
        write_exam=write_exam,
        max_minutes=max_minutes,
        caller=caller,
    )
    tests = run.baseline.seen.tests if run.baseline else None
    data = {
        "run": run.number,
        "max_iterations": run.max_iterations,
        "session": run.session,
        "task": run.task_status and run.task_status.model_dump(),
        "exam": run.task.exam and run.task.exam.model_dump(),
        "baseline": tests
        and tests.model_dump(include={"runner", "outcome", "passed", "failed", "failed_tests"}),
    }
    lines = [f"Started run {run.number}.", *([_render(run.baseline)] if run.baseline else [])]
    lines += render_task(run.task_status)
    if run.task.exam:
        lines.append(render_exam(run.task.exam))
    elif run.settings and (write_exam or run.settings.task.write_exam):
        lines.append(_render_exam_to_come(run.settings.grader.command, bool(run.task_status)))
    if run.baseline and run.settings and _has_failures(run.baseline):
        is_allowed = run.settings.allows_old_failures
        lines.append("What fails now will not count." if is_allowed else _FAILURES_COUNT)
    if run.session:
        lines.append(f"A stop hook will hold only the conversation {run.session}.")
    output.show(data, "\n".join(lines), as_json, jq)


def _render_exam_to_come(grader: str | None, has_task: bool) -> str:
    if grader is None:
        return "Exam: nobody can write it. Set [grader] command, and run `loopjudge start --force`."
    if not has_task:
        return (
            "Exam: there is no task to write it from. Unless your loop saves a request or "
            'analysis.json, run `loopjudge start --force "DESCRIPTION"`.'
        )
    return "Exam: the grader writes it when a round would first ship."


def _has_failures(baseline: "Baseline") -> bool:
    tests = baseline.seen.tests
    return bool((tests and tests.failed_tests) or baseline.seen.failed_checks)


def _render(baseline: "Baseline") -> str:
    files = f"Baseline: {counted(baseline.file_count, 'file')}"
    test, tests = baseline.seen.test, baseline.seen.tests
    if test is None or tests is None:
        return f"{files}; no tests were run, since [checks] has no test command."
    if test.timed_out:
        return f"{files}; the tests timed out. [evidence] timeout_seconds sets the limit."
    if tests.passed is None and not tests.failed_tests:
        return f"{files}; the test command exits with {test.exit_code}."
    failing = f"; failing: {listed(tests.failed_tests)}" if tests.failed_tests else ""
    return f"{files}; {counted(tests.passed or 0, 'test')} passing{failing}."
