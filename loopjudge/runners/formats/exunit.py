"""ExUnit, Elixir's runner."""

from loopjudge.runners.format import Format, Line
from loopjudge.runners.ids import file_name
from loopjudge.runners.tally import Counts, Tally

_KIND = r"(?:test|doctest|property|feature)"


def _failure(tally: Tally, line: Line, name: str) -> None:
    if file := line.find_after(r" +(\S+\.exs?):\d+$", 2):
        tally.progress()
        tally.fail(f"{file_name(file)}: {name}", line.message(r" +stacktrace:|$", skip=1))


def _skipped(tally: Tally, line: Line, name: str) -> None:
    tally.skip(f"{file_name(line.find_before(r'[A-Z][A-Za-z0-9_.]* .(.*[.]exs).$', 400))}: {name}")


def _invalidated(tally: Tally, line: Line, module: str) -> None:
    tally.progress()
    tally.fail_to_load(module, line.message(r" +stacktrace:|$"))


def _not_compiled(tally: Tally, line: Line, file: str) -> None:
    tally.fail_to_load(file_name(file), line.find_before(r" +error: (.*)", 20) or line.next)
    tally.abandon()


def _summary(tally: Tally, line: Line, totals: str) -> None:
    if not (tally.running or line.previous is None or line.find_before(r"Finished in \d", 2)):
        return
    # Since Elixir 1.19 excluded tests are in parentheses, and not in the total.
    counts = Counts(totals.partition("(")[0])
    total = counts.of("test", "doctest", "property", "properties", "feature")
    failed, not_run = counts.of("failure"), counts.of("skipped", "excluded", "invalid")
    if counts.of("invalid"):
        tally.broke()
    tally.finish(total - failed - not_run, failed, counts.of("skipped", "excluded"))


def _result(tally: Tally, line: Line, passed: str, total: str, rest: str) -> None:
    """The summary since Elixir 1.20: `Result: 2/3 passed, 1 skipped`."""
    if line.find_before(r"Finished in \d", 2):
        counts = Counts(rest.rpartition(")")[2].strip(", "))
        if counts.of("invalid"):
            tally.broke()
        failed = max(int(total or passed) - int(passed), 0)
        tally.finish(int(passed), failed, counts.of("skipped", "excluded"))


FORMAT = Format(
    name="exunit",
    languages=("elixir",),
    header=r"Running ExUnit with seed",
    rules={
        rf" ++\d++\) ({_KIND} .+) \([\w.\\]++\)$": _failure,
        r" ++\d++\) ([\w.\\]++): failure on setup_all": _invalidated,
        r"  \* (.+) \((?:skipped|excluded)\) \[L#": _skipped,
        r"Result: (\d{1,12})(?:/(\d{1,12}))? (?:passed|(?<=: 0 )tests)($|,.*| \(.*)": _result,
        r"== Compilation error in file (.+) ==$": _not_compiled,
        r"(?=\d)((?:\d++ (?:\w*tests?|propert\w+|features?), )+\d++ failures?\b.*)": _summary,
    },
)
