"""The `[ticket]` table."""

from loopjudge.config.section import Section


class TicketSettings(Section):
    api_url: str | None = None
