"""How long a stop hook may take."""

from loopjudge.config.loop import Settings

_MARGIN_SECONDS = 180
# For starting Python, removing the scratch copy and saving the verdict.
_FINISHING_SECONDS = 60


def seconds_for_checks(settings: Settings) -> int:
    """Time for the checks, a rerun if a file changed meanwhile, and the original tests."""
    return round(3 * min(settings.evidence.timeout_seconds, 86_400)) + _MARGIN_SECONDS


def seconds_needed(settings: Settings) -> int:
    """The limit to install. Without `proof_seconds`, the probes use what the checks leave."""
    more = settings.evidence.proof_seconds or 0
    if settings.task.write_exam:
        more += settings.grader.timeout_seconds
    return seconds_for_checks(settings) + round(min(more, 86_400))


def usable_seconds(installed_seconds: float | None, settings: Settings) -> float:
    """How long a hook may run things. An unknown limit is taken to be the one that we install."""
    limit = installed_seconds or seconds_needed(settings)
    return limit - min(_FINISHING_SECONDS, limit / 4)
