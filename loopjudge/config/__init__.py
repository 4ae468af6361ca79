"""config.toml."""

import tomllib
from functools import lru_cache
from pathlib import Path

from pydantic import Field

from loopjudge.config.evaluators import AppSettings, TicketSettings
from loopjudge.config.loop import Settings
from loopjudge.config.migration import find_bad_level, migrate_settings
from loopjudge.config.section import Section
from loopjudge.errors import InputError
from loopjudge.frozen import validate
from loopjudge.root import FOLDER, main_checkout
from loopjudge.system import files, spare


class HistorySettings(Section):
    keep_runs: int | None = Field(default=None, ge=0)


class Config(Settings):
    history: HistorySettings = Field(default_factory=HistorySettings)
    app: AppSettings = Field(default_factory=AppSettings)
    ticket: TicketSettings = Field(default_factory=TicketSettings)

    @property
    def settings(self) -> Settings:
        """The part that a run pins."""
        return Settings.model_construct(
            **{key: getattr(self, key) for key in Settings.model_fields}
        )


def config_path(root: Path) -> Path:
    return root / FOLDER / "config.toml"


def read_config(root: Path) -> Config:
    """The project's configuration. Without a file, its main checkout's, or else the defaults."""
    spare.restore(root)
    path = config_path(root)
    text = files.read_text(path, errors="replace")
    if text is None and (main := main_checkout(root)):
        return read_config(Path(main))
    return parse_config(text or "", str(path))


@lru_cache(maxsize=16)
def parse_config(text: str, source: str) -> Config:
    """`text` was decoded with "replace", so that an invalid byte in a comment does no harm."""
    try:
        data = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source}: is not valid TOML: {error}") from None
    for table, values in data.items():
        # A garbled pattern matches nothing, and a garbled command may run other tests.
        if "\N{REPLACEMENT CHARACTER}" in str(values):
            raise InputError(f"{source}: [{table}] has an invalid byte; save the file as UTF-8")
    if fault := find_bad_level(data):
        raise InputError(f"{source}: {fault}")
    return validate(Config, migrate_settings(data), source)
