"""Field types for files that models and other tools write."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

from loopjudge.frozen import Frozen
from loopjudge.system.documents import same_value

_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|[- ]")


def snake_case(key: str) -> str:
    return _WORD_START.sub("_", key.strip()).lower()


def spelt(data: dict[str, Any]) -> dict[str, Any]:
    """The object with its keys in snake case. `null` means what a missing key does."""
    fields: dict[str, Any] = {}
    for key, value in data.items():
        if value is not None and not same_value(fields.setdefault(snake_case(key), value), value):
            raise ValueError(f"gives `{snake_case(key)}` twice, with different values")
    return fields


class Foreign(Frozen):
    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _read(cls, data: Any) -> Any:
        return cls.reshape(spelt(data) if isinstance(data, dict) else data)

    @classmethod
    def reshape(cls, data: Any) -> Any:
        """Turn the other forms that real files take into the documented one."""
        return data


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _no_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return value


Number = Annotated[float, Field(ge=0), BeforeValidator(_no_boolean)]
Name = Annotated[str, StringConstraints(strip_whitespace=True)]
Word = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True)]
Names = Annotated[list[Name], BeforeValidator(as_list)]
Words = Annotated[list[Word], BeforeValidator(as_list)]
Texts = Annotated[list[str], BeforeValidator(as_list)]
