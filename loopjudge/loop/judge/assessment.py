"""A snapshot compared with its run: the facts that the rule asks about."""

from dataclasses import dataclass, replace

from loopjudge.change.baseline import Baseline
from loopjudge.check_result import Check
from loopjudge.examine.totals import Earlier
from loopjudge.findings.finding import Bars, Found, bars_of
from loopjudge.findings.levels import apply_levels
from loopjudge.loop.judge import exam, findings, gate, items, ship_conditions
from loopjudge.loop.judge.machine import Guards
from loopjudge.loop.model import recurrence
from loopjudge.loop.model.decision import Override
from loopjudge.loop.model.fold import with_earlier, with_failed_checks
from loopjudge.loop.model.run import Memory, Run
from loopjudge.loop.model.snapshot import Failure, Snapshot, Validation

OLD, REGRESSION = "failing at baseline", "regression"


@dataclass(frozen=True)
class Assessment:
    snapshot: Snapshot
    memory: Memory
    baseline: Baseline | None
    earlier: Earlier
    checks: list[Check]
    cap: int
    iteration: int | None
    failures: list[Failure]
    recurring: list[str]
    flaky: list[str]
    obstacles: list[str]
    findings: list[Found]
    items: items.Items
    exam: exam.Marks
    max_minutes: float | None
    minutes: float
    held: Override | None
    """A person's SHIP that is to answer this report."""

    @property
    def for_a_person(self) -> list[str]:
        return [item.text for item in self.items.manual] + self.report.manual_criteria

    @property
    def report(self) -> Validation:
        return self.snapshot.validation or Validation()

    @property
    def round(self) -> int:
        return self.memory.rounds + 1

    @property
    def gate_passed(self) -> bool:
        return gate.gate_passed(self.checks)

    @property
    def bars(self) -> list[Found]:
        return [finding for finding in self.findings if finding.bars_ship]

    @property
    def is_green(self) -> bool:
        """It would ship, but for findings."""
        return self.gate_passed and not self.obstacles

    @property
    def can_ship(self) -> bool:
        return self.is_green and not self.bars and not self.for_a_person

    @property
    def only_findings(self) -> bool:
        return self.is_green and bool(self.bars)

    @property
    def may_be_approved(self) -> Bars:
        """What a person could approve, if nothing else is in the way. An exam can be wrong."""
        if self.only_findings or self.exam.bars:
            return bars_of(self.findings + self.exam.bars)
        return []

    @property
    def only_unexamined(self) -> bool:
        """All that is in the way is that we could not examine the change.

        That includes failures which the agent has left, if we could not tell whether they are old.
        """
        is_all = self.is_green or bool(self.recurring and not self.exam.failures)
        return is_all and {bar.kind for bar in self.bars} == {"change_not_examined"}

    @property
    def only_old_failures(self) -> bool:
        """The agent has done other work, has heard of these, and has changed nothing since."""
        snapshot, baseline = self.snapshot, self.baseline
        # A loop that writes its own reports has a LEARN phase, which may yet find a way.
        if not (snapshot.is_ours and snapshot.has_own_evidence and baseline):
            return False
        if snapshot.settings.allows_old_failures or snapshot.code != self.memory.last_code:
            return False
        only_notes_changed = baseline.work is not None and baseline.work == snapshot.work
        if snapshot.code == baseline.seen.code or only_notes_changed:
            return False
        if not all(finding.is_for_a_person for finding in self.bars):
            return False
        origins = {self.origin(failure.id) for failure in self.failures}
        return origins == {OLD} and not ship_conditions.unlisted(snapshot)

    @property
    def same_findings_twice(self) -> bool:
        return self.only_findings and bars_of(self.findings) == self.memory.bars

    @property
    def stuck(self) -> list[str]:
        limit = self.snapshot.settings.rule.max_evolutions
        traces = self.memory.traces
        return [name for name in self.recurring if recurrence.evolutions(traces, name) >= limit]

    def origin(self, failure_id: str) -> str | None:
        """Whether a failure is new, a regression or old. None if the baseline cannot tell."""
        seen, tests = self.baseline and self.baseline.seen, self.snapshot.tests
        is_test = tests is not None and failure_id in tests.failed_tests
        for check in seen.checks if seen and not is_test else ():
            if check.name == failure_id:
                return OLD if check.exit_code else REGRESSION
            if check.name != "test" and failure_id.startswith(f"{check.name}: "):
                return OLD if failure_id[len(check.name) + 2 :] in check.complaints else "new"
        if not (seen and seen.checks and seen.tests and is_test):
            return None
        if failure_id in seen.tests.failed_tests:
            return OLD
        none_ran = seen.tests.load_errors and not seen.tests.executed
        was_not_run = none_ran or failure_id in seen.tests.skipped_tests
        return "new" if was_not_run or failure_id in self.snapshot.new_tests else REGRESSION

    @property
    def regression_recurs(self) -> bool:
        """A test that passed at baseline is about to give EVOLVE or `stuck`."""
        tests = self.snapshot.tests
        failed = set(tests.failed_tests if tests else ()) - set(tests.load_errors if tests else ())
        return any(name in failed and self.origin(name) == REGRESSION for name in self.recurring)

    @property
    def guards(self) -> Guards:
        rule = self.snapshot.settings.rule
        return Guards(
            gate_passed=self.gate_passed,
            stop_requested=self.snapshot.stop is not None,
            checkpoint_at_cap=self.iteration is not None and self.iteration >= self.cap,
            ships_at_cap=(self.can_ship and rule.ship_on_last_round) or self.held is not None,
            unsafe=bool(self.report.safety),
            unrecoverable=bool(self.report.unrecoverable),
            abort_filter_matches=self.snapshot.abort_if is True,
            ship_is_held=self.held is not None,
            only_a_person_remains=self.is_green and not self.bars and bool(self.for_a_person),
            only_unexamined=self.only_unexamined,
            only_old_failures=self.only_old_failures,
            time_is_up=self.max_minutes is not None and self.minutes > self.max_minutes,
            last_round=self.round >= self.cap,
            evolutions_spent=bool(self.stuck),
            attempts_spent=self.snapshot.attempt >= rule.max_blocked,
            same_findings_twice=self.same_findings_twice,
            can_ship=self.can_ship,
            failure_recurs=bool(self.recurring),
        )


def assess(run: Run, snapshot: Snapshot) -> Assessment:
    memory = with_earlier(run.memory_for(snapshot), snapshot)
    baseline = _baseline(run, snapshot)
    task = snapshot.task or run.task
    task_items = items.assess_items(task, snapshot, memory)
    marks = exam.mark(snapshot, memory)
    obstacles = [*ship_conditions.obstacles(snapshot), *items.obstacles(task_items)]
    exam_gaps = [] if obstacles else exam.gaps(run, snapshot)
    obstacles += marks.obstacles
    checks = gate.run_gate(snapshot) + ([] if obstacles else gate.outdated_output(snapshot))
    is_evidence = gate.gate_passed(checks)
    failures = ship_conditions.failures(snapshot) + task_items.unmet + marks.failures
    traces = memory.traces_given([item.id for item in task_items.met])
    flaky = findings.flaky_tests(snapshot, baseline, memory) if is_evidence else []
    earlier = Earlier(
        failed_tests=memory.failed_tests.keys() - {*memory.flaky, *flaky},
        failed_checks=with_failed_checks(memory.failed_checks, baseline.seen if baseline else None),
        executed_when_red=memory.executed_when_red,
        stash=snapshot.stash,
    )
    found = [*findings.find(snapshot, baseline, earlier, flaky), *exam_gaps] if is_evidence else []
    leveled = apply_levels(found, snapshot.settings.findings)
    # A report that cannot be read may hold a safety issue.
    is_held = run.holds_override and (snapshot.is_ours or snapshot.validation is not None)
    facts = Assessment(
        snapshot=snapshot,
        memory=memory,
        baseline=baseline,
        earlier=earlier,
        checks=checks,
        cap=run.cap(snapshot.checkpoint, snapshot.settings, task),
        iteration=run.iteration(snapshot.checkpoint),
        failures=failures,
        recurring=recurrence.recurring(
            traces, failures, {*memory.flaky, *flaky}, ship_conditions.unlisted(snapshot)
        ),
        flaky=flaky,
        obstacles=obstacles if is_evidence else [],
        findings=findings.with_approvals(leveled, snapshot.approved) + marks.notes,
        items=task_items,
        exam=marks,
        max_minutes=run.max_minutes or snapshot.settings.rule.max_minutes,
        minutes=(snapshot.now - run.timed_from) / 60,
        held=run.standing.override if run.standing and is_held else None,
    )
    if is_evidence and facts.only_old_failures:
        old = findings.left_alone([failure.id for failure in failures])
        return replace(facts, findings=[*facts.findings, old])
    return facts


def _baseline(run: Run, snapshot: Snapshot) -> Baseline | None:
    """A test whose failure is excused today is excused at baseline too."""
    baseline = snapshot.baseline or run.baseline
    if not (baseline and baseline.seen.tests and snapshot.observed and snapshot.observed.excused):
        return baseline
    old_tests = set(baseline.seen.tests.failed_tests).intersection(snapshot.observed.excused)
    seen = baseline.seen.changed(excused=[*baseline.seen.excused, *old_tests])
    return baseline.model_copy(update={"seen": seen})
