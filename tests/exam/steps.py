"""The task is `half`. The wrong work rounds down, and so does its own test."""

import json
import shlex
import sys

from loopjudge.loop.commands.start import start

TASK = "Add half, so that half of 3 is 1.5"


def suite(**bodies):
    tests = "".join(
        f"    def test_{name}(self):\n        {body}\n" for name, body in bodies.items()
    )
    return f"import unittest\nfrom half import half\n\n\nclass Half(unittest.TestCase):\n{tests}"


STATED = suite(odd="self.assertEqual(half(3), 1.5)")
MISTAKEN = suite(zero="self.assertEqual(half(0), 1)")
FAILURE = "exam: test_exam.Half.test_odd"


def work(project, *, is_right):
    project.write("half.py", f"def half(n):\n    return n {'/' if is_right else '//'} 2\n")
    project.write("test_half.py", suite(even="self.assertEqual(half(4), 2)"))


def begin(project, **options):
    return start(
        project.paths, max_iterations=None, session=None, force=True, tell=print, **options
    )


def folder_of(parent, files):
    for name, content in files.items():
        path = parent / "exam" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return parent / "exam"


def answer_of(*files):
    names = ("path", "kind", "content")
    return json.dumps({"files": [dict(zip(names, file, strict=True)) for file in files]})


class Grader:
    """A script that notes each prompt, does what it is told to, and prints its answer."""

    def __init__(self, folder):
        folder.mkdir()
        self.script, self._log = folder / "grader.py", folder / "prompts.jsonl"
        self.command = shlex.join([sys.executable, "-S", str(self.script)])
        self.answers(answer_of(("test_exam.py", "stated", STATED)))

    def answers(self, text, first=""):
        note = (
            f"print(json.dumps(sys.stdin.read()), file=open({str(self._log)!r}, 'a'), flush=True)"
        )
        self.script.write_text(f"import json, os, sys, time\n{note}\n{first}\nprint({text!r})\n")

    def settings(self, more=""):
        return f"[task]\nwrite_exam = true\n[grader]\ncommand = {json.dumps(self.command)}\n{more}"

    @property
    def questions(self):
        """The material of each prompt."""
        prompts = self._log.read_text().splitlines() if self._log.exists() else []
        return [
            json.loads(json.loads(each).split("\nDATA\n")[1].split("\n")[0]) for each in prompts
        ]
