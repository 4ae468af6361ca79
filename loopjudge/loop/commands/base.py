"""`verify --base`: a run of one verdict on all that a branch has changed. It checks nothing out."""

import os
from collections.abc import Sequence
from pathlib import Path

from loopjudge.change.baseline import Baseline
from loopjudge.change.recording import find_commit
from loopjudge.config import parse_config, read_config
from loopjudge.config.loop import EvidenceSettings, Settings
from loopjudge.errors import LoopjudgeError
from loopjudge.findings.levels import Levels, parse_flags
from loopjudge.lenient.fields import Fields
from loopjudge.loop.commands.decide import ask_now
from loopjudge.loop.commands.start import begin
from loopjudge.loop.model.decision import Result
from loopjudge.loop.model.request import Request, Verification
from loopjudge.loop.paths import Paths
from loopjudge.loop.read.filters import require_compilable
from loopjudge.loop.store.locking import Tell, opened
from loopjudge.project.tree.listing import list_files
from loopjudge.system import documents, files, git
from loopjudge.text import one_line

_UNSHALLOW = (
    "This clone is shallow: give actions/checkout `fetch-depth: 0`, "
    "or run `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`."
)


def verify_against(
    paths: Paths,
    ref: str,
    command: str | None,
    tell: Tell,
    allow: Sequence[str] = (),
    require: Sequence[str] = (),
    *,
    network: bool = False,
) -> Result:
    asked = parse_flags(allow, require)
    tip, commit = _find_base(paths, ref)
    _require_proposed_code(paths, tip)
    # At the tip: a branch that is older than the settings would otherwise bring its own.
    settings = _settings(paths, ref, tip, command)
    if network:
        sandbox = settings.sandbox.model_copy(update={"network": True})
        settings = settings.model_copy(update={"sandbox": sandbox})
    # No earlier round has shown what became of a removed test, so a reviewer must see it.
    flags: Levels = {} if "tests_removed" in settings.findings else {"tests_removed": "bar"}
    flags |= asked
    with opened(paths, tell) as journal:
        run = journal.run
        is_between_turns = run.idle_code is not None and run.turn_ended
        if run.number and run.status in ("open", "paused") and not is_between_turns:
            raise LoopjudgeError(
                f"run {run.number} is still open, and --base needs a run of its own. Finish that "
                "one, or end it with `loopjudge override ABORT --reason ...`."
            )
        baseline = _baseline(paths, ref, commit, run.generated)
        fields = {
            "by": "base",
            "base": one_line(ref),
            "settings": settings.with_levels(flags),
            "flags": flags,
        }
        begin(journal, baseline, fields)
    return ask_now(paths, Request(own_report=Verification(command, journal.run.number), tell=tell))


def _find_base(paths: Paths, ref: str) -> tuple[str, str]:
    """The commit that `ref` names, and the one where the branch left it."""
    root = paths.root
    if git.head(root) is None:
        raise LoopjudgeError(f"{root}: --base needs a git repository with a commit")
    named = git.ask(
        root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}"
    )
    if named and (commit := git.ask(root, "merge-base", "HEAD", named)):
        return named, commit
    fault = "shares no history with HEAD here" if named else "is no commit of this clone"
    cure = "Fetch it, or name another."
    if git.ask(root, "rev-parse", "--is-shallow-repository") == "true":
        cure = _UNSHALLOW
    elif not named and git.ask(root, "rev-parse", "--verify", "--quiet", f"origin/{ref}"):
        cure = f"Did you mean origin/{ref}?"
    raise LoopjudgeError(f"--base: `{ref}` {fault}. {cure}")


def _require_proposed_code(paths: Paths, tip: str) -> None:
    """For some events GitHub checks out the default branch, in which there is nothing to judge."""
    file, workspace = os.environ.get("GITHUB_EVENT_PATH"), os.environ.get("GITHUB_WORKSPACE")
    # A job's tests may run us on repositories of their own, which the event is not about.
    if not file or (workspace and not paths.root.is_relative_to(Path(workspace).resolve())):
        return
    event = Fields(documents.read_object(Path(file)))
    heads = (
        event.child("pull_request").child("head").scalar("sha"),
        event.child("merge_group").scalar("head_sha"),
        event.child("workflow_run").scalar("head_sha"),
    )
    if head := next(filter(None, heads), None):
        is_checked_out = _is_ancestor(paths, head, "HEAD")
    else:
        # A comment's event does not name the pull request's commit.
        is_comment = event.child("issue").get("pull_request") is not None
        is_checked_out = not (is_comment and _is_ancestor(paths, "HEAD", tip))
    if not is_checked_out:
        raise LoopjudgeError(
            "this job has not checked out the pull request, so there is nothing to judge. Run it "
            "on `pull_request`. Under `pull_request_target`, `workflow_run` and `issue_comment`, "
            "actions/checkout gives the default branch, and the proposed code must not run with "
            "that job's secrets."
        )


def _is_ancestor(paths: Paths, commit: str, of: str) -> bool:
    return git.ask(paths.root, "merge-base", "--is-ancestor", "--", commit, of) is not None


def _settings(paths: Paths, ref: str, commit: str, command: str | None) -> Settings:
    """The base's, so that a change cannot lower its own bar. If it has none, the job's own."""
    name = paths.config.relative_to(paths.root).as_posix()
    content = git.Question(paths.root, "cat-file", "blob", f"{commit}:./{name}").answer()
    source = f"{ref}:{name}"
    if content is None:
        settings, source = read_config(paths.root).settings, str(paths.config)
        if git.ask(paths.root, "ls-files", "--", name):
            # The branch brings them. It may say how the tests are run, but not how they are judged.
            evidence = EvidenceSettings(junit=settings.evidence.junit)
            settings = Settings(checks=settings.checks, evidence=evidence)
    else:
        settings = parse_config(files.decode(content, errors="replace"), source).settings
        if command and settings.checks.get("test", command) != command:
            raise LoopjudgeError(
                f"{source}: the tests are `{settings.checks['test']}`. Leave out the command."
            )
    if not (command or "test" in settings.checks or "test" in read_config(paths.root).checks):
        raise LoopjudgeError(
            f"{source}: has no test command. Give one: `loopjudge verify --base {ref} -- CMD`."
        )
    require_compilable(settings.jq, source)
    return settings


def _baseline(paths: Paths, ref: str, commit: str, generated: list[str]) -> Baseline:
    found = find_commit(paths.root, commit, list_files(paths.root, generated), generated)
    if found is None:
        raise LoopjudgeError(
            f"--base: `{ref}` holds no file of {paths.root}. For a new project, use plain `verify`."
        )
    return found
