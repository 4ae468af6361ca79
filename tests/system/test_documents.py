import json
import os

import pytest

from loopjudge.errors import InputError, MalformedError
from loopjudge.system.documents import edit_json, parse_json, read_json

VALUE = {"name": "café", "score": 85}
TEXT = json.dumps(VALUE, indent=4, ensure_ascii=False) + "\n"
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_file_is_read_and_rewritten_as_it_was_saved(tmp_path, encoding):
    path = tmp_path / "a.json"
    saved = TEXT.replace("\n", "\r\n").encode(encoding)
    path.write_bytes(saved)
    assert read_json(path) == VALUE
    edit_json(path, VALUE | {"score": 90})
    assert path.read_bytes() == TEXT.replace("\n", "\r\n").replace("85", "90").encode(encoding)


@pytest.mark.parametrize("fence", ["```json\n{}```\n", "\n```\n{}```", "~~~JSON\n{}~~~"])
def test_a_fence_is_taken_off(fence):
    assert parse_json(fence.format(TEXT), "a.json") == VALUE


def test_no_prefix_of_a_document_is_read():
    text = f"```json\n{TEXT}```"
    for end in range(len(text)):
        with pytest.raises(MalformedError, match=r"a\.json"):
            parse_json(text[:end], "a.json")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"a": 1, "a": 2}', "`a` twice"),
        ('{"a": 0, "a": false}', "`a` twice"),
        ("[" * 101 + "]" * 101, "100 levels"),
        ("[" * 100_000, "100 levels"),
        ("1" * 5000, "too many digits"),
        ('{"a": 1,\n "b" 2}', "line 2, column 6"),
    ],
    ids=range(6),
)
def test_bad_json_names_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_json(text, "a.json")


def test_what_is_within_the_limits_is_read():
    assert parse_json('{"a": 1, "a": 1}', "a.json") == {"a": 1}
    assert len(parse_json("[" * 100 + "]" * 99 + ",[]]", "a.json")) == 2


def test_a_large_file_a_folder_and_a_fifo_are_refused(tmp_path):
    (tmp_path / "large").write_bytes(b" " * (8 * 1024 * 1024 + 1))
    with pytest.raises(InputError, match="8 MiB"):
        read_json(tmp_path / "large")
    with pytest.raises(InputError, match=r"folder|cannot be read"):
        read_json(tmp_path)
    if hasattr(os, "mkfifo"):
        os.mkfifo(tmp_path / "fifo")
        with pytest.raises(InputError, match="FIFO"):
            read_json(tmp_path / "fifo")


def test_an_invalid_byte_is_shown_and_a_backslash_beside_it_stays(tmp_path):
    (tmp_path / "a.json").write_bytes(b'["caf\xe9", "C:\\\\\xe9", "C:\\\\xe9"]')
    assert read_json(tmp_path / "a.json") == [r"caf\xe9", r"C:\\xe9", r"C:\xe9"]


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (TEXT.encode("cp1252"), "line 2: .* not valid UTF-8"),
        (TEXT.encode("utf-16") + b"x", "line 5: .* not valid UTF-16"),
    ],
    ids=["cp1252", "cut utf-16"],
)
def test_a_file_whose_bytes_cannot_be_kept_is_refused_by_name(tmp_path, saved, cause):
    path = tmp_path / "a.json"
    path.write_bytes(saved)
    with pytest.raises(InputError, match=rf"a\.json: {cause}"):
        edit_json(path, VALUE)
    assert path.read_bytes() == saved
