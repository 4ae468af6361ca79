"""JSON as people, models and Windows save it. Nothing is ever repaired."""

import json
import re
from pathlib import Path
from typing import Any

from loopjudge.errors import InputError, MalformedError
from loopjudge.system import files, splice
from loopjudge.text import one_line

MAX_DEPTH = 100

_FENCE_OPENS = re.compile(r"\s*(`{3,}|~{3,})[ \t]*\w*[ \t]*")
# Decoding shows an invalid byte as `\xe9`, and in JSON that backslash must be doubled.
# The first alternative passes over those that already are.
_BACKSLASH_OF_A_BYTE = re.compile(r"\\\\|\\(?=x[89a-f][0-9a-f])")


def parse_json(text: str, source: str) -> Any:
    """The value in `text`, which may be inside a Markdown fence. Errors name `source`."""
    text = _BACKSLASH_OF_A_BYTE.sub(r"\\\\", _unfenced(text))
    if not text.strip():
        raise MalformedError(f"{source}: is empty")
    too_deep = InputError(f"{source}: is nested deeper than the limit of {MAX_DEPTH} levels")
    try:
        value = json.loads(text, object_pairs_hook=lambda pairs: _object(pairs, source))
    except json.JSONDecodeError as error:
        cut = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
        cause = "is cut off" if cut else f"is not valid JSON ({error.msg})"
        place = f"line {error.lineno}, column {error.colno}"
        raise MalformedError(f"{source}: {cause} at {place}") from None
    except RecursionError:
        raise too_deep from None
    except ValueError:
        raise InputError(f"{source}: holds a number with too many digits") from None
    if text.count("[") + text.count("{") > MAX_DEPTH and _is_too_deep(value):
        raise too_deep
    return value


def _unfenced(text: str) -> str:
    """Blank out the fence, so that positions in errors still match the file."""
    opening = _FENCE_OPENS.match(text)
    if opening is None or not text.rstrip()[opening.end() :].endswith(opening[1]):
        return text
    return re.sub(r"\S", " ", opening[0]) + text.rstrip()[opening.end() : -len(opening[1])]


def _object(pairs: list[tuple[str, Any]], source: str) -> dict[str, Any]:
    value = dict(pairs)
    if len(value) < len(pairs):
        for key, item in pairs:
            if not same_value(value[key], item):
                raise InputError(
                    f"{source}: gives `{one_line(key, 60)}` twice, with different values"
                )
    return value


def same_value(one: object, other: object) -> bool:
    """JSON equality, where `false` is not `0`."""
    return one is other or (one == other and isinstance(one, bool) == isinstance(other, bool))


def _is_too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_DEPTH):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
    return bool(level)


def read_json(path: Path) -> Any:
    """The file's value, or None if the file is absent. A file that holds `null` is refused."""
    text = files.read_text(path)
    if text is None:
        return None
    value = parse_json(text, str(path))
    if value is None:
        raise InputError(f"{path}: holds only null")
    return value


def read_object(path: Path) -> dict[str, Any] | None:
    """The file's JSON object, or None if the file is absent."""
    value = read_json(path)
    if value is None or isinstance(value, dict):
        return value
    raise InputError(f"{path}: must hold a JSON object")


def write_json(path: Path, value: object) -> None:
    """Save a file that is wholly ours, whatever was there."""
    text = json.dumps(value, indent=2, ensure_ascii=False) + "\n"
    files.write_atomic(path, text.encode(errors="backslashreplace"))


def edit_json(path: Path, value: object) -> None:
    """Make somebody else's file hold `value`. What stays the same keeps its bytes."""
    file = files.read_editable(path)
    if not file.text.strip():
        return write_json(path, value)
    has_only_comments = not splice.without_comments(file.text).strip()
    text = file.text + "\n{}\n" if has_only_comments else file.text
    return files.write_atomic(path, file.encode(splice.with_value(text, value, str(path))))
