"""The API checks: each request is sent once, in order, and its answer compared with the check."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import urlencode

from loopjudge.errors import InputError
from loopjudge.evaluators.app.layers import server_log
from loopjudge.evaluators.app.outcome import CheckOutcome, Status
from loopjudge.evaluators.app.read import placeholders
from loopjudge.evaluators.app.read.contract import ApiCheck, Request, claims_among
from loopjudge.evaluators.app.read.placeholders import Values, as_text
from loopjudge.evaluators.app.read.project import SCHEMAS, Project
from loopjudge.lenient.values import as_list
from loopjudge.system import documents, http
from loopjudge.text import listed, one_line

NOT_JSON = object()
_STATED_STATUS = re.compile(
    r"(?:\b(?:expects?|returns?)|->|→) *(?:HTTP )?"
    r"(20[0-6]|30[1-8]|4[0-2]\d|50[0-4])\b(?![.,]\d| ?ms)",
    re.IGNORECASE,
)


class Exchange(NamedTuple):
    check: ApiCheck
    outcome: CheckOutcome
    response: http.Response | None = None


def run_api_checks(project: Project) -> tuple[list[Exchange], Values]:
    """Also returns the values that the answers give to later placeholders."""
    values, exchanges = project.values, []
    quoted: list[str] = []
    for check in project.contract.api_checks:
        if refusal := unusable(check) or unfilled(check, values):
            exchanges.append(Exchange(check, api_outcome(check, "FAIL", f"not sent: {refusal}")))
            continue
        exchange = _run(project, check, values)
        if exchange.response is not None:
            values = values.with_answer(check.id, parse_body(exchange.response.text))
        if exchange.outcome.status == "FAIL" and (log := server_log.tail(project)) != quoted:
            quoted, evidence = log, [*exchange.outcome.evidence, *log]
            exchange = exchange._replace(outcome=exchange.outcome._replace(evidence=evidence))
        exchanges.append(exchange)
    return exchanges, values


def unfilled(request: Request, values: Values) -> str | None:
    """What to do about the request's placeholders, if it has any without a value."""
    names = values.unfilled_in_path(request.path) + values.unfilled_in_data(request.body)
    names += [name for text in request.headers.values() for name in values.unfilled_in_text(text)]
    return placeholders.advice(names) if names else None


def send(project: Project, request: Request, values: Values) -> http.Response:
    headers = {name: values.fill_text(value) for name, value in request.headers.items()}
    body = None
    if request.body is not None:
        key = next((name for name in headers if name.lower() == "content-type"), "Content-Type")
        body, headers[key] = _encoded(
            values.fill(request.body), headers.get(key, "application/json")
        )
    return http.request(
        request.method,
        project.manifest.api_url(values.fill_path(request.path)),
        headers=headers,
        body=body,
        timeout_seconds=project.settings.timeout_seconds,
    )


def _encoded(body: Any, content_type: str) -> tuple[bytes, str]:
    """The body in the form that its content type names, and that type in full."""
    kind = content_type.partition(";")[0].strip().lower()
    if isinstance(body, dict) and kind == "application/x-www-form-urlencoded":
        body = urlencode({name: as_text(value) for name, value in body.items()}, errors="replace")
    elif isinstance(body, dict) and kind == "multipart/form-data":
        boundary = os.urandom(16).hex()
        head = f"--{boundary}\r\nContent-Disposition: form-data; name="
        parts = [f'{head}"{name}"\r\n\r\n{as_text(value)}\r\n' for name, value in body.items()]
        body, content_type = "".join(parts) + f"--{boundary}--\r\n", f"{kind}; boundary={boundary}"
    return as_text(body).encode(errors="replace"), content_type


def _run(project: Project, check: ApiCheck, values: Values) -> Exchange:
    try:
        response = send(project, check, values)
    except http.HttpError as error:
        return Exchange(check, api_outcome(check, "FAIL", f"no answer from {error}"))
    if faults := _faults(project, check, values, response):
        body = f"The body was: {one_line(values.masked(response.text), 500) or '(empty)'}"
        outcome = api_outcome(check, "FAIL", listed(faults, 5))._replace(evidence=[body])
        return Exchange(check, outcome, response)
    description = as_text(check.description)
    if (stated := _STATED_STATUS.search(description)) and str(response.status) not in description:
        doubt = f"{response.status} as expected_status says, but its description says {stated[1]}"
        return Exchange(
            check, api_outcome(check, "WARN", doubt)._replace(is_judged=False), response
        )
    return Exchange(check, api_outcome(check, "PASS", str(response.status)), response)


def _faults(
    project: Project, check: ApiCheck, values: Values, response: http.Response
) -> list[str]:
    if response.status != check.expected_status:
        return [f"expected {check.expected_status}, got {response.status}"]
    filled = {
        "expected_body": values.fill(check.expected_body),
        "expected_body_contains": [
            values.fill_text(part) if isinstance(part, str) else values.fill(part)
            for part in check.expected_body_contains
        ],
    }
    faults = [*_content_faults(check.model_copy(update=filled), response)]
    if check.schema_ref and (fault := _schema_fault(project, check.schema_ref, response.text)):
        faults.append(fault)
    return list(dict.fromkeys(faults))


def _schema_fault(project: Project, name: str, text: str) -> str | None:
    from loopjudge.evaluators.app.layers.schemas import schema_fault

    try:
        document = documents.read_object(project.root / SCHEMAS)
    except InputError as error:
        return str(error)
    if document is None:
        return f"the schema `{name}` cannot be checked: {SCHEMAS} is missing"
    body = parse_body(text)
    if body is NOT_JSON:
        return "the body is not JSON"
    return schema_fault(document, name, body)


def api_outcome(check: ApiCheck, status: Status, result: str) -> CheckOutcome:
    detail = f"{check.title} → {result}"
    detail = f"{check.id}: {detail}" if check.id else detail
    return CheckOutcome("api", "api", check.id or check.title, status, detail, check.matrix_ids)


def parse_body(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return NOT_JSON


def unusable(check: ApiCheck) -> str | None:
    """Why the check could never pass, whatever the answer."""
    if check.expected_status is None:
        return "it gives no status. Rewrite it with expected_status"
    if unknown := claims_among(check.model_extra):
        known = claims_among(ApiCheck.model_fields)
        return (
            f"{listed(unknown)} cannot be checked. Rewrite it as {', '.join(known)} or schema_ref"
        )
    return None


def _content_faults(check: ApiCheck, response: http.Response) -> Iterator[str]:
    """Everything that is wrong with an answer, apart from its status and its schema."""
    for name, value in check.expected_headers.items():
        found, repeats = response.headers.get(name), response.headers.get_list(name)
        if found is None:
            yield f"the header {name} is missing"
        elif not any(value in (one, one.partition(";")[0]) for one in (found, *repeats)):
            yield f"the header {name} is {_shown(found)}, expected {_shown(value)}"
    text = response.text
    body = parse_body(text)
    # A server may write `é` as `\u00e9`, and `/` as `\/`.
    unescaped = text if body is NOT_JSON else json.dumps(body, ensure_ascii=False)
    for part in check.expected_body_contains:
        if isinstance(part, str):
            is_there = part in text or part in unescaped
        else:
            is_there = any(not any(differences(part, item, "body")) for item in as_list(body))
        if not is_there:
            yield f"the body lacks {_shown(part)}"
    yield from _body_faults(check, body, text)


def _body_faults(check: ApiCheck, body: Any, text: str) -> Iterator[str]:
    expected = {} if check.expected_body is None else check.expected_body
    if isinstance(expected, str) and (body is NOT_JSON or text.strip() == expected):
        body = text.strip()
    if body is NOT_JSON and (expected != {} or check.expected_body_keys):
        yield "the body is not JSON"
        return
    yield from differences(expected, body, "body")
    holders = body if isinstance(body, list) and body else [body]
    for key in check.expected_body_keys:
        if not all(isinstance(holder, dict) and key in holder for holder in holders):
            yield f"body.{key} is missing"


def differences(expected: Any, actual: Any, place: str) -> Iterator[str]:
    """Where `expected` is not a subset of `actual`. Arrays match by index, `{}` matches all."""
    if expected == {}:
        return
    if isinstance(expected, dict) and isinstance(actual, dict):
        for key, value in expected.items():
            if key in actual:
                yield from differences(value, actual[key], f"{place}.{key}")
            else:
                yield f"{place}.{key} is missing"
    elif isinstance(expected, list) and isinstance(actual, list):
        for index, (value, item) in enumerate(zip(expected, actual, strict=False)):
            yield from differences(value, item, f"{place}[{index}]")
        if len(actual) < len(expected):
            yield f"{place}[{len(actual)}] is missing"
    elif not documents.same_value(expected, actual):
        yield f"{place} is {_shown(actual)}, expected {_shown(expected)}"


def _shown(value: Any) -> str:
    return one_line(json.dumps(value, ensure_ascii=False), 80)
