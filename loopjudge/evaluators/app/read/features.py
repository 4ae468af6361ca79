"""features.json: an array of features, bare or under the key `features`."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from loopjudge.errors import InputError
from loopjudge.system import splice
from loopjudge.system.documents import parse_json


def parse_ids(text: str, source: str) -> list[str]:
    return [name for name, _ in _features(parse_json(text, source), source)]


def merged(text: str, source: str, ids: Collection[str], fields: Mapping[str, object]) -> str:
    """The text with `fields` set in the features that have these ids."""
    document = parse_json(text, source)
    for name, feature in _features(document, source):
        if name in ids:
            feature.update(fields)
    return splice.with_value(text, document, source)


def _features(document: object, source: str) -> Iterator[tuple[str, dict[str, Any]]]:
    listing = document.get("features") if isinstance(document, dict) else document
    if not isinstance(listing, list):
        raise InputError(f"{source}: must hold a JSON array of features")
    for feature in listing:
        if isinstance(feature, dict) and "id" in feature:
            yield str(feature["id"]).strip(), feature
