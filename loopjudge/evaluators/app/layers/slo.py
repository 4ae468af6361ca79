"""The service-level check: the error rate and p95 in the application's Prometheus metrics."""

import math
import time
from collections import defaultdict
from typing import NamedTuple

from prometheus_client.parser import text_string_to_metric_families
from prometheus_client.samples import Sample

from loopjudge.errors import InputError, LoopjudgeError
from loopjudge.evaluators.app.outcome import CheckOutcome, Status
from loopjudge.evaluators.app.read.manifest import Slo
from loopjudge.evaluators.app.read.project import Project
from loopjudge.evaluators.app.verdict_files import SloVerdict, SloWord
from loopjudge.system import http

TRIES = 3
_REQUESTS = "http_requests_total"
_BUCKET = "http_request_duration_seconds_bucket"
_COUNT = "http_request_duration_seconds_count"
_STATUS_LABELS = ("status", "status_code", "code")


class Traffic(NamedTuple):
    error_rate_pct: float | None = None
    p95_ms: float | None = None


def parse_traffic(text: str) -> Traffic:
    # Other series are left out, so that a fault in one of them hides nothing.
    lines = [
        line for line in text.split("\n") if line.lstrip().startswith((_REQUESTS, _BUCKET, _COUNT))
    ]
    try:
        families = list(text_string_to_metric_families("\n".join(lines)))
        samples = [one for family in families for one in family.samples if math.isfinite(one.value)]
        return Traffic(_error_rate(samples), _p95(samples))
    except (ValueError, IndexError, KeyError, OverflowError):
        raise InputError("the answer is not in Prometheus's text format") from None


def _error_rate(samples: list[Sample]) -> float | None:
    by_status: defaultdict[str, float] = defaultdict(float)
    for sample in samples:
        if sample.name == _REQUESTS:
            statuses = (sample.labels[key] for key in _STATUS_LABELS if key in sample.labels)
            by_status[next(statuses, "")] += sample.value
    total = sum(by_status.values())
    if total <= 0 or not any(by_status):
        return None
    return sum(count for status, count in by_status.items() if status.startswith("5")) * 100 / total


def _p95(samples: list[Sample]) -> float | None:
    buckets: defaultdict[float, float] = defaultdict(float)
    for sample in samples:
        if sample.name == _BUCKET and "le" in sample.labels:
            buckets[float(sample.labels["le"])] += sample.value
    rank = 0.95 * sum(sample.value for sample in samples if sample.name == _COUNT)
    if not buckets or rank <= 0:
        return None
    lower = below = 0.0
    for upper, count in sorted(item for item in buckets.items() if math.isfinite(item[0])):
        if count >= rank:
            return round((lower + (upper - lower) * (rank - below) / (count - below)) * 1000, 6)
        lower, below = upper, count
    return round(lower * 1000, 6)


def check_slo(project: Project) -> tuple[list[CheckOutcome], SloVerdict | None]:
    observability = project.manifest.observability
    if observability is None:
        return [], None
    slo, url = observability.slo, project.manifest.metrics_url(observability.metrics_path)
    if not observability.enabled:
        return [], _verdict("disabled", Traffic(), slo, None)
    try:
        traffic = _scrape(project, url)
    except LoopjudgeError as error:
        outcome = CheckOutcome(
            "performance", "slo", "slo", "WARN", f"SLO: metrics unreachable: {error}"
        )
        return [outcome], _verdict("unreachable", Traffic(), slo, url)
    breaches = _breaches(traffic, slo)
    is_warning = breaches or traffic.error_rate_pct is None
    word: SloWord = "fail" if "error_rate" in breaches else "warn" if is_warning else "pass"
    status: Status = "FAIL" if word == "fail" and project.mode == "full" else "WARN"
    detail = _described(traffic, slo)
    outcome = CheckOutcome(
        "performance", "slo", "slo", "PASS" if word == "pass" else status, detail
    )
    return [outcome], _verdict(word, traffic, slo, url)


def _scrape(project: Project, url: str) -> Traffic:
    for _ in range(TRIES - 1):
        try:
            return _read(url, project.settings.timeout_seconds)
        except LoopjudgeError:
            time.sleep(project.settings.retry_seconds / 3)
    return _read(url, project.settings.timeout_seconds)


def _read(url: str, timeout_seconds: float) -> Traffic:
    response = http.request("GET", url, timeout_seconds=timeout_seconds)
    # An application that mounts its metrics redirects /metrics to /metrics/.
    if response.status // 100 == 3 and response.headers.get("location", "").endswith("/"):
        response = http.request("GET", f"{url}/", timeout_seconds=timeout_seconds)
    if response.status // 100 != 2:
        raise InputError(f"{url} answered {response.status}")
    return parse_traffic(response.text)


def _breaches(traffic: Traffic, slo: Slo) -> list[str]:
    over = {
        "error_rate": (traffic.error_rate_pct or 0) > slo.error_rate_pct,
        "p95": (traffic.p95_ms or 0) > slo.p95_ms,
    }
    return [name for name, is_over in over.items() if is_over]


def _described(traffic: Traffic, slo: Slo) -> str:
    rate, p95 = traffic
    errors = "no traffic with a status" if rate is None else f"error rate {rate:.4g}%"
    latency = "unknown" if p95 is None else f"{p95:g}ms"
    return (
        f"SLO: {errors} (budget {slo.error_rate_pct:g}%), p95 {latency} (budget {slo.p95_ms:g}ms)"
    )


def _verdict(word: SloWord, traffic: Traffic, slo: Slo, url: str | None) -> SloVerdict:
    return {
        "verdict": word,
        "error_rate_pct": traffic.error_rate_pct,
        "p95_ms": traffic.p95_ms,
        "budgets": {"error_rate_pct": slo.error_rate_pct, "p95_ms": slo.p95_ms},
        "breaches": _breaches(traffic, slo),
        "scraped": url,
    }
