"""sprint-contracts/{group}.json, in the documented shape and in those that real projects use."""

from collections.abc import Callable, Iterable
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, AliasChoices, BeforeValidator, Field, ValidationError
from pydantic.json_schema import SkipJsonSchema

from loopjudge.evaluators.app.read.required_files import (
    is_only_files,
    is_optional,
    required_files,
    subject_file,
)
from loopjudge.frozen import describe
from loopjudge.lenient.fields import Fields
from loopjudge.lenient.model import Lenient, Name, Names, Number, Words, normalised
from loopjudge.lenient.values import as_list
from loopjudge.text import numbered

SEVERITIES = ("critical", "high", "medium", "low", "info")
_IMPACTS = ("minor", "moderate", "serious", "critical")
_EXPECTATIONS = {
    "status_code": "status",
    "json": "body",
    "body_fields": "body",
    "contains": "body_contains",
    "keys": "body_keys",
    "header": "headers",
    "response_header": "headers",
    "response_headers": "headers",
}


def _method(name: str) -> str:
    if not (name.isascii() and name.isalpha()):
        raise ValueError(f"`{name}` is not an HTTP method")
    return name.upper()


Method = Annotated[Name, AfterValidator(_method)]
Status = Annotated[int, Field(ge=100, le=599)]


def _among(known: tuple[str, ...]) -> AfterValidator:
    """A mistyped level would block nothing."""

    def check(words: list[str]) -> list[str]:
        if unknown := [word for word in words if word not in known]:
            raise ValueError(f"`{unknown[0]}` is not one of {', '.join(known)}")
        return words

    return AfterValidator(check)


def claims_among(keys: Iterable[str] | None) -> list[str]:
    """The keys that state an expectation. Ignoring one would pass something unchecked."""
    return [key for key in keys or () if key.startswith(("expect", "assert"))]


class Traced(Lenient):
    id: Name = ""
    matrix_ids: Names = []


class Request(Traced):
    method: Method = "GET"
    path: Name = Field(validation_alias=AliasChoices("path", "endpoint", "url"))
    headers: dict[str, str] = {}
    body: Any = None
    max_response_time_ms: Number | None = None

    @classmethod
    def reshape(cls, data: dict[str, Any]) -> dict[str, Any]:
        """`"endpoint": "POST /items"` names its method."""
        if isinstance(endpoint := data.get("endpoint"), str):
            method, _, path = endpoint.strip().partition(" ")
            if method.isalpha() and path:
                return {"method": method, **data, "endpoint": path}
        return data

    @property
    def title(self) -> str:
        return f"{self.method} {self.path}"


class ApiCheck(Request):
    expected_status: Status | None = None
    expected_body: Any = None
    expected_body_contains: Annotated[list[str | dict[str, Any]], BeforeValidator(as_list)] = []
    expected_body_keys: Names = []
    expected_headers: dict[str, str] = {}
    schema_ref: Name = ""
    description: Any = ""

    @classmethod
    def reshape(cls, data: dict[str, Any]) -> dict[str, Any]:
        """`expect.status`, `expected.status` and `expect_status` are all `expected_status`."""
        data = super().reshape(data)
        stated = [(key, key, data.pop(key)) for key in ["body_contains"] if key in data]
        for key in list(data):
            verb, _, subject = key.partition("_")
            if verb in ("expect", "expected") and subject:
                stated.append((key, subject, data.pop(key)))
            elif verb in ("expect", "expected") and isinstance(data[key], dict):
                inner = normalised(data.pop(key))
                stated += [(f"{key}.{name}", name, value) for name, value in inner.items()]
        for written, subject, value in stated:
            if subject == "body_fields" and isinstance(value, list):
                subject = "keys"
            subject = _EXPECTATIONS.get(subject, subject)
            name = subject if subject == "schema_ref" else f"expected_{subject}"
            if data.setdefault(name, value) != value:
                raise ValueError(f"`{written}` contradicts another spelling of `{name}`")
        return data


class PerformanceCheck(Request):
    regression_threshold_pct: Number | None = None


class Step(Lenient):
    other_names = {"url": "value"}
    bare_field = "action"

    action: str = ""
    selector: Name = ""
    value: str | None = None
    assertion: Name = ""


class BrowserCheck(Traced):
    bare_field = "description"

    description: Name = ""
    url: Name = ""
    steps: Annotated[list[Step], BeforeValidator(as_list)] = []

    @classmethod
    def reshape(cls, data: dict[str, Any]) -> dict[str, Any]:
        """Assertions that are listed beside the steps run after them."""
        closing = [
            _closing_step(key, claim)
            for key in claims_among(data)
            for claim in as_list(data.pop(key))
        ]
        return {**data, "steps": as_list(data.get("steps", [])) + closing}


def _closing_step(key: str, claim: Any) -> Any:
    """A key such as `expected_url` is a part of its claim."""
    if "_" in key:
        claim = f"{key}: {claim}"
    return claim if isinstance(claim, dict) else {"action": "assert", "assertion": claim}


class AccessibilityCheck(Traced):
    required: bool = False
    block_impacts: Annotated[Words, _among(_IMPACTS)] = ["serious", "critical"]
    urls: Names = []


class SecurityCheck(Traced):
    required: bool = True
    block_severities: Annotated[Words, _among(SEVERITIES)] = ["critical", "high"]


class DesignCheck(Traced):
    bare_field = "name"

    name: Name = Field(default="", validation_alias=AliasChoices("name", "criterion", "id"))
    required: bool = True
    min_score: Number | None = None


class Architecture(Traced):
    files_must_exist: Names = []


def _unwrapped(value: Any) -> Any:
    """`{"items": [...], "note": "..."}` is its list."""
    _, items = Fields(value).first("items", "checks")
    return items if isinstance(items, list) else value


def _ids(value: Any) -> list[Any]:
    return [Fields(item).scalar("id") or item for item in as_list(value)]


def _checks(value: Any) -> list[Any]:
    return [] if value == {} else as_list(value)


def _criteria(value: Any) -> Any:
    """`{"craft": {...}}` and `{"craft": 7}` as a list. Notes beside the criteria are left out."""
    if not isinstance(value, dict):
        return value
    criteria = []
    for name, rule in normalised(value).items():
        if isinstance(rule, dict):
            criteria.append({**rule, "name": name})
        elif str(rule).replace(".", "", 1).isdecimal():
            criteria.append({"name": name, "min_score": rule})
    return criteria


_KINDS: dict[str, tuple[type[Traced], Callable[[Any], Any]]] = {
    "api_checks": (ApiCheck, _checks),
    "playwright_checks": (BrowserCheck, _checks),
    "accessibility_checks": (AccessibilityCheck, as_list),
    "design_checks": (DesignCheck, _criteria),
    "performance_checks": (PerformanceCheck, _checks),
    "security_checks": (SecurityCheck, _checks),
}


class Malformed(NamedTuple):
    """A check that cannot be read. It fails, and the others still run."""

    key: str
    id: str
    fault: str


class Contract(Lenient):
    other_names = {"features_list": "features", "feature_ids": "features"}

    stories: Annotated[Names, BeforeValidator(_ids)] = []
    features: Annotated[Names, BeforeValidator(_ids)] = []
    api_checks: list[ApiCheck] = []
    playwright_checks: list[BrowserCheck] = []
    accessibility_checks: list[AccessibilityCheck] = []
    design_checks: list[DesignCheck] = []
    performance_checks: list[PerformanceCheck] = []
    security_checks: list[SecurityCheck] = []
    architecture_checks: Architecture = Field(default_factory=Architecture)
    malformed: SkipJsonSchema[list[Malformed]] = []

    @classmethod
    def reshape(cls, data: dict[str, Any]) -> dict[str, Any]:
        """Checks are listed under `contract`, at the top level, or in both places."""
        if "contract" not in data and not any(key.endswith("checks") for key in data):
            raise ValueError("has neither `contract` nor checks such as `api_checks`")
        nested = data.pop("contract", {})
        if not isinstance(nested, dict):
            raise ValueError("`contract` must be an object")
        data = {**_merged(normalised(nested), data), "malformed": []}
        data["architecture_checks"] = _architecture(data)
        for key, (model, as_checks) in _KINDS.items():
            written, data[key] = as_list(as_checks(_unwrapped(data.get(key, [])))), []
            for place, check in enumerate(written, 1):
                try:
                    data[key].append(model.model_validate(check))
                except ValidationError as error:
                    name = Fields(check).scalar("id") or f"{key} {place}"
                    data["malformed"].append(Malformed(key, name, describe(error)))
        return data

    @property
    def unknown_checks(self) -> list[str]:
        """The keys of checks that we cannot run, such as `unit_test_checks`."""
        extra = self.model_extra or {}
        endings = ("check", "checks", "tests", "criteria", "requirements")
        return [key for key in extra if key.endswith(endings) and extra[key]]


def _architecture(data: dict[str, Any]) -> dict[str, Any]:
    """The rules by name, with every file that the contract requires under `files_must_exist`."""
    rules = data.get("architecture_checks", {})
    are_optional = is_optional(rules)
    if isinstance(rules, dict):
        rules = {key: rule for key, rule in normalised(rules).items() if key != "required"}
    else:
        ids = (Fields(rule).scalar("id", "name") for rule in as_list(rules))
        names = numbered(name or f"rule_{place}" for place, name in enumerate(ids, 1))
        rules = dict(zip(names, as_list(rules), strict=True))
    others = {key: value for key, value in data.items() if key not in _KINDS}
    files = list(required_files({**others, "required": True, "architecture_checks": rules}))
    files += filter(None, (subject_file(key, rule) for key, rule in rules.items()))
    unchecked = {key: rule for key, rule in rules.items() if not is_only_files(key, rule)}
    if (unread := unchecked.pop("files_must_exist", None)) and not is_optional(unread):
        data["malformed"].append(Malformed("architecture_checks", "files_must_exist", "no paths"))
    if are_optional:
        unchecked = {key: _optional_by_default(rule) for key, rule in unchecked.items()}
        unchecked |= {"matrix_ids": rules.get("matrix_ids", [])}
    return {**unchecked, "files_must_exist": files}


def _optional_by_default(rule: Any) -> dict[str, Any]:
    return {"required": False, **(rule if isinstance(rule, dict) else {"description": rule})}


def _merged(first: Any, second: Any) -> Any:
    if isinstance(first, dict) and isinstance(second, dict):
        shared = {key: _merged(first[key], second[key]) for key in first.keys() & second.keys()}
        return {**first, **second, **shared}
    if isinstance(first, list) and isinstance(second, list):
        return first + [item for item in second if item not in first]
    return second if first in ([], {}) else first
