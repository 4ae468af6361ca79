"""Draw demo.svg from what `loopjudge demo` prints in a terminal. Needs Linux or macOS.

Run it whenever the demo's words change:  python docs/make_picture.py
"""

import os
import pty
import re
import subprocess
import sys
from contextlib import suppress
from html import escape
from pathlib import Path

COLUMNS = 100
COLUMN_PIXELS = 8.4
LINE_PIXELS = 19
MARGIN = 22
TITLE_BAR = 36

PALETTE = {"31": "#ff7b72", "32": "#56d364", "33": "#e3b341", "35": "#d2a8ff", "36": "#56d4dd"}
FONTS = "ui-monospace, SFMono-Regular, Menlo, Consolas, 'DejaVu Sans Mono', monospace"
COLOURED = re.compile(r"\x1b\[1;(\d+)m(.*?)\x1b\[0m")


def read_demo() -> list[str]:
    screen, terminal = pty.openpty()
    env = os.environ | {"COLUMNS": str(COLUMNS), "TERM": "xterm", "NO_COLOR": ""}
    printed = b""
    with subprocess.Popen(
        [sys.executable, "-m", "loopjudge", "demo"], stdout=terminal, env=env
    ) as demo:
        os.close(terminal)
        # Linux ends a terminal's output with an error, macOS with an empty read.
        with suppress(OSError):
            while chunk := os.read(screen, 4096):
                printed += chunk
    if demo.returncode:
        sys.exit(demo.returncode)
    return printed.decode().splitlines()


def render_line(line: str, number: int) -> str:
    """Placed and stretched by column, so that it lines up in whichever font the reader has."""
    y = TITLE_BAR + MARGIN + number * LINE_PIXELS
    plain = COLOURED.sub(r"\2", line)
    width = f"{len(plain) * COLUMN_PIXELS:.0f}"
    if set(plain) == {"─"}:
        return f'<path d="M{MARGIN} {y - 5}h{width}" stroke="#3d444d"/>'
    text = COLOURED.sub(
        lambda word: f'<tspan fill="{PALETTE[word[1]]}" font-weight="bold">{word[2]}</tspan>',
        escape(line, quote=False),
    )
    dimmed = ' fill="#9198a1"' if plain.startswith("  agent") else ""
    place = f'x="{MARGIN}" y="{y}" textLength="{width}"'
    return f'<text {place} xml:space="preserve"{dimmed}>{text}</text>'


def render_picture(lines: list[str]) -> str:
    width = round(2 * MARGIN + (COLUMNS - 2) * COLUMN_PIXELS)
    height = TITLE_BAR + MARGIN + len(lines) * LINE_PIXELS
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img">',
        "<title>loopjudge demo: the judge answers eleven reports of a scripted agent</title>",
        f'<rect width="{width}" height="{height}" rx="8" fill="#0d1117"/>',
        *(f'<circle cx="{MARGIN + 6 + 20 * n}" cy="20" r="6" fill="#3d444d"/>' for n in range(3)),
        f'<g font-family="{FONTS}" font-size="14" fill="#e6edf3">',
        *(render_line(line, number) for number, line in enumerate(lines) if line),
        "</g>",
        "</svg>",
    ]
    return "\n".join(parts) + "\n"


if __name__ == "__main__":
    picture = render_picture(["$ loopjudge demo", *read_demo()])
    Path(__file__).with_name("demo.svg").write_text(picture, encoding="utf-8")
