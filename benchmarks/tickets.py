"""`eval ticket --all` takes time in proportion to the tickets."""

import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request

from examples.ticket.server import PROJECT, Server, serving, ticket

REPEATS = 3


def _board(size: int) -> Server:
    def delivered(number: int) -> dict[str, object]:
        worker = f"worker-{number % 5}"
        return ticket(
            number,
            (worker, f"Added report {number}."),
            (worker, "@ a déplacé le ticket : InProgress → Review"),
            ("owner", "Il manque le tri par date."),
            (worker, f"Tri par date ajouté. Pour vérifier : ouvrir /reports/{number}."),
            ("owner", "@ a déplacé le ticket : Review → Done"),
        )

    return Server([delivered(number) for number in range(1, size + 1)])


def _score(server: Server, root: str, outcome: str) -> float:
    options = ["--all", "--project", "shop", "--api-url", server.url, "--dir", root]
    began = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-m", "loopjudge", "eval", "ticket", *options],
        check=True,
        capture_output=True,
    )
    seconds = time.perf_counter() - began
    if f" {len(server.tickets)} {outcome}".encode() not in done.stdout.splitlines()[-1]:
        raise RuntimeError(f"not every ticket was {outcome}")
    return seconds


def _fetch(server: Server) -> float:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    began = time.perf_counter()
    for number in server.tickets:
        with opener.open(f"{server.url}{PROJECT}/tickets/{number}") as answer:
            answer.read()
    return time.perf_counter() - began


def _time(size: int) -> list[float]:
    """Median seconds to score the tickets, to find them unchanged, and only to fetch them."""
    samples = []
    with serving(_board(size)) as server:
        for _ in range(REPEATS):
            with tempfile.TemporaryDirectory() as root:
                first, again = _score(server, root, "scored"), _score(server, root, "unchanged")
            samples.append((first, again, _fetch(server)))
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def measure() -> list[tuple[str, str, str, str]]:
    (small, _, small_fetch), (large, unchanged, large_fetch) = _time(100), _time(1000)
    what = "`eval ticket --all`"
    return [
        (f"{what}, 100 tickets", f"{small:.2f} s", f"fetching them: {small_fetch:.2f} s", "none"),
        (
            f"{what}, 1,000 tickets",
            f"{large:.2f} s, {large / small:.1f} times that of 100",
            f"fetching them: {large_fetch:.2f} s",
            "at most 10 times",
        ),
        (f"{what}, 1,000 unchanged", f"{unchanged:.2f} s", f"scoring them: {large:.2f} s", "none"),
    ]


if __name__ == "__main__":
    for row in measure():
        print(" | ".join(row))
