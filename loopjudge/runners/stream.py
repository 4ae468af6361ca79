"""A log's bytes as plain text, piece by piece, however it was encoded and coloured."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from loopjudge.system.files import SHOW_BYTES

CHUNK_BYTES = 256 * 1024
MAX_LINE_CHARS = 4096
_OVERLAP_CHARS = 64
_SAMPLE_BYTES = 4096

# A move to the start of the line, by which progress is redrawn, is read as a line end.
_REDRAW = rb"\x1b\[[01]?G"
_ESCAPE = (
    rb"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b\n]{0,2000}+(?:\x07|\x1b\\)|[()][0-B]|[@-_=>78])?"
)
_FREQUENT_ESCAPES = 24
# A log that is emptied while its writer has it open starts with zero bytes.
_HOLE = rb"\A\0++(?=[^\0]{2}|\Z)"


def plain_text(chunks: Iterable[bytes]) -> Iterator[str]:
    """Pieces that end with a line, unless the line is longer than a chunk."""
    rest = b""
    for chunk in _as_utf8(iter(chunks)):
        data = rest + chunk
        end = data.rfind(b"\n") + 1
        if not end and len(data) >= CHUNK_BYTES:
            end = _end_of_character(data)
        rest = data[end:]
        if end:
            yield _decode(_unpadded(_clean(data[:end])))
    if rest:
        yield _decode(_unpadded(_clean(rest)))


def folded(text: str) -> str:
    """Whole lines, none of them long. A continuation starts with `…`, so no rule matches it."""
    if not text.endswith("\n"):
        text += "\n"
    parts, kept, start = [], 0, 0
    while len(text) - start > MAX_LINE_CHARS:
        end = text.rfind("\n", start, start + MAX_LINE_CHARS) + 1
        if not end:
            parts.append(text[kept : start + MAX_LINE_CHARS])
            kept = end = start + MAX_LINE_CHARS - _OVERLAP_CHARS
        start = end
    return "\n…".join([*parts, text[kept:]])


def _as_utf8(chunks: Iterator[bytes]) -> Iterator[bytes]:
    head = re.sub(_HOLE, b"", next(chunks, b""))
    encoding = json.detect_encoding(head)
    if encoding.startswith("utf-8"):
        yield from chain([head], chunks)
        return
    for text in codecs.iterdecode(chain([head], chunks), encoding, SHOW_BYTES):
        yield text.encode()


def _end_of_character(data: bytes) -> int:
    """A character boundary near the end."""
    end = len(data) - 1
    while end > len(data) - 4 and data[end] & 0xC0 == 0x80:
        end -= 1
    return end


def _clean(data: bytes) -> bytes:
    if b"\0" in data:
        # PowerShell's >> appends UTF-16 to a file of any encoding.
        data = data.replace(b"\0", b"").replace(codecs.BOM_UTF16_LE, b"")
    if b"\x1b" in data:
        data = _without_escapes(data)
    if b"\r" in data:
        if data.count(b"\r\n") == data.count(b"\r"):
            return data.replace(b"\r", b"")
        data = re.sub(rb"\r++\n?", b"\n", data)
    return data


def _unpadded(data: bytes) -> bytes:
    """Text that is copied from a terminal has spaces after most of its lines."""
    sample = data[:_SAMPLE_BYTES]
    if 3 * sample.count(b" \n") <= sample.count(b"\n"):
        return data
    if b"  \n" not in sample:  # One space, as pytest-xdist leaves.
        return data.replace(b" \n", b"\n")
    return b"\n".join(map(bytes.rstrip, data.split(b"\n")))


def _without_escapes(data: bytes) -> bytes:
    # A log uses few colours many times, and replacing a literal is far quicker than a pattern.
    escapes = re.compile(_ESCAPE)
    for _ in range(_FREQUENT_ESCAPES):
        start = data.find(b"\x1b")
        if start < 0:
            return data
        match = escapes.match(data, start)
        if not match or not match[0].endswith(b"m"):
            break
        data = data.replace(match[0], b"")
    return escapes.sub(b"", re.sub(_REDRAW, b"\r", data))


def _decode(data: bytes) -> str:
    """An invalid byte becomes `\\xe9`, so a format's pattern for a name allows a backslash."""
    return data.decode(errors=SHOW_BYTES).replace("\ufeff", "")
