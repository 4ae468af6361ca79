"""The `[app]` table."""

from pydantic import Field

from loopjudge.config.loop import Text
from loopjudge.config.section import Section


class AppSettings(Section):
    browser: Text | None = None
    timeout_seconds: float = Field(default=10, gt=0, le=86400)
    retry_seconds: float = Field(default=3, ge=0, le=86400)
    log_file: Text | None = None
    log_command: Text | None = None
    design_command: Text | None = None
    security_command: Text | None = None
    command_timeout_seconds: float = Field(default=900, gt=0)
    values: dict[str, str | int] = {}
