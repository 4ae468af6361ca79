"""The base of every table in config.toml."""

import difflib
from typing import Any

from pydantic import ConfigDict, model_validator

from loopjudge.frozen import Frozen


class Section(Frozen):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        for key in data if isinstance(data, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key `{key}`; {cls._advice(key)}")
        return data

    @classmethod
    def _advice(cls, key: str) -> str:
        known = list(cls.model_fields)
        for table, field in cls.model_fields.items():
            known += [f"{table}.{name}" for name in getattr(field.annotation, "model_fields", ())]
        by_last_part = {name.rpartition(".")[2]: name for name in reversed(known)}
        if nearest := difflib.get_close_matches(key.lower(), by_last_part, n=1):
            return f"did you mean `{by_last_part[nearest[0]]}`?"
        return f"the keys here are {', '.join(cls.model_fields)}"
