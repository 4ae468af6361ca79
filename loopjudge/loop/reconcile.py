"""The one way to a verdict. The watcher, `decide`, `verify` and the hooks all come through here."""

import json
import tempfile
from contextlib import ExitStack, nullcontext
from dataclasses import replace
from pathlib import Path

from loopjudge.checks import Check
from loopjudge.errors import CancelledError, LoopjudgeError
from loopjudge.evidence.tree import fingerprint
from loopjudge.loop import archive, store, triage, write
from loopjudge.loop.ask import Answer, Ask, Submission
from loopjudge.loop.case import Case, bare_snapshot, read_case
from loopjudge.loop.decide import decide
from loopjudge.loop.fold import fold, following
from loopjudge.loop.gather import Evidence, gather, lacks_evidence
from loopjudge.loop.journal import Journal
from loopjudge.loop.models import Decision
from loopjudge.loop.paths import Paths
from loopjudge.loop.patience import STILL_SECONDS, may_be_premature
from loopjudge.loop.records import Attempted, Begun, Judged
from loopjudge.loop.sight import read_sight
from loopjudge.loop.triage import Step
from loopjudge.system import files
from loopjudge.system.stamps import read_stamp


def reconcile(paths: Paths, ask: Ask) -> Answer:
    """Read, decide, write; and between two looks, with the lock free, run what must be run."""
    try:
        found = _look(paths, ask, None)
        if isinstance(found, Answer):
            return found
        return _with_checks(paths, ask) if ask.runs_checks else Answer(awaits="checks")
    except LoopjudgeError:
        if not ask.dry_run:
            write.withdraw_overtaken_ship(paths)
        raise


def _with_checks(paths: Paths, ask: Ask) -> Answer:
    with ExitStack() as stack:
        if not ask.dry_run:
            stack.enter_context(store.holding_checks(paths, ask.tell, ask.cancelled))
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="loopjudge-")))
        evidence = None
        # Whoever had the turn before us may have judged this report, so look again first.
        while isinstance(found := _look(paths, ask, evidence), Case):
            try:
                evidence = gather(paths, found.run, found.snapshot, found.evidence, ask, scratch)
            except CancelledError:
                if ask.cancelled():
                    raise
                evidence = None  # A stop file ended the checks; the next look will see it.
        return found


def _look(paths: Paths, ask: Ask, evidence: Evidence | None) -> Answer | Case:
    """The answer, or the case that needs more evidence first."""
    opening = nullcontext(Journal.read(paths)) if ask.dry_run else store.opened(paths, ask.tell)
    with opening as journal:
        return _Look(journal, ask, evidence).answer()


class _Look:
    """One look at a project, under the lock."""

    def __init__(self, journal: Journal, ask: Ask, evidence: Evidence | None) -> None:
        self.journal, self.paths, self.ask, self.evidence = journal, journal.paths, ask, evidence
        generated = evidence.observed.generated if evidence else journal.run.generated
        self.sight = read_sight(
            self.paths, lambda: fingerprint(self.paths.root, generated, may_cache=not ask.dry_run)
        )
        self.begun: Begun | None = None
        self.run = journal.run
        if self.run.number == 0 or triage.is_another_task(self.run, self.sight.checkpoint):
            self._begin_run()
        self.is_waiting = ask.still_seconds is not None and ask.still_seconds < STILL_SECONDS

    def _begin_run(self) -> None:
        self.begun = following(self.journal.run, self.sight.now)
        self.run = fold(self.journal.run, self.begun)

    def answer(self) -> Answer | Case:
        is_new = self.ask.own_report is not None or triage.is_new(self.run, self.sight)
        step = triage.next_step(self.run, self.sight, has_new_report=is_new, asked=self.ask.asked)
        if step is Step.REPEAT and self.run.standing:
            return self._repeat(self.run.standing, is_new)
        if step is Step.REFUSE_SHIP:
            return self._conclude(self._without_report(triage.CHANGED_SINCE_SHIP))
        if step is Step.AWAIT_REPORT and self.ask.still_seconds is not None:
            return Answer(awaits="report")
        if not is_new:
            fault = triage.OLD_REPORT if self.sight.report else triage.NO_REPORT
            return self._conclude(self._without_report(fault))
        case = self._read_case()
        if not lacks_evidence(case.run, case.snapshot, case.evidence, self.ask):
            return self._conclude(case)
        return self._put_off(case)

    def _repeat(self, standing: Decision, is_new: bool) -> Answer:
        if is_new and self.is_waiting and self.sight.report and self.sight.report.fault:
            return Answer(awaits="stillness")
        if not self.ask.dry_run:
            if noted := triage.worth_noting(self.run, self.sight, asked=self.ask.asked):
                self.journal.append(noted)
            if is_new or self.ask.asked:
                write.show_standing(self.paths, standing)
            if is_new:
                write.write_phase(self.paths, standing)
            store.write_memo(self.journal, None if self.journal.run.attempt else self.sight)
        return Answer(standing, is_news=is_new)

    def _without_report(self, fault: Check) -> Case:
        run = self.run
        snapshot = bare_snapshot(self.paths, run, self.sight, fault)
        if self.sight.stop is None and self.sight.report and run.report:
            saved = run.report.model_copy(update={"saved": self.sight.report.saved})
            snapshot = snapshot.changed(report=saved)
        return Case(run, snapshot)

    def _read_case(self) -> Case:
        """After a SHIP, a report begins the next run, unless it corrects the one that shipped."""
        if self.run.status == "shipped":
            if self.ask.own_report is None and triage.may_be_correction(self.run, self.sight):
                case = read_case(self.paths, self.run, self.sight, self.ask, self.evidence)
                if case.snapshot.is_correction:
                    return case
            self._begin_run()
        case = read_case(self.paths, self.run, self.sight, self.ask, self.evidence)
        if fault := self._outdated(case):
            case = replace(
                case, snapshot=case.snapshot.changed(faults=[*case.snapshot.faults, fault])
            )
        return case

    def _outdated(self, case: Case) -> Check | None:
        """Whether the evidence is about code that has changed since."""
        if case.evidence:
            is_stale = case.evidence.has_tried_original and case.snapshot.code != self.sight.code
            return triage.CHANGED_SINCE_CHECKS if is_stale else None
        attempt = self.journal.run.attempt
        if case.snapshot.has_own_evidence or self.ask.own_report or not attempt:
            return None
        is_same = attempt.report and triage.was_blocked(self.journal.run, self.sight)
        if is_same and attempt.report and attempt.report.code != self.sight.code:
            return triage.CHANGED_SINCE_REPORT
        return None

    def _put_off(self, case: Case) -> Answer | Case:
        attempt = self.journal.run.attempt
        was_run = attempt and attempt.checks == case.snapshot.settings.checks
        if not self.ask.asked and was_run and triage.was_blocked(self.journal.run, self.sight):
            return Answer(attempt.result if attempt else None)
        if self.is_waiting and case.evidence is None:
            return Answer(awaits="stillness")
        if not self.ask.dry_run and self.journal.run.status == "shipped":
            files.remove(self.paths.decision)
        return case

    def _conclude(self, case: Case) -> Answer:
        case = self._numbered(case)
        if not self.ask.dry_run:
            case = self._write_evidence(case)
        record = decide(case.run, case.snapshot, asked=self.ask.asked)
        if isinstance(record, Judged) and case.run.status == "shipped" and not record.is_round:
            self._begin_run()
            record = decide(self.run, case.snapshot, asked=self.ask.asked)
        if self.is_waiting and may_be_premature(case.run, record):
            return Answer(awaits="stillness")
        if self.ask.dry_run:
            return Answer(record.decision if isinstance(record, Judged) else record.result, True)
        answer = self._commit(record, case) if isinstance(record, Judged) else self._block(record)
        store.write_memo(self.journal, self.sight if isinstance(record, Judged) else None)
        return answer

    def _numbered(self, case: Case) -> Case:
        """The case, with which blocked attempt it would be, and the code that it first met."""
        before, snapshot = self.journal.run, case.snapshot
        if triage.is_another_task(before, self.sight.checkpoint):
            return case
        if self.ask.own_report:
            number = before.attempt.number + 1 if before.attempt else 1
        else:
            number = triage.attempt_number(before, self.sight, asked=self.ask.asked)
        if triage.CHANGED_SINCE_REPORT in snapshot.faults and before.attempt:
            snapshot = snapshot.changed(report=before.attempt.report)
        return replace(case, snapshot=snapshot.changed(attempt=number))

    def _write_evidence(self, case: Case) -> Case:
        """Put what we saw, and a report of our own, where the loop looks for them."""
        paths, snapshot, own = self.paths, case.snapshot, self.ask.own_report
        if case.evidence:
            files.write_atomic(paths.diff, case.evidence.diff, flush=False)
            if case.evidence.log.exists():
                files.copy_atomic(case.evidence.log, paths.test_output)
        if own is None or case.report is None or snapshot.report is None:
            return case
        if isinstance(own, Submission) and not snapshot.has_own_evidence:
            files.write_atomic(paths.test_output, own.details + "\n", flush=False)
        files.write_atomic(paths.validation, json.dumps(case.report, indent=2) + "\n")
        saved = snapshot.report.model_copy(update={"saved": read_stamp(paths.validation)})
        return replace(case, snapshot=snapshot.changed(report=saved))

    def _commit(self, record: Judged, case: Case) -> Answer:
        if self.begun:
            self.journal.append(self.begun)
        if case.report is not None and record.is_round:
            archive.keep_report(self.paths, record.decision, case.report)
        write.commit(self.journal, record)
        return Answer(record.decision, is_news=True)

    def _block(self, record: Attempted) -> Answer:
        before = self.journal.run
        files.remove(self.paths.decision)
        # After a SHIP, the next run begins with its first verdict: a correction may yet come.
        is_between_runs = before.status == "shipped" and not triage.is_another_task(
            before, self.sight.checkpoint
        )
        if self.begun and not is_between_runs:
            self.journal.append(self.begun)
        is_news = triage.is_news(self.journal.run, record)
        if is_news or triage.is_first_question(self.journal.run, record):
            self.journal.append(record)
        write.write_evidence_log(self.paths, record.snapshot)
        return Answer(record.result, is_news)
