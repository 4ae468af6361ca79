"""Where bober keeps its files, and reading them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from loopjudge.errors import InputError, MissingInputError
from loopjudge.evaluators.sprint.read.config import BoberConfig
from loopjudge.evaluators.sprint.read.contracts import Contract, Plan, Sprint, parse_contract
from loopjudge.evaluators.sprint.read.earlier import Earlier
from loopjudge.frozen import validate
from loopjudge.system import documents, files


def file_names(name: str) -> list[str]:
    """An id as the skill spells it in a file name, if that is safe, and as the engine does."""
    engines = re.sub(r"[^A-Za-z0-9_-]", "_", name)
    is_safe = re.fullmatch(r"\w[\w. -]*", name) is not None
    return [name, engines] if is_safe and name != engines else [engines]


@dataclass(frozen=True)
class Workspace:
    root: Path

    @property
    def folder(self) -> Path:
        return self.root / ".bober"

    def read_config(self) -> BoberConfig:
        path = self.config_path()
        return validate(BoberConfig, documents.read_object(path), str(path))

    def config_path(self) -> Path:
        for path in (self.root / "bober.config.json", self.folder / "config.json"):
            if path.exists():
                return path
        raise MissingInputError(
            f"{self.root} has neither bober.config.json nor .bober/config.json; "
            "run `agent-bober init`, or name the project with --dir"
        )

    def contract_path(self, contract_id: str) -> Path | None:
        return self._path("contracts", contract_id)

    def plan_path(self, spec_id: str | None) -> Path | None:
        return self._path("specs", spec_id) if spec_id else None

    def _path(self, kind: str, name: str) -> Path | None:
        """The file of that name, else one that gives the name as its id."""
        paths = self._documents(kind)
        by_stem = {path.stem: path for path in paths}
        for stem in file_names(name):
            if stem in by_stem:
                return by_stem[stem]
        for path in paths:
            with suppress(InputError):
                own = read_plan(path).spec_id if kind == "specs" else _read_sprint(path).contract_id
                if own == name:
                    return path
        return None

    def _documents(self, kind: str) -> list[Path]:
        # macOS leaves a `._name.json` beside each file on some disks.
        return sorted((self.folder / kind).glob("[!.]*.json"))

    def read_plans(self) -> list[Plan]:
        return [read_plan(path) for path in self._documents("specs")]

    def read_sprints(self, plan: Plan) -> list[Sprint]:
        """The plan's sprints in order. One whose file is absent is as the plan describes it."""
        if not plan.sprints:
            return sorted(self._owned(plan.spec_id), key=lambda sprint: sprint.number or 0)
        return [self._listed(plan, entry) for entry in plan.sprints]

    def _listed(self, plan: Plan, entry: Sprint) -> Sprint:
        if path := self.contract_path(entry.contract_id):
            return _read_sprint(path)
        # The engine gives new ids to the contracts that a plan embeds.
        renamed = (each for each in self._owned(plan.spec_id) if each.number == entry.number)
        return next(renamed, entry) if entry.number else entry

    def _owned(self, spec_id: str) -> Iterator[Sprint]:
        for path in self._documents("contracts"):
            named_so = re.fullmatch(rf"sprint-{re.escape(spec_id)}-\d+", path.stem) is not None
            try:
                sprint = _read_sprint(path)
            except InputError:
                if named_so:
                    raise
                continue
            if sprint.spec_id == spec_id or (named_so and sprint.spec_id is None):
                yield sprint

    def result_path(self, contract_id: str, iteration: int) -> Path:
        return self.folder / "eval-results" / f"eval-{file_names(contract_id)[0]}-{iteration}.json"

    def next_iteration(self, contract_id: str) -> int:
        return max(self._numbered("eval-results", "eval", contract_id), default=0) + 1

    def read_last_result(self, contract_id: str) -> Earlier | None:
        """The newest result of the contract that can be read."""
        for _, path in sorted(self._numbered("eval-results", "eval", contract_id).items())[::-1]:
            with suppress(InputError):
                earlier = validate(Earlier, documents.read_object(path), str(path))
                return earlier.model_copy(update={"eval_id": path.stem, "contract_id": contract_id})
        return None

    def read_results(self) -> list[Earlier]:
        """Every result that can be read. Each contract's are in order."""
        results = []
        # Among one contract's names, iteration 10 is longer than iteration 9.
        for path in sorted(self._documents("eval-results"), key=lambda path: len(path.name)):
            with suppress(InputError):
                results.append(validate(Earlier, documents.read_object(path), str(path)))
        return results

    def read_result_faults(self, contract_id: str) -> Iterator[str]:
        """Why each of the contract's results that cannot be read was passed over."""
        for path in self._numbered("eval-results", "eval", contract_id).values():
            try:
                validate(Earlier, documents.read_object(path), str(path))
            except InputError as error:
                yield str(error)

    def read_generator_report(self, contract_id: str) -> str | None:
        reports = self._numbered("handoffs", "gen-report", contract_id)
        return files.read_text(reports[max(reports)]) if reports else None

    def read_principles(self) -> str | None:
        return (files.read_text(self.folder / "principles.md") or "").strip() or None

    def _numbered(self, kind: str, prefix: str, contract_id: str) -> dict[int, Path]:
        """The contract's files by iteration. The whole id must match: sprint 1 is not 12."""
        names = "|".join(map(re.escape, file_names(contract_id)))
        pattern = re.compile(rf"{prefix}-(?:{names})-(\d+)")
        paths = self._documents(kind)
        return {int(match[1]): path for path in paths if (match := pattern.fullmatch(path.stem))}


def read_contract(path: Path) -> Contract:
    return parse_contract(documents.read_object(path), path.stem, str(path))


def read_plan(path: Path) -> Plan:
    plan = validate(Plan, documents.read_object(path), str(path))
    return plan.model_copy(update={"spec_id": plan.spec_id or path.stem})


def _read_sprint(path: Path) -> Sprint:
    sprint = validate(Sprint, documents.read_object(path), str(path))
    return sprint.model_copy(update={"contract_id": sprint.contract_id or path.stem})
