"""The lines that differ, and the patch that is written from them."""

import random
import subprocess

import pytest

from loopjudge.change.lines import Hunk, match_lines
from loopjudge.loop.read.diffstat import parse_diff


def counts(patch):
    stat = parse_diff(patch.splitlines(keepends=True))
    return stat.files_changed, stat.lines_added, stat.lines_removed


def test_a_change_set_gives_the_ranges_of_lines(project):
    project.write({"a.txt": "1\n2\n3\n4\n", "same.txt": ""})
    baseline = project.start()
    project.write({"a.txt": "1\ntwo\n2b\n3\n", "b.bin": "\0"})
    with project.opened(baseline, baseline.seen) as (files, _):
        assert {path: files.hunks(path) for path in files.paths} == {
            "a.txt": [Hunk(range(1, 2), range(1, 3)), Hunk(range(3, 4), range(4, 4))],
            "b.bin": None,
        }


@pytest.mark.parametrize("row", ["row {}\n", "the same row\n"])
def test_one_line_changed_in_a_long_file_is_one_line(project, row):
    rows = [row.format(number) for number in range(12_000)]
    project.write({"rows.txt": "".join(rows)})
    baseline = project.start()
    rows[7] = "seven\n"
    project.write({"rows.txt": "".join(rows)})
    assert counts(project.diff(baseline)) == (1, 1, 1)


def test_changes_far_apart_in_a_long_file_are_told_apart():
    old = [f"{number}\n" if number % 3 else "},\n" for number in range(60_000)]
    new = [f"new {line}" if number % 100 == 1 else line for number, line in enumerate(old)]
    assert match_lines(old, new) == [
        Hunk(range(n, n + 1), range(n, n + 1)) for n in range(1, 60_000, 100)
    ]


def test_lines_that_were_not_counted_are_unknown(project):
    baseline = project.start()
    project.write({f"{number}.txt": "line\n" for number in range(501)})
    assert counts(project.diff(baseline)) == (501, None, None)


def test_lines_of_a_file_that_was_too_large_to_keep_are_unknown(project):
    project.write({"rows.txt": "row\n" * 200_000})
    baseline = project.start()
    project.write({"rows.txt": "row\n" * 200_001})
    assert counts(project.diff(baseline)) == (1, None, None)


def test_a_change_between_bytes_that_are_not_utf8_is_a_change(project):
    (project.root / "a.txt").write_bytes(b"caf\xe9\n")
    baseline = project.start()
    (project.root / "a.txt").write_bytes(b"caf\xe8\n")
    assert counts(project.diff(baseline)) == (1, 1, 1)


def test_git_can_undo_any_patch(project):
    chance = random.Random(1)

    def edited(lines):
        lines = list(lines)
        for _ in range(chance.randrange(6)):
            at, to = (chance.randrange(len(lines) + 1) for _ in range(2))
            cut, lines[at : at + 2] = lines[at : at + 2], ["new"] * chance.randrange(3)
            lines[to:to] = cut * chance.randrange(2)
        return lines

    sizes = [chance.randrange(30) for _ in range(60)] + [6000] * 3
    old = {
        f"{n}": [str(chance.randrange(size)) for _ in range(size)] for n, size in enumerate(sizes)
    }
    before = {name: "\n".join(lines) + chance.choice(["", "\n"]) for name, lines in old.items()}
    project.write(before)
    baseline = project.start()
    project.write(
        {n: "\n".join(edited(lines)) + chance.choice(["", "\n"]) for n, lines in old.items()}
    )
    patch = project.diff(baseline).encode()
    subprocess.run(["git", "apply", "-R"], input=patch, cwd=project.root, check=True)
    assert {name: (project.root / name).read_text() for name in before} == before
