"""One look at a project, under the lock: what is there to answer, and with what?"""

from dataclasses import replace

from loopjudge.checks import Check
from loopjudge.evidence.tree import fingerprint
from loopjudge.loop import archive, attempts, store, triage, write
from loopjudge.loop.ask import Answer, Ask
from loopjudge.loop.case import Case, bare_snapshot, read_case
from loopjudge.loop.copies import recognise_copy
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
        # The run as the journal has it, and the run that this look belongs to.
        self.before = self.run = recognise_copy(journal, self.sight, dry_run=ask.dry_run)
        self.begun: Begun | None = None
        self.is_another_task = triage.is_another_task(self.before, self.sight.checkpoint)
        if self.is_another_task or self.before.number == 0:
            self._begin_run()

    def answer(self) -> Answer | Case:
        """The answer, or the case that needs more evidence first."""
        is_new = self.ask.own_report is not None or triage.is_new(self.run, self.sight)
        step = triage.next_step(self.run, self.sight, has_new_report=is_new, asked=self.ask.asked)
        is_torn = is_new and self.sight.report and self.sight.report.fault
        if is_torn and step is not Step.STOP and (waiting := self._waiting(STILL_SECONDS)):
            return waiting
        if step is Step.REPEAT and self.run.standing:
            return self._repeat(self.run.standing, is_new)
        if step is Step.REPEAT_BLOCK and self.run.attempt:
            return Answer(self.run.attempt.result)
        if step is Step.REFUSE_SHIP:
            return self._conclude(self._without_report(triage.CHANGED_SINCE_SHIP))
        if step is Step.AWAIT_REPORT and self.ask.still_seconds is not None:
            if self.is_another_task:
                self._withdraw_ship()
            return Answer(awaits="report")
        if not is_new:
            fault = triage.OLD_REPORT if self.sight.report else triage.NO_REPORT
            return self._conclude(self._without_report(fault))
        case = self._unless_outdated(self._read_case())
        if lacks_evidence(case.run, case.snapshot, case.evidence, self.ask):
            return self._put_off(case)
        return self._conclude(case)

    # Reading.

    def _begin_run(self) -> None:
        """The record is appended only together with the run's first answer."""
        self.begun = following(self.before, self.sight.now)
        self.run = fold(self.before, self.begun)

    def _without_report(self, fault: Check) -> Case:
        snapshot = bare_snapshot(self.paths, self.run, self.sight, fault)
        if self.sight.stop is None and self.sight.report and self.run.report:
            saved = self.run.report.model_copy(update={"saved": self.sight.report.saved})
            snapshot = snapshot.changed(report=saved)
        return Case(self.run, snapshot)

    def _read_case(self) -> Case:
        """After a SHIP, a report begins the next run, unless it corrects the one that shipped."""
        if self.run.status == "shipped":
            if self.ask.own_report is None and triage.may_be_correction(self.run, self.sight):
                case = read_case(self.paths, self.run, self.sight, self.ask, self.evidence)
                if case.snapshot.is_correction:
                    return case
            self._begin_run()
        return read_case(self.paths, self.run, self.sight, self.ask, self.evidence)

    def _unless_outdated(self, case: Case) -> Case:
        """Evidence about code that has changed since is a fault."""
        snapshot = case.snapshot
        if case.evidence:
            if case.evidence.has_tried_original and snapshot.code != self.sight.code:
                snapshot = snapshot.changed(faults=[*snapshot.faults, triage.CHANGED_SINCE_CHECKS])
        elif not snapshot.has_own_evidence and not snapshot.is_ours:
            attempt = attempts.about_this_report(self.before, self.sight)
            if attempt and attempt.report and attempt.report.code != self.sight.code:
                faults = [*snapshot.faults, triage.CHANGED_SINCE_REPORT]
                snapshot = snapshot.changed(faults=faults, report=attempt.report)
        return replace(case, snapshot=snapshot)

    # Deciding, or not yet.

    def _put_off(self, case: Case) -> Answer | Case:
        attempt = attempts.about_this_report(self.before, self.sight)
        if not self.ask.asked and attempt and attempt.checks == case.snapshot.settings.checks:
            return Answer(attempt.result)
        if case.evidence is None and (waiting := self._waiting(STILL_SECONDS)):
            return waiting
        self._withdraw_ship()
        return case

    def _waiting(self, needed_seconds: float) -> Answer | None:
        still_seconds = self.ask.still_seconds
        if still_seconds is None or still_seconds >= needed_seconds:
            return None
        self._withdraw_ship()
        return Answer(awaits="stillness", wait_seconds=needed_seconds - still_seconds)

    def _conclude(self, case: Case) -> Answer:
        snapshot, asked = case.snapshot, self.ask.asked
        if not self.is_another_task:
            number = attempts.next_number(
                self.before, self.sight, asked=asked, is_ours=snapshot.is_ours
            )
            snapshot = snapshot.changed(attempt=number)
        record = decide(self.run, snapshot, asked=asked)
        if isinstance(record, Judged) and self.run.status == "shipped" and not record.is_round:
            self._begin_run()
            record = decide(self.run, snapshot, asked=asked)
        if case.evidence is None and (waiting := self._waiting(stillness_needed(self.run, record))):
            return waiting
        if self.ask.dry_run:
            return Answer(record.decision if isinstance(record, Judged) else record.result)
        write_evidence(self.paths, case, self.ask)
        return self._commit(record, case) if isinstance(record, Judged) else self._block(record)

    # Writing.

    def _withdraw_ship(self) -> None:
        """Until what came after a SHIP has its answer, the SHIP must not be read as that answer."""
        if self.before.status == "shipped" and not self.ask.dry_run:
            files.remove(self.paths.decision)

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

    def _commit(self, record: Judged, case: Case) -> Answer:
        record = write_own_report(self.paths, record, case)
        if self.begun:
            self.journal.append(self.begun)
        if case.report is not None and record.is_round:
            archive.keep_report(self.paths, record.decision, case.report)
        write.commit(self.journal, record)
        store.write_memo(self.journal, self.sight)
        return Answer(record.decision, is_news=True)

    def _block(self, record: Attempted) -> Answer:
        files.remove(self.paths.decision)
        # After a SHIP, the next run begins with its first verdict: a correction may yet come.
        if self.begun and (self.is_another_task or self.before.status != "shipped"):
            self.journal.append(self.begun)
        is_news = attempts.is_news(self.journal.run, record)
        if is_news or attempts.is_first_question(self.journal.run, record):
            self.journal.append(record)
        write.write_evidence_log(self.paths, record.snapshot)
        store.write_memo(self.journal)
        return Answer(record.result, is_news)
