"""Reading bober's files, most of which a model wrote."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, BeforeValidator, ConfigDict, model_validator
from pydantic.alias_generators import to_camel

from loopjudge.frozen import Frozen
from loopjudge.system.documents import same_value
from loopjudge.text import one_line


def folded(key: str) -> str:
    """One spelling for `contractId`, `ContractID` and `contract_id`."""
    return re.sub(r"[\s_-]", "", key).lower()


def word(text: str) -> str:
    """One spelling for `in-progress`, `In Progress` and `IN_PROGRESS`."""
    return re.sub(r"[\s_]+", "-", text.strip().lower())


def _time(value: object) -> datetime | None:
    try:
        time = datetime.fromisoformat(str(value).strip().upper())
    except ValueError:
        return None
    return time if time.tzinfo else time.replace(tzinfo=UTC)


Word = Annotated[str, AfterValidator(word)]
Time = Annotated[datetime | None, BeforeValidator(_time)]


class Lenient(Frozen):
    """Keys may come in any case, a null or blank value is an absent one, and others are ignored."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        populate_by_name=True,
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
    )
    older_names: ClassVar[Mapping[str, str]] = {}
    """For a field, the key that older files have in its place."""
    bare_field: ClassVar[str | None] = None
    """The field that a bare string stands for."""

    @model_validator(mode="before")
    @classmethod
    def _normalise(cls, data: Any) -> Any:
        if isinstance(data, str) and cls.bare_field:
            data = {cls.bare_field: data}
        if not isinstance(data, dict):
            return data
        given = _by_folded_key(data)
        found = {
            to_camel(name): given.get(folded(name), given.get(cls.older_names.get(name, name)))
            for name in cls.model_fields
        }
        return {key: value for key, value in found.items() if value is not None}


def _by_folded_key(data: dict[str, Any]) -> dict[str, Any]:
    given: dict[str, Any] = {}
    for key, value in data.items():
        if value is None or (isinstance(value, str) and not value.strip()):
            continue
        if not same_value(given.setdefault(folded(key), value), value):
            raise ValueError(f"gives `{one_line(key, 60)}` twice, with different values")
    return given
