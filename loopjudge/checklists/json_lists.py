"""Lists in JSON. A jq filter finds the items, and their fields are read here in any spelling."""

import json
import re
import unicodedata
from pathlib import Path
from typing import Any

from loopjudge.checklists.entry import Entry, key_of
from loopjudge.errors import InputError
from loopjudge.lenient import values
from loopjudge.lenient.fields import Fields, folded
from loopjudge.system.documents import parse_json
from loopjudge.system.jq import run_filter
from loopjudge.text import one_line

# Any other status is open, so a word that we do not know cannot let work through.
_DONE = ("done", "completed", "complete", "closed", "passing", "passed", "pass", "verified")
_SET_ASIDE = ("cancelled", "canceled", "deferred", "skipped", "wontfix", "pinned")


def parse_list(text: str, source: str, jq_filter: str | None, tag: str | None) -> list[Entry]:
    """`jq_filter` replaces the built-in one. `tag` chooses one of Taskmaster's lists."""
    document = _parse_document(text, source)
    if jq_filter:
        outputs = run_filter(jq_filter, document, f"{source}: [task] items")
        items = [item for output in outputs for item in values.as_list(output)]
    else:
        built_in = Path(__file__).with_name("built_in.jq").read_text(encoding="utf-8")
        items = run_filter(
            f"{json.dumps(tag)} as $tag | {built_in}", _with_folded_keys(document), source
        )
    return [
        _entry(Fields(item), f"{source}: item {number}", is_built_in=not jq_filter)
        for number, item in enumerate(items, 1)
    ]


def _parse_document(text: str, source: str) -> Any:
    if source.lower().endswith(".json"):
        return parse_json(text, source)
    lines = enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1)
    return [_parse_line(line, f"{source}: line {number}") for number, line in lines if line.strip()]


def _parse_line(line: str, place: str) -> Any:
    try:
        return parse_json(line, place)
    except InputError as error:
        raise InputError(f"{error}".replace(" at line 1, column", " at column")) from None


def _with_folded_keys(value: Any) -> Any:
    """Models also write `user_stories` and `Passes`. In jq, this is far slower."""
    if isinstance(value, list):
        return list(map(_with_folded_keys, value))
    if not isinstance(value, dict):
        return value
    # The key of an object may be a tag's name.
    return {
        key if isinstance(child, dict) else folded(key): _with_folded_keys(child)
        for key, child in value.items()
    }


def _entry(item: Fields, place: str, *, is_built_in: bool) -> Entry:
    name, title = item.scalar("id"), item.scalar("title", "name", "text", "description")
    if not (name or title):
        raise InputError(f"{place} has neither an `id` nor a `title`")
    said = one_line(": ".join(filter(None, (name, title))))

    status = re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", item.scalar("status")).lower())
    flag, _ = item.first("passes", "done", "complete", "completed")
    is_done = item.boolean(flag) if _has_flag(item, flag) else status in _DONE
    is_left_over = item.get("parent_is_closed") is True and not is_done
    is_optional = item.boolean("optional") or status in _SET_ASIDE or is_left_over
    item.raise_faults(place)

    # Our own filter passes the file's fields on, so we know what the agent must set.
    uses_flag = is_built_in and (_has_flag(item, flag) or not status)
    return Entry(
        id=one_line(name or title),
        text=said,
        keys=[key_of(said)],
        is_ticked=bool(is_done),
        is_optional=is_optional,
        how_to_tick=f"set `{flag}` to true" if uses_flag else "mark it as done",
    )


def _has_flag(item: Fields, flag: str) -> bool:
    """Beside a status, `completed` may hold a date."""
    value = item.get(flag)
    if flag != "passes" and item.scalar("status"):
        return isinstance(value, bool)
    return value is not None
