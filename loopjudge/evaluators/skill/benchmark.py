"""The runs in a benchmark.json, in the aggregators' shape or in one that an agent made up.

Its `delta` and `runs_per_configuration` are never read: the first may have the wrong sign or a
baseline that never ran, and the second is a constant.
"""

from collections import defaultdict
from dataclasses import replace

from loopjudge.evaluators.skill.fields import Fields, plain_name
from loopjudge.evaluators.skill.grading import parse_rate, parse_run, parse_seconds
from loopjudge.evaluators.skill.models import BASELINES, CANDIDATES, OVERALL, Run

_CONFIGURATION = ("configuration", "config", "name")
_EVALS = ("evals", "per_eval", "per_case", "results")


def parse_benchmark(benchmark: Fields) -> dict[str, list[Run]]:
    """The graded runs of each configuration, from the most detailed shape that holds any."""
    for shape in (_listed_runs, _evals_with_configurations, _configurations):
        runs = defaultdict(list)
        for configuration, run in shape(benchmark):
            runs[configuration].append(run)
        if any(run.rate is not None for name in CANDIDATES + BASELINES for run in runs[name]):
            return runs
    return {}


def _listed_runs(benchmark: Fields) -> list[tuple[str, Run]]:
    return [
        (plain_name(item.text(*_CONFIGURATION)), _run(benchmark, item, _identity(item, place)))
        for place, item in enumerate(benchmark.children("runs", "results"))
    ]


def _evals_with_configurations(benchmark: Fields) -> list[tuple[str, Run]]:
    return [
        (name, _run(benchmark, item.child(name), _identity(item, place)))
        for place, item in enumerate(benchmark.children(*_EVALS))
        for name in CANDIDATES + BASELINES
        if item.child(name).data
    ]


def _configurations(benchmark: Fields) -> list[tuple[str, Run]]:
    listed = benchmark.children("configs", "configurations")
    found = {plain_name(item.text(*_CONFIGURATION)): item for item in listed}
    for holder in (benchmark.child("run_summary"), benchmark.child("summary"), *listed, benchmark):
        for name in CANDIDATES + BASELINES:
            if holder.child(name).data:
                found.setdefault(name, holder.child(name))
    if not found.keys() & {*CANDIDATES, *BASELINES}:
        found = {CANDIDATES[-1]: benchmark}
    return [(name, run) for name, part in found.items() for run in _runs_of(benchmark, part)]


def _runs_of(benchmark: Fields, part: Fields) -> list[Run]:
    items = enumerate(part.children(*_EVALS))
    runs = [_run(benchmark, item, _identity(item, place)) for place, item in items]
    if any(run.rate is not None for run in runs):
        return runs
    if part.child("pass_rate").amount("n") == 0:
        return []
    # Two overall rates can be compared only if they cover the same evals.
    covered = benchmark.child("metadata").get("evals_run")
    ids = sorted(map(str, covered)) if isinstance(covered, list) else []
    overall = _run(benchmark, part, Run(OVERALL, " ".join([OVERALL, *ids])))
    # Here the counts are pooled, and only the stated rate is a mean over runs.
    return [replace(overall, rate=parse_rate(part) or overall.rate)]


def _identity(item: Fields, place: int) -> Run:
    number = item.text("eval_id", "id")
    return Run(item.text("eval_name", "eval", "name") or f"eval-{number or place}", number or None)


def _run(benchmark: Fields, item: Fields, identity: Run) -> Run:
    inner = item.child("result", "summary", "aggregate")
    totals = inner if inner.data else item
    tokens = totals.amount("total_tokens", "mean_tokens")
    if _counts_real_tokens(benchmark):
        tokens = tokens or totals.amount("tokens")
    run = parse_run(item, totals, identity)
    return replace(run, seconds=parse_seconds(totals), tokens=tokens or None)


def _counts_real_tokens(benchmark: Fields) -> bool:
    """The aggregator that writes no `n` may give the output's characters as its `tokens`."""
    summary = benchmark.child("run_summary")
    return any("n" in summary.child(name).child("pass_rate").data for name in CANDIDATES)
