"""Saving an evaluation. The report comes last, so that whoever sees it finds the rest."""

from itertools import count
from pathlib import Path

from loopjudge.evaluators.app.evaluate import Evaluation
from loopjudge.evaluators.app.layers.matrix import layers_that_ran
from loopjudge.evaluators.app.read import features, project
from loopjudge.evaluators.app.verdict_files import FeatureResult
from loopjudge.evaluators.app.write import report
from loopjudge.evaluators.app.write.matrix import mark_executed
from loopjudge.system import documents, files
from loopjudge.system.lock import locked
from loopjudge.system.work import work_folder


def write_evaluation(evaluation: Evaluation) -> None:
    root, contract = evaluation.project.root, evaluation.project.contract
    verdicts: dict[str, object] = {
        project.SLO_VERDICT: evaluation.slo_verdict,
        project.MATRIX_VERDICT: evaluation.matrix_verdict,
    }
    if contract.playwright_checks or contract.accessibility_checks:
        verdicts[project.BROWSER_EVIDENCE] = report.render_browser_evidence(evaluation)
    # Groups may be evaluated in parallel, and they share these files.
    with locked(work_folder(root) / "app.lock"):
        _write_matrix(root / project.MATRIX, evaluation)
        _write_failures(root, evaluation)
        _write_features(root / project.FEATURES, evaluation)
        _write_baseline(root / project.BASELINE, evaluation)
        for name, verdict in verdicts.items():
            if verdict is not None:
                documents.write_json(root / name, verdict)
        files.write_atomic(root / project.REPORT, report.render_report(evaluation))


def _write_matrix(path: Path, evaluation: Evaluation) -> None:
    if evaluation.failure is None and (matrix := documents.read_object(path)):
        mark_executed(matrix, layers_that_ran(evaluation.outcomes), str(path))
        if matrix != documents.read_object(path):
            documents.edit_json(path, matrix)


def _write_failures(root: Path, evaluation: Evaluation) -> None:
    """The harness hands these to the generator. Those of earlier rounds keep their numbers."""
    paths = (root / project.FAILURES.format(number) for number in count(1))
    unused = (path for path in paths if not path.exists())
    for failure, path in zip(report.render_failures(evaluation), unused, strict=False):
        documents.write_json(path, failure)


def _write_features(path: Path, evaluation: Evaluation) -> None:
    """The file is read again, since others may have edited it while the checks ran."""
    if not path.exists():
        return
    data = report.render_data(evaluation)
    fields: FeatureResult = {
        "passes": evaluation.failure is None,
        "last_evaluated": evaluation.timestamp,
        "failure_reason": data["failure_reason"],
        "failure_layer": data["failure_layer"],
    }
    ids = evaluation.project.contract.features
    file = files.read_editable(path)
    files.write_atomic(path, file.encode(features.merged(file.text, str(path), ids, fields)))


def _write_baseline(path: Path, evaluation: Evaluation) -> None:
    """Other groups' endpoints stay. A failure would make a regression the new normal."""
    old = documents.read_object(path)
    if not evaluation.timings or (old is not None and evaluation.failure):
        return
    baseline = old or {}
    endpoints = baseline.get("endpoints") or {}
    for name, timing in evaluation.timings.items():
        endpoints[name] = {**endpoints.get(name, {}), **timing._asdict(), "method": "GET"}
    base = evaluation.project.manifest.evaluation.api_base_url
    fresh = {"captured_at": evaluation.timestamp, "base": base, "endpoints": endpoints}
    documents.edit_json(path, {**baseline, **fresh})
