"""Reading objects that agents wrote by hand: generously, but without a guess."""

import math
import re
from dataclasses import dataclass
from typing import Any

from loopjudge.errors import InputError
from loopjudge.text import one_line

_NOTHING = ("", "n/a", "na", "none", "null", "skip", "skipped", "unscored")
_FLAGS = {
    **dict.fromkeys(["true", "yes", "pass", "passed", "1"], True),
    **dict.fromkeys(["false", "no", "fail", "failed", "partial", "0"], False),
}
_NUMBER = re.compile(r"(\d+(?:\.\d+)?(?:e[+-]?\d+)?)\s*(%|/\s*[1-9]\d{0,8})?")


@dataclass(frozen=True)
class Fields:
    """A JSON object and where it stands. Each method takes the names that a field goes by."""

    data: dict[str, Any]
    source: str

    @classmethod
    def of(cls, value: object, source: str) -> "Fields":
        """Anything but an object has no fields."""
        items = value.items() if isinstance(value, dict) else ()
        return cls({plain_name(key): item for key, item in items}, source)

    def get(self, *names: str) -> Any:
        return self._find(names)[1]

    def _find(self, names: tuple[str, ...]) -> tuple[str, Any]:
        for name in names:
            value = self.data.get(name)
            if value is not None and not (isinstance(value, str) and is_nothing(value)):
                return name, value
        return names[0], None

    def child(self, *names: str) -> "Fields":
        name, value = self._find(names)
        return Fields.of(value, f"{self.source}: {name}")

    def children(self, *names: str) -> list["Fields"]:
        """The items of a list. A bare string stands for `{"text": ...}`."""
        name, value = self._find(names)
        items = value if isinstance(value, list) else [] if value is None else [value]
        objects = ({"text": item} if isinstance(item, str) else item for item in items)
        return [Fields.of(item, f"{self.source}: {name}[{n}]") for n, item in enumerate(objects)]

    def text(self, *names: str) -> str:
        value = self.get(*names)
        value = int(value) if isinstance(value, float) and value.is_integer() else value
        return str(value).strip() if isinstance(value, str | int | float) else ""

    def flag(self, *names: str) -> bool | None:
        name, value = self._find(names)
        flag = _FLAGS.get(str(value).strip().lower())
        if flag is None and value is not None:
            raise self._refusal(name, "true or false")
        return flag

    def amount(self, *names: str) -> float | None:
        """A number that is 0 or more, or the `mean` of several. None for anything else."""
        value = self.get(*names)
        value = self.child(*names).get("mean") if isinstance(value, dict) else value
        found = _NUMBER.fullmatch(str(value).strip())
        if found is None or not math.isfinite(number := float(found[1])):
            return None
        return number / (100 if found[2] == "%" else int(found[2][1:]) if found[2] else 1)

    def rate(self, *names: str) -> float | None:
        """From 0 to 1, given as `0.85`, `85`, `"85%"` or `"17/20"`."""
        name, value = self._find(names)
        if isinstance(value, dict):
            return self.child(name).rate("mean")
        if value is None:
            return None
        number = self.amount(name)
        is_bare = not re.search("[%/]", str(value))
        if number is not None and 2 <= number <= 100 and is_bare:
            return number / 100
        if number is None or number > 1:
            raise self._refusal(name, "a rate from 0 to 1")
        return number

    def _refusal(self, name: str, wanted: str) -> InputError:
        found = one_line(repr(self.data[name]), 60)
        return InputError(f"{self.source}: `{name}` must be {wanted}, not {found}")


def plain_name(name: str) -> str:
    """`with-skill`, `With Skill` and `withSkill` are all `with_skill`."""
    return re.sub(r"[\s-]+|(?<=[a-z])(?=[A-Z])", "_", name.strip()).lower()


def is_nothing(text: str) -> bool:
    return text.strip().lower() in _NOTHING
