"""One look at a project, under the lock: what is there to answer, and with what?"""

from dataclasses import replace

from loopjudge.checks import Check
from loopjudge.evidence.tree import fingerprint
from loopjudge.loop import archive, store, triage, write
from loopjudge.loop.ask import Answer, Ask
from loopjudge.loop.case import Case, bare_snapshot, read_case
from loopjudge.loop.decide import decide
from loopjudge.loop.fold import fold, following
from loopjudge.loop.gather import Evidence, lacks_evidence
from loopjudge.loop.journal import Journal
from loopjudge.loop.models import Decision
from loopjudge.loop.own_files import write_evidence, write_own_report
from loopjudge.loop.patience import STILL_SECONDS, stillness_needed
from loopjudge.loop.records import Attempted, Begun, Judged
from loopjudge.loop.sight import read_sight
from loopjudge.loop.triage import Step
from loopjudge.system import files


class Look:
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

    def _begin_run(self) -> None:
        self.begun = following(self.journal.run, self.sight.now)
        self.run = fold(self.journal.run, self.begun)

    def answer(self) -> Answer | Case:
        is_new = self.ask.own_report is not None or triage.is_new(self.run, self.sight)
        step = triage.next_step(self.run, self.sight, has_new_report=is_new, asked=self.ask.asked)
        is_torn = is_new and self.sight.report and self.sight.report.fault
        if is_torn and step is not Step.STOP and (waiting := self._waiting(STILL_SECONDS)):
            self._withdraw_ship(True)
            return waiting
        if step is Step.REPEAT and self.run.standing:
            return self._repeat(self.run.standing, is_new)
        if step is Step.REPEAT_BLOCK and self.run.attempt:
            return Answer(self.run.attempt.result)
        if step is Step.REFUSE_SHIP:
            return self._conclude(self._without_report(triage.CHANGED_SINCE_SHIP))
        if step is Step.AWAIT_REPORT and self.ask.still_seconds is not None:
            self._withdraw_ship(self.begun is not None)
            return Answer(awaits="report")
        if not is_new:
            fault = triage.OLD_REPORT if self.sight.report else triage.NO_REPORT
            return self._conclude(self._without_report(fault))
        case = self._read_case()
        if not lacks_evidence(case.run, case.snapshot, case.evidence, self.ask):
            return self._conclude(case)
        return self._put_off(case)

    def _repeat(self, standing: Decision, is_new: bool) -> Answer:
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
        self._withdraw_ship(True)
        return (case.evidence is None and self._waiting(STILL_SECONDS)) or case

    def _waiting(self, needed_seconds: float) -> Answer | None:
        still_seconds = self.ask.still_seconds
        if still_seconds is None or still_seconds >= needed_seconds:
            return None
        return Answer(awaits="stillness", wait_seconds=needed_seconds - still_seconds)

    def _withdraw_ship(self, is_overtaken: bool) -> None:
        """Until what came after a SHIP has its answer, the SHIP must not be read as that answer."""
        if is_overtaken and self.journal.run.status == "shipped" and not self.ask.dry_run:
            files.remove(self.paths.decision)

    def _conclude(self, case: Case) -> Answer:
        case = self._numbered(case)
        record = decide(case.run, case.snapshot, asked=self.ask.asked)
        if isinstance(record, Judged) and case.run.status == "shipped" and not record.is_round:
            self._begin_run()
            record = decide(self.run, case.snapshot, asked=self.ask.asked)
        if case.evidence is None and (waiting := self._waiting(stillness_needed(case.run, record))):
            self._withdraw_ship(True)
            return waiting
        if self.ask.dry_run:
            return Answer(record.decision if isinstance(record, Judged) else record.result, True)
        write_evidence(self.paths, case, self.ask)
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

    def _commit(self, record: Judged, case: Case) -> Answer:
        record = write_own_report(self.paths, record, case)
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
