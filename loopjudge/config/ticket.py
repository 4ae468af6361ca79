"""The `[ticket]` table."""

from pydantic import Field

from loopjudge.config.loop import Text
from loopjudge.config.section import Section


class Columns(Section):
    """Every name that a board has had for each role. Case and spaces do not matter."""

    todo: list[Text] = ["Todo", "Backlog"]
    blocked: list[Text] = ["Blocked"]
    review: list[Text] = ["Review", "OwnerReview"]
    done: list[Text] = Field(default=["Done"], min_length=1)


class TicketSettings(Section):
    api_url: Text = "http://localhost:5230"
    timeout_seconds: float = Field(default=10, gt=0, le=3600)
    columns: Columns = Field(default_factory=Columns)
