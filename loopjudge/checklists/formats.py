"""Choosing the reader for a plan. Each is imported only when a file needs it."""

from loopjudge.checklists.entry import Entry


def is_json(name: str) -> bool:
    return name.lower().endswith((".json", ".jsonl", ".ndjson"))


def parse_checklist(
    text: str, source: str, jq_filter: str | None = None, tag: str | None = None
) -> list[Entry]:
    """`source` names the file in errors, and its ending tells the format."""
    if is_json(source):
        from loopjudge.checklists.json_lists import parse_list

        return parse_list(text, source, jq_filter, tag)
    from loopjudge.checklists.markdown import parse_markdown

    return parse_markdown(text)
