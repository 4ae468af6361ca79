"""Jasmine, with its console reporter."""

from loopjudge.runners.format import Format, Line
from loopjudge.runners.tally import Counts, Tally


def _started(tally: Tally, line: Line) -> None:
    """The word alone could be anybody's."""
    is_seeded = (line.previous or "").startswith("Randomized with seed")
    if is_seeded or line.find_after(r"[.F*]++(?:$|\d)|No specs found$", 3):
        tally.begin()


def _listed(tally: Tally, line: Line, name: str) -> None:
    if line.next == "  Message:":
        tally.progress()
        tally.fail(name, line.message(until=r"  Stack:", skip=1))
    elif tally.running and line.find_before(r"(Pending|Failures):$", 2000) == "Pending":
        tally.skip(name)


def _suite_error(tally: Tally, line: Line, suite: str) -> None:
    if line.next == "  Message:":
        tally.fail_to_load(suite, line.message(until=r"  Stack:", skip=1))


def _summary(tally: Tally, line: Line, totals: str) -> None:
    if not line.next.startswith("Finished in "):
        # A spec printed it, or the log is cut off here.
        if not line.find_after(r".*\S"):
            tally.progress()
        return
    counts = Counts(totals)
    failed, skipped = counts.of("failure"), counts.of("pending spec")
    executed = counts.of("spec") - skipped
    if reason := line.find_after(r"Incomplete: (?!No specs).*", 2):
        tally.interrupted = True
        tally.explain(reason)
    tally.finish(executed - (failed - tally.unloaded), failed, skipped, executed)


FORMAT = Format(
    name="jasmine",
    languages=("javascript",),
    rules={
        r"Started$": _started,
        r"(?=\d)\d++\) (.+)": _listed,
        r"Suite error: (.+)": _suite_error,
        r"(?=[\dN])(\d++ specs?, \d++ failures?(?:, \d++ pending .*)?|No specs found)$": _summary,
    },
)
