"""The `[app]` table."""

from loopjudge.config.section import Section


class AppSettings(Section):
    browser: str | None = None
