"""Is the application up?"""

import time

from loopjudge.evaluators.app.layers import server_log
from loopjudge.evaluators.app.outcome import CheckOutcome
from loopjudge.evaluators.app.read.project import Project
from loopjudge.system import http

RETRIES = 5


def check_health(project: Project) -> CheckOutcome:
    url = project.manifest.api_url(project.manifest.evaluation.health_check)
    for attempt in range(1 + RETRIES):
        time.sleep(project.settings.retry_seconds if attempt else 0)
        try:
            answer = http.request("GET", url, timeout_seconds=project.settings.timeout_seconds)
        except http.HttpError as error:
            fault = str(error)
            continue
        if answer.status < 400:
            return CheckOutcome("api", "docker", "health", "PASS", f"Health check: {url} answers")
        fault = f"{url} answered {answer.status}"
    detail = f"Health check failed after {1 + RETRIES} attempts: {fault}"
    return CheckOutcome(
        "api", "docker", "health", "FAIL", detail, evidence=server_log.tail(project)
    )
