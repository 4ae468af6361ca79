"""Building skill workspaces, and judging them in this process."""

import json

from loopjudge.evaluators.skill.facts import gather
from loopjudge.evaluators.skill.judge import judge
from loopjudge.evaluators.skill.opinion import form_opinion
from loopjudge.evaluators.skill.workspace import read_workspace


def put(root, name, value):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_text(json.dumps(value), "utf-8")


def grading(passed, total=20, failing="Gives field", evidence="It is missing", **more):
    good = [{"text": f"Gives field {n}", "passed": True} for n in range(passed)]
    bad = [
        {"text": f"{failing} {chr(97 + n)}", "passed": False, "evidence": evidence}
        for n in range(total - passed)
    ]
    return {"expectations": good + bad, **more}


def graded(root, number, passed, configuration="with_skill", timing=None, **more):
    """An iteration's evals, each with `passed` of 20: one number for three, or one for each."""
    for place, count in enumerate([passed] * 3 if isinstance(passed, int) else passed, 1):
        folder = f"iteration-{number}/eval-{place}/{configuration}"
        put(root, f"{folder}/grading.json", grading(count, **more))
        if timing:
            cost = {"total_duration_seconds": timing[0], "total_tokens": timing[1]}
            put(root, f"{folder}/timing.json", cost)


def judged(root, new=None, iteration=None):
    facts = gather(read_workspace(root, iteration)[0], new)
    judgement = judge(facts, form_opinion(facts))
    assert judgement.decision == "stop" or judgement.remaining_opportunities
    return judgement
