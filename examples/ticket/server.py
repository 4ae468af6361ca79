"""A stand-in for a KittyClaw server, on a free port of this machine."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qs, urlsplit

PROJECT = "/api/projects/shop"


def ticket(number: int, *events: tuple[str, str], **fields: Any) -> dict[str, Any]:
    """A Done ticket. Events are (author, text), a minute apart; `@ ` marks an activity."""
    comments, activities, at = [], [], "2026-05-02T08:00:00.1234567"
    for minute, (author, text) in enumerate(events, 1):
        at = f"2026-05-02T{8 + minute // 60:02}:{minute % 60:02}:00.25"
        event = {"id": minute, "ticketId": number, "author": author, "createdAt": at}
        if text.startswith("@ "):
            activities.append({**event, "text": text[2:]})
        else:
            comments.append({**event, "content": text})
    return {
        "id": number,
        "title": "Export CSV",
        "status": "Done",
        "assignedTo": "owner",
        "updatedAt": at,
        "comments": comments,
        "activities": activities,
        **fields,
    }


class Server(ThreadingHTTPServer):
    def __init__(self, tickets: list[dict[str, Any]]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.tickets = {str(each["id"]): each for each in tickets}

    def answer(self, target: str) -> tuple[int, bytes]:
        _, _, path, query, _ = urlsplit(target)
        found: object = self.tickets.get(path.removeprefix(f"{PROJECT}/tickets/"))
        if path == PROJECT:
            found = {"name": "Shop", "slug": "shop"}
        elif path == f"{PROJECT}/tickets":
            wanted = parse_qs(query)["status"]
            found = [_summary(each) for each in self.tickets.values() if each["status"] in wanted]
        return (404, b"") if found is None else (200, json.dumps(found).encode())


def _summary(full: dict[str, Any]) -> dict[str, Any]:
    kept = {key: value for key, value in full.items() if key not in ("comments", "activities")}
    return {**kept, "commentCount": len(full["comments"])}


class _Handler(BaseHTTPRequestHandler):
    server: Server

    def do_GET(self) -> None:
        status, body = self.server.answer(self.path)
        self.send_response(status)
        self.send_header("Content-Type", "application/json; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        """Silent."""


@contextmanager
def serving(server: Server) -> Iterator[Server]:
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    with server:
        try:
            yield server
        finally:
            server.shutdown()
