"""Reading and validating the project's files, before the first request is sent."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from loopjudge.config.evaluators import AppSettings
from loopjudge.errors import InputError, MissingInputError
from loopjudge.evaluators.app.read import features
from loopjudge.evaluators.app.read.baseline import Baseline
from loopjudge.evaluators.app.read.contract import Contract
from loopjudge.evaluators.app.read.manifest import Manifest, Mode
from loopjudge.evaluators.app.read.matrix import Matrix
from loopjudge.evaluators.app.read.placeholders import Values
from loopjudge.frozen import Model, validate
from loopjudge.lenient.fields import Fields
from loopjudge.system import documents, files
from loopjudge.system.grader import Grader
from loopjudge.text import listed

MANIFEST = "project-manifest.json"
CONTRACTS = "sprint-contracts"
FEATURES = "features.json"
SCHEMAS = "specs/design/api-contracts.schema.json"
MATRIX = "specs/test_artefacts/verification-matrix.json"
SCORES = "specs/reviews/eval-scores.json"
SECURITY_VERDICT = "specs/reviews/security-verdict.json"
BASELINE = "specs/reviews/perf-baseline.json"
SLO_VERDICT = "specs/reviews/slo-verdict.json"
MATRIX_VERDICT = "specs/reviews/verification-matrix-verdict.json"
BROWSER_EVIDENCE = "specs/reviews/evaluator-evidence.json"
REPORT = "specs/reviews/evaluator-report.md"
FAILURES = "specs/reviews/eval-failures-{:03}.json"
COMMIT_GATE = ".claude/hooks/lib/gates-planning.js"
MATRIX_GATE = ".claude/scripts/verification-matrix-gate.js"


@dataclass(frozen=True)
class Project:
    root: Path
    group: str
    mode: Mode
    manifest: Manifest
    contract: Contract
    contract_path: Path
    matrix: Matrix | None
    baseline: Baseline | None
    feature_ids: list[str] | None
    settings: AppSettings
    values: Values
    grader: Grader | None


def read_project(
    root: Path, group: str, mode: Mode | None, settings: AppSettings, grader: Grader | None
) -> Project:
    manifest = _read(Manifest, root / MANIFEST)
    if manifest is None:
        raise MissingInputError(f"{root / MANIFEST}: is missing; it says where the application is")
    path = _find_contract(root, group)
    contract = validate(Contract, documents.read_object(path), str(path))
    _require_addresses(root / MANIFEST, manifest, contract)
    return Project(
        root=root,
        group=_group_in(path) or group,
        mode=mode or manifest.execution.default_mode,
        manifest=manifest,
        contract=contract,
        contract_path=path,
        matrix=_read(Matrix, root / MATRIX),
        baseline=_read(Baseline, root / BASELINE),
        feature_ids=_read_feature_ids(root / FEATURES),
        settings=settings,
        values=Values.configured(settings.values, os.environ),
        grader=grader,
    )


def _read_feature_ids(path: Path) -> list[str] | None:
    """The verdict is saved in this file, so one that cannot be edited is refused at once."""
    if not path.exists():
        return None
    return features.parse_ids(files.read_editable(path).text, str(path))


def _read(model: type[Model], path: Path) -> Model | None:
    data = documents.read_object(path)
    return None if data is None else validate(model, data, str(path))


def _find_contract(root: Path, group: str) -> Path:
    """The file of that name, else the one that gives it as its `group`."""
    if not group.strip() or set(group) & set("/\\\0"):
        raise InputError(
            f"`{group}` is not a group: give the name of a file in {CONTRACTS}/, as `A`"
        )
    path = root / CONTRACTS / f"{group}.json"
    if path.exists():
        return path
    others = sorted(path.parent.glob("*.json"))
    naming = [other for other in others if _group_in(other).lower() == group.lower()]
    if len(naming) == 1:
        return naming[0]
    groups = [other.stem for other in naming or others]
    known = f"; the groups are {listed(groups, 12)}" if groups else ""
    raise MissingInputError(f"{path}: is missing{known}")


def _group_in(contract: Path) -> str:
    with suppress(InputError):
        return Fields(documents.read_object(contract)).scalar("group")
    return ""


def _require_addresses(path: Path, manifest: Manifest, contract: Contract) -> None:
    needed = ["api_base_url", "health_check"]
    if contract.playwright_checks or contract.accessibility_checks:
        needed.append("ui_base_url")
    if missing := [f"evaluation.{key}" for key in needed if not getattr(manifest.evaluation, key)]:
        raise MissingInputError(f"{path}: lacks {listed(missing)}")
