"""The performance table, and edits that change nothing else."""

import random
import tempfile
from datetime import date
from pathlib import Path

import pytest

from loopjudge.evaluators.ticket import memory
from loopjudge.evaluators.ticket.models import Entry
from loopjudge.evaluators.ticket.page import Page
from loopjudge.evaluators.ticket.performance import Performance, measure, render_table
from loopjudge.system.files import read_editable

TODAY = date(2026, 5, 2)
NOW = Performance(67, None, 83, 0, 3)
BLOCK = """\
## Performance (last evaluated: 2026-05-02)
| Metric                    | Value | Trend |
|---------------------------|-------|-------|
| First-pass success rate   | 67%   | →     |
| Feedback compliance       | N/A   | →     |
| Delivery quality          | 83%   | →     |
| Block rate                | 0%    | →     |
| Tickets evaluated         | 3     | —     |
"""
OLD = BLOCK.replace("2026-05-02", "2026-01-01").replace("| 3 ", "| 2 ")


def updated(data):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "memory.md").write_bytes(data)
        file = read_editable(Path(folder, "memory.md"))
    page = Page(file.text)
    memory.set_performance(page, NOW, TODAY)
    return file.encode(str(page))


PAGES = [
    (f"# M\n\n{OLD}\n## Next\n- é  \n", f"# M\n\n{BLOCK}\n## Next\n- é  \n"),
    ("# M\n\n## Performance\n## Next\n", f"# M\n\n{BLOCK}## Next\n"),
    ("# M\n\n## Performance\n\n\n## Next", f"# M\n\n{BLOCK}\n\n## Next"),
    ("# M\n## Performance", f"# M\n{BLOCK}"),
    (f"# M\n{OLD[:-1]}", f"# M\n{BLOCK[:-1]}"),
    ("# M\n\n## Next\n", f"# M\n\n{BLOCK}\n## Next\n"),
    ("# M\n## Next\n", f"# M\n{BLOCK}## Next\n"),
    ("# M\nIntro\n# Other\n", f"# M\n{BLOCK}\nIntro\n# Other\n"),
    ("No title\nat all", f"{BLOCK}\nNo title\nat all"),
    ("---\nname: m\n# note\n---\n# M\n", f"---\nname: m\n# note\n---\n# M\n{BLOCK}"),
    (f"# M\n{OLD}\nMy note.\n### Sub\n", f"# M\n{BLOCK}\nMy note.\n### Sub\n"),
    ("# M\n## Performance\n| a | b |\n", f"# M\n{BLOCK}\n| a | b |\n"),
    ("# M\n## Performance\n| Metric | Value | Trend |\n| Old | 1 | → |\n", f"# M\n{BLOCK}"),
    ("# M\n## Performance\n| Block rate | 0% | → |\n", f"# M\n{BLOCK}"),
    ("# M\n## Performance tips\n- x\n", f"# M\n{BLOCK}## Performance tips\n- x\n"),
    (f"# M\n## Performance (SQL)\n{OLD}", f"# M\n## Performance (SQL)\n{BLOCK}"),
    ("# M\n## Performance: 3 rules\n", f"# M\n{BLOCK}## Performance: 3 rules\n"),
    ("# M\n## Performance (last evaluated: never)\n", f"# M\n{BLOCK}"),
    ("# M\n## Performance (dernière évaluation : 19/04/2026)\n", f"# M\n{BLOCK}"),
    ("# M\n## Performance — 2026-04-19\n", f"# M\n{BLOCK}"),
    (f"# M\n\n```\n{OLD}```\n", f"# M\n\n{BLOCK}\n```\n{OLD}```\n"),
    ("```sh\n# comment\n```\n# M\n", f"```sh\n# comment\n```\n# M\n{BLOCK}"),
    (f"# M\n```\nnever closed\n{OLD}", f"# M\n```\nnever closed\n{BLOCK}"),
]


@pytest.mark.parametrize(("before", "after"), PAGES)
def test_only_the_block_changes_in_any_encoding_and_with_any_line_end(before, after):
    for end in ("\n", "\r\n", "\r"):
        for mark, encoding in [
            ("", "utf-8"),
            *(("\ufeff", f"utf-{n}") for n in (8, "16le")),
        ]:
            old, new = ((mark + t.replace("\n", end)).encode(encoding) for t in (before, after))
            assert updated(old) == new
            assert updated(new) == new


def test_random_bytes_round_the_block_stay():
    pieces = [
        b"\r\n",
        b"\n",
        b"\r",
        "é".encode(),
        b"\x0c",
        "\u2028".encode(),
        b"## x",
        b" ",
        b"a",
    ]
    chance = random.Random(1)
    for _ in range(200):
        head, tail = (b"".join(chance.choices(pieces, k=20)) for _ in range(2))
        around = (b"# Memory\n" + head + b"\n", b"## Next" + tail)
        assert updated(OLD.encode().join(around)) == BLOCK.encode().join(around)


def entry(first_pass=True, compliance=None, quality=1, blocked=False):
    return Entry(
        worker="dev",
        first_pass=first_pass,
        feedback_compliance=compliance,
        delivery_quality=quality,
        blocked=blocked,
    )


def test_halves_round_up_and_missing_compliance_is_left_out():
    entries = [entry(False, 1, 1, True), *[entry(quality=0.5)] * 3]
    assert measure(entries) == (75, 100, 63, 25, 4)
    assert measure([entry(compliance=share) for share in (1 / 3, 2 / 3, 0.5, 1)]).compliance == 63
    assert measure([entry()]).compliance is None


@pytest.mark.parametrize(
    ("before", "trends"),
    [
        ("40%", "↑↑↑↓"),
        ("60%", "↓↓↓↑"),
        ("50%", "→→→→"),
        ("1.0", "↓↓↓↑"),
        ("0.5", "→→→→"),
        ("1%", "↑↑↑↓"),
        ("**50 %**", "→→→→"),
        ("N/A", "→→→→"),
    ],
)
def test_trends_and_a_falling_block_rate_is_better(before, trends):
    names = ["First-pass success rate", "Feedback compliance", "Delivery quality", "Block rate"]
    table = render_table(Performance(50, 50, 50, 50, 2), [f"|{n}| {before} | — |" for n in names])
    assert "".join(row.split("|")[3].strip() for row in table[2:]) == trends + "—"


LINE = "- dev: first-pass 67%, compliance N/A, quality 83%, block 0%, tickets 3"
METRICS = "## Per-agent last metrics"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# E", f"# E\n\n{METRICS} (2026-05-02)\n{LINE}\n\n## Recent evaluations\n- new\n"),
        (
            f"{METRICS}\n\n## Recent evaluations\n\n## End\n",
            f"{METRICS} (2026-05-02)\n{LINE}\n\n## Recent evaluations\n- new\n\n## End\n",
        ),
        (
            f"## Recent evaluations\n- old\n{METRICS} (2026-01-01)\n- dev: first-pass 1%\n- note",
            f"## Recent evaluations\n- old\n- new\n{METRICS} (2026-05-02)\n{LINE}\n- note",
        ),
    ],
)
def test_the_evaluators_own_memory(before, after):
    page = Page(before)
    memory.set_metrics(page, {"dev": NOW}, TODAY)
    memory.add_evaluations(page, ["- new"])
    assert str(page) == after
