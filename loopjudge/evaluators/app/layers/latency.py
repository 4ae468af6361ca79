"""Timing the endpoints. Reads are sampled; a write is never sent a second time."""

import time
from functools import partial
from typing import NamedTuple

from loopjudge.evaluators.app.layers import api
from loopjudge.evaluators.app.layers.api import Exchange
from loopjudge.evaluators.app.outcome import CheckOutcome, Status
from loopjudge.evaluators.app.read.baseline import Recorded, Timing, has_regressed, rise_pct
from loopjudge.evaluators.app.read.contract import PerformanceCheck, Request
from loopjudge.evaluators.app.read.placeholders import Values
from loopjudge.evaluators.app.read.project import Project
from loopjudge.system.http import HttpError, Response

WARM_UPS = 2
SAMPLES = 20
_ROUNDS_FOR_A_REGRESSION = 5
# A slowdown that lasts this long is not noise.
_SECONDS_FOR_A_REGRESSION = 3
_PAUSE_SECONDS = 0.1


class Endpoint(NamedTuple):
    request: Request
    limits: PerformanceCheck
    exchange: Exchange | None
    """The API check that has already sent this request."""
    matrix_ids: list[str]


class _UntimedError(Exception):
    def __init__(self, status: Status, reason: str) -> None:
        super().__init__(reason)
        self.status: Status = status


def measure(
    project: Project, exchanges: list[Exchange], values: Values
) -> tuple[list[CheckOutcome], dict[str, Timing]]:
    outcomes, timings = [], {}
    for endpoint in _endpoints(project, exchanges):
        request, is_timed = endpoint.request, True
        try:
            _require_measurable(endpoint, values)
            if request.method == "GET":
                timings[request.path] = _best_timing(project, endpoint, values)
                status, result = _judge_read(project, endpoint, timings[request.path])
            else:
                status, result = _time_write(project, endpoint, values)
        except _UntimedError as error:
            status, result, is_timed = error.status, f"not timed: {error}", False
        name, detail = f"latency {request.title}", f"{request.title} {result}"
        outcome = CheckOutcome(
            "performance", "performance", name, status, detail, endpoint.matrix_ids
        )
        is_asked_for = endpoint.limits in project.contract.performance_checks
        outcomes.append(outcome._replace(is_judged=is_timed, is_required=is_asked_for))
    return outcomes, timings


def _endpoints(project: Project, exchanges: list[Exchange]) -> list[Endpoint]:
    """One per method and path, reads first: a write could change what they answer."""
    contract = project.contract
    requests: list[Request] = [*contract.api_checks, *contract.performance_checks]
    endpoints = []
    for title in dict.fromkeys(request.title for request in requests):
        sent = [exchange for exchange in exchanges if exchange.check.title == title]
        given = [check for check in contract.performance_checks if check.title == title]
        # Time the check with the lowest status: a rejected request does no real work.
        exchange = min(sent, key=lambda one: one.check.expected_status or 600, default=None)
        request = exchange.check if exchange and not (given and given[0].headers) else given[0]
        limits = given[0] if given else PerformanceCheck.model_validate({"path": request.path})
        ids = [name for check in given for name in check.matrix_ids] or request.matrix_ids
        reused = exchange if request is not limits or request.method != "GET" else None
        endpoints.append(Endpoint(request, limits, reused, list(dict.fromkeys(ids))))
    return sorted(endpoints, key=lambda endpoint: endpoint.request.method != "GET")


def _require_measurable(endpoint: Endpoint, values: Values) -> None:
    exchange = endpoint.exchange
    if exchange is None:
        if advice := api.unfilled(endpoint.request, values):
            raise _UntimedError("FAIL", advice)
    elif exchange.response is None:
        raise _UntimedError("SKIP", "its API check got no answer")
    elif exchange.response.status != exchange.check.expected_status:
        raise _UntimedError("SKIP", "its API check got another status")
    elif exchange.response.status >= 500:
        raise _UntimedError("SKIP", "more server errors would count against the SLO")


def _send(project: Project, endpoint: Endpoint, values: Values) -> Response:
    """Timing an error page says nothing about the endpoint."""
    try:
        response = api.send(project, endpoint.request, values)
    except HttpError as error:
        raise _UntimedError("FAIL", f"no answer from {error}") from None
    expected = endpoint.exchange and endpoint.exchange.check.expected_status
    if response.status >= 400 and response.status != expected:
        status: Status = "FAIL" if response.status >= 500 else "WARN"
        raise _UntimedError(status, f"it answered {response.status}")
    return response


def _best_timing(project: Project, endpoint: Endpoint, values: Values) -> Timing:
    """Noise only ever adds time, so a regression is measured again and the best round counts."""
    send = partial(_send, project, endpoint, values)
    before, threshold = _recorded(project, endpoint), _threshold(project, endpoint)
    for _ in range(WARM_UPS):
        send()
    rounds: list[Timing] = []
    began = time.monotonic()
    while True:
        rounds.append(Timing.of([send().seconds * 1000 for _ in range(SAMPLES)]))
        best = min(rounds, key=lambda timing: timing.p95)
        regressed = before is not None and has_regressed(before, best, threshold)
        lasts = len(rounds) > 1 and time.monotonic() - began > _SECONDS_FOR_A_REGRESSION
        if not regressed or lasts or len(rounds) == _ROUNDS_FOR_A_REGRESSION:
            return best
        time.sleep(_PAUSE_SECONDS)


def _recorded(project: Project, endpoint: Endpoint) -> Recorded | None:
    """The harness records writes too, under the same path as the read."""
    entry = project.baseline.endpoints.get(endpoint.request.path) if project.baseline else None
    return entry if entry and entry.method == "get" else None


def _threshold(project: Project, endpoint: Endpoint) -> float:
    own = endpoint.limits.regression_threshold_pct
    return project.manifest.execution.latency_budget_ms.regression_pct if own is None else own


def _budget(project: Project, endpoint: Endpoint) -> float:
    budgets, title = project.manifest.execution.latency_budget_ms, endpoint.request.title
    default = budgets.read if endpoint.request.method == "GET" else budgets.write
    checks = (*project.contract.api_checks, *project.contract.performance_checks)
    limits = (each.max_response_time_ms for each in checks if each.title == title)
    return min((limit for limit in limits if limit is not None), default=default)


def _judge_read(project: Project, endpoint: Endpoint, now: Timing) -> tuple[Status, str]:
    before, threshold = _recorded(project, endpoint), _threshold(project, endpoint)
    result = f"p95 {now.p95:g}ms, with no baseline yet"
    if before is not None and before.p95:
        rise = rise_pct(before.p95, now.p95)
        result = f"p95 {before.p95:g}ms → {now.p95:g}ms ({rise:+}%)"
        if has_regressed(before, now, threshold):
            return "FAIL", f"{result}: a regression of more than {threshold:g}%"
        result += ", within the noise floor" if rise > threshold else ", within the threshold"
    if now.p95 > (budget := _budget(project, endpoint)):
        return "WARN", f"{result}, but over the budget of {budget:g}ms"
    return "PASS", result


def _time_write(project: Project, endpoint: Endpoint, values: Values) -> tuple[Status, str]:
    earlier = endpoint.exchange and endpoint.exchange.response
    taken = round((earlier or _send(project, endpoint, values)).seconds * 1000, 2)
    budget = _budget(project, endpoint)
    side = "over" if taken > budget else "within"
    result = f"{taken:g}ms, {side} the budget of {budget:g}ms (one request, no baseline)"
    return "WARN" if taken > budget else "PASS", result
