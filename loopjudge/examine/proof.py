"""What an examination showed and what it did not, in words."""

from collections.abc import Iterator

from loopjudge.examine.models import Examination, Proof
from loopjudge.text import counted


def render_proof(examination: Examination) -> str:
    if not examination.source_changed:
        return "No source that the tests should reach has changed."
    return " ".join([*render_shown(examination.proof), *_not_shown(examination)])


def render_shown(proof: Proof) -> Iterator[str]:
    """A sentence for each thing that is known."""
    if proof.statements_changed and proof.statements_run is not None:
        changed = counted(proof.statements_changed, "changed statement")
        yield f"The tests ran {proof.statements_run} of {changed}."
    if tried := proof.functions_tried:
        caught = str(proof.functions_checked or "none")
        if proof.functions_checked == tried:
            caught = "it" if tried == 1 else "them all"
        functions = counted(tried, "function")
        yield f"We broke {functions} on purpose, and the tests caught {caught}."
    if proof.fails_without_change is not None:
        yield f"{'A' if proof.fails_without_change else 'No'} test fails without the change."


def _not_shown(examination: Examination) -> Iterator[str]:
    proof = examination.proof
    if proof.statements_run is None:
        yield "We have not seen the changed code run."
    if proof.fails_without_change is None:
        yield "We have not seen a test fail without the change."
