"""The `api-check` strategy."""

import json
import re
from urllib.parse import urljoin, urlsplit

from loopjudge.evaluators.sprint.read.config import Endpoint, Strategy
from loopjudge.evaluators.sprint.read.contracts import Contract
from loopjudge.evaluators.sprint.results import StrategyResult
from loopjudge.evaluators.sprint.strategies.outcomes import result_of
from loopjudge.system import http
from loopjudge.text import counted, listed, one_line

_MAX_REDIRECTS = 5
_PHRASE = re.compile(r"\b(GET|POST|PUT|PATCH|DELETE) +(/(?!/)[^\s`'\",;()]*)")
_STATED = re.compile(
    r"(?:returns?|responds?|answers?|gives?|yields?|fails?|rejected|refused|status|->|→) "
    r"(?:(?:with|an?|HTTP|status|code) )*`?([1-5]\d\d)\b(?! (?:items|rows|records|results))"
)
_PLACEHOLDER = re.compile(r"/:|[{<\[*$]")


def check_api(strategy: Strategy, contract: Contract) -> StrategyResult:
    endpoints, unsent = strategy.options.endpoints, []
    if not endpoints:
        mentioned = mentioned_endpoints(contract)
        endpoints = list(filter(_is_safe_to_guess, mentioned))
        unsent = [_name(each) for each in mentioned if not _is_safe_to_guess(each)]
    if not endpoints:
        details = "No request was sent: `config.endpoints` is empty, and the contract names no GET."
        return result_of(strategy, "pass", details, checked_nothing=True, unsent=unsent)
    answers = [(_name(endpoint), *_ask(strategy, endpoint)) for endpoint in endpoints]
    faults = {name: said for name, passed, said in answers if not passed}
    good = sum(passed for _, passed, _ in answers)
    details = f"{good} of {counted(len(answers), 'request')} got the expected status."
    if not strategy.options.endpoints:
        details += " They were guessed from the contract; `config.endpoints` replaces the guess."
    if faults:
        details += " " + listed([f"{name}: {said}" for name, said in faults.items()])
    output = "\n".join(f"{name}: {said}" for name, _, said in answers)
    return result_of(
        strategy, "fail" if faults else "pass", details, output=output, faults=faults, unsent=unsent
    )


def _is_safe_to_guess(endpoint: Endpoint) -> bool:
    """A contract may mention a write only to forbid it: "do not touch DELETE /api/orders"."""
    return endpoint.method == "GET" and not _PLACEHOLDER.search(endpoint.path)


def mentioned_endpoints(contract: Contract) -> list[Endpoint]:
    """Each `METHOD /path`, expecting the status that is stated after it."""
    stated: dict[tuple[str, str], int | None] = {}
    for text in (contract.description, *(each.description for each in contract.success_criteria)):
        parts = _PHRASE.split(text)
        for method, path, rest in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
            key, status = (method, path.rstrip(".:!?")), _STATED.search(rest)
            stated[key] = stated.get(key) or (int(status[1]) if status else None)
    return [
        Endpoint(method=method, path=path, expected_status=status or 200)
        for (method, path), status in stated.items()
    ]


def _name(endpoint: Endpoint) -> str:
    return one_line(f"{endpoint.method.upper()} {endpoint.path}")


def _ask(strategy: Strategy, endpoint: Endpoint) -> tuple[bool, str]:
    try:
        answer = _send(strategy, endpoint)
    except (http.HttpError, ValueError) as error:
        return False, f"no answer ({one_line(str(error))})"
    if answer.status == endpoint.expected_status:
        return True, f"status {answer.status}"
    body = one_line(answer.text, 200)
    return False, f"status {answer.status}, expected {endpoint.expected_status}" + (
        body and f" ({body})"
    )


def _send(strategy: Strategy, endpoint: Endpoint) -> http.Response:
    """Follows a redirect that was not expected, as long as it stays on the same server."""
    method, url = endpoint.method.upper(), urljoin(strategy.options.base_url, endpoint.path)
    body = None if endpoint.body is None else json.dumps(endpoint.body).encode()
    headers = {"content-type": "application/json"}
    headers |= {name.lower(): value for name, value in endpoint.headers.items()}
    for _ in range(_MAX_REDIRECTS + 1):
        answer = http.request(
            method, url, headers=headers, body=body, timeout_seconds=strategy.timeout_seconds
        )
        moved = answer.status in (301, 302, 303, 307, 308) and "location" in answer.headers
        if not moved or answer.status == endpoint.expected_status:
            break
        target = urljoin(url, answer.headers["location"])
        if urlsplit(target)[:2] != urlsplit(url)[:2]:
            break
        url = target
        if answer.status == 303 or (answer.status < 303 and method == "POST"):
            method, body = "GET", None
    return answer
