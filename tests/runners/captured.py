"""The captured logs, with what must be read from each."""

import json
from pathlib import Path

import pytest

from loopjudge.system.files import decode

FIXTURES = Path(__file__).parent / "fixtures"
EXPECTED = {
    f"{path.parent.name}/{name}": entry["read"]
    for path in sorted(FIXTURES.glob("*/expected.json"))
    for name, entry in json.loads(path.read_text(encoding="utf-8")).items()
}
FOLDERS = sorted({name.partition("/")[0] for name in EXPECTED})
each_folder = pytest.mark.parametrize("folder", FOLDERS)


def text_of(name):
    return decode((FIXTURES / name).read_bytes())


def logs_in(folder):
    return {name: text_of(name) for name in EXPECTED if name.startswith(f"{folder}/")}
