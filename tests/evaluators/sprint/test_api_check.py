import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from loopjudge.evaluators.sprint.read.contracts import Contract
from loopjudge.evaluators.sprint.strategies.api import mentioned_endpoints
from tests.evaluators.sprint.project import criterion


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append((self.command, self.path, body, self.headers.get("X-Key")))
        if self.path == "/drop":
            return
        moves = {"/old": "/items", "/loop": "/loop", "/away": "ftp://127.0.0.1/items"}
        status = 302 if self.path in moves else 404
        if self.path == "/items":
            status = 201 if self.command == "POST" else 200
        self.send_response(status)
        self.send_header("Location", moves.get(self.path, ""))
        self.end_headers()
        self.wfile.write(b"the body")

    do_GET = do_POST = answer

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen = []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def check(project, server, *endpoints, description=""):
    config = {"baseUrl": f"http://127.0.0.1:{server.server_port}", "endpoints": endpoints}
    project.configure({"type": "api-check", "config": config})
    project.contract(criterion("api-check"), description=description)
    return project.evaluate()


def test_configured_requests_are_sent_once_as_they_are(project, server):
    post = {"method": "post", "path": "/items", "expectedStatus": 201, "body": {"a": 1}}
    post["headers"] = {"X-Key": "k"}
    missing = {"method": "GET", "path": "/nope", "expectedStatus": 404}
    assert check(project, server, post, missing, description="GET /ignored").passed
    assert server.seen == [("POST", "/items", b'{"a": 1}', "k"), ("GET", "/nope", b"", None)]


@pytest.mark.parametrize(
    ("path", "expected", "output"),
    [
        ("/old", 200, "status 200"),
        ("/old", 302, "status 302"),
        ("/nope", 200, "status 404, expected 200 (the body)"),
        ("/loop", 200, "status 302, expected 200"),
        ("/away", 200, "status 302, expected 200"),
        ("/drop", 200, "no answer"),
    ],
)
def test_the_status_decides(project, server, path, expected, output):
    result = check(project, server, {"path": path, "expectedStatus": expected})
    assert result.strategy_results[0].output.startswith(f"GET {path}: {output}")
    assert result.passed == (output == f"status {expected}")


def test_without_endpoints_requests_are_guessed(project, server):
    assert check(project, server, description="Add POST /items and GET /items.").passed
    assert [seen[:2] for seen in server.seen] == [("GET", "/items")]


@pytest.mark.parametrize(
    "unsent", ["POST /items", "PUT /items", "PATCH /items", "DELETE /items", "GET /items/{id}"]
)
def test_a_request_that_is_not_guessed_leaves_its_criterion_undecided(project, server, unsent):
    check(project, server)
    texts = ("GET /items returns 200", f"{unsent} works, and GET /items shows it")
    project.contract(*(criterion("api-check", description=text) for text in texts))
    assert [each.result for each in project.again().criteria_results] == ["pass", "skipped"]
    assert [seen[:2] for seen in server.seen] == [("GET", "/items")]


def test_a_check_that_sent_nothing_passes_but_proves_no_criterion(project, server):
    result = check(project, server)
    assert (result.strategy_results[0].result, result.passed) == ("pass", False)
    assert result.criteria_results[0].result == "skipped"
    assert "No request was sent" in result.criteria_results[0].evidence


@pytest.mark.parametrize(
    ("text", "guessed"),
    [
        ("`GET /a?x=1`, then (POST /b).", [("GET", "/a?x=1", 200), ("POST", "/b", 200)]),
        ("GET /a works. GET /b responds with a 404.", [("GET", "/a", 200), ("GET", "/b", 404)]),
        ("GET /a without a token is rejected with 401", [("GET", "/a", 401)]),
        ("GET /a returns 100 items", [("GET", "/a", 200)]),
        ("GET //elsewhere.invalid, get /a", []),
    ],
)
def test_guesses(text, guessed):
    endpoints = mentioned_endpoints(Contract(description=text))
    assert [(each.method, each.path, each.expected_status) for each in endpoints] == guessed
