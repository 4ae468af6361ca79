"""What evaluation needs of bober.config.json."""

from typing import Any

from pydantic import Field, field_validator
from pydantic.json_schema import SkipJsonSchema

from loopjudge.lenient.model import LenientCamel
from loopjudge.lenient.values import kebab_case

BUILT_IN = ("build", "typecheck", "lint", "unit-test", "playwright", "api-check")
SUITES = ("unit-test", "playwright")
# These pass just as well when nothing was built.
GENERAL = ("build", "typecheck", "lint", *SUITES)

_REQUEST_SECONDS = 10


class Endpoint(LenientCamel):
    method: str = "GET"
    path: str
    expected_status: int = 200
    body: Any = None
    headers: dict[str, str] = {}


class Options(LenientCamel):
    """The keys of a strategy's `config` that the built-in types read."""

    timeout: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    base_url: str = "http://localhost:3000"
    endpoints: list[Endpoint] = []


class Strategy(LenientCamel):
    bare_field = "type"

    type: str
    required: bool = True
    command: str | None = None
    label: str | None = None
    plugin: str | None = None
    config: dict[str, Any] = {}
    command_seconds: SkipJsonSchema[float] = Field(default=0, exclude=True)
    """Our `[evidence] timeout_seconds`, which is filled in before the strategy runs."""

    @field_validator("config")
    @classmethod
    def _holds_options(cls, config: dict[str, Any]) -> dict[str, Any]:
        Options.model_validate(config)
        return config

    @property
    def options(self) -> Options:
        return Options.model_validate(self.config)

    @property
    def timeout_seconds(self) -> float:
        if (timeout_ms := self.options.timeout) is not None:
            return timeout_ms / 1000
        return _REQUEST_SECONDS if self.kind == "api-check" else self.command_seconds

    @property
    def kind(self) -> str:
        return kebab_case(self.type)

    @property
    def name(self) -> str:
        return self.type if self.kind in BUILT_IN else self.label or self.type


class Panel(LenientCamel):
    enabled: bool = False
    lenses: list[str] = []
    max_concurrent: int = Field(default=4, ge=1)

    @property
    def is_active(self) -> bool:
        return self.enabled and len(self.lenses) >= 2


class Evaluator(LenientCamel):
    strategies: list[Strategy] = []
    max_iterations: int = 3
    plugins: list[str] = []
    panel: Panel = Field(default_factory=Panel)


class Commands(LenientCamel):
    build: str | None = None
    typecheck: str | None = None
    lint: str | None = None
    test: str | None = None

    def of(self, kind: str) -> str | None:
        return self.test if kind == "unit-test" else self.model_dump().get(kind)


class BoberConfig(LenientCamel):
    commands: Commands = Field(default_factory=Commands)
    evaluator: Evaluator = Field(default_factory=Evaluator)
