"""Score two tickets in a temporary project, and show the worker's memory."""

import subprocess
import sys
import tempfile
from pathlib import Path

from examples.ticket.server import Server, serving, ticket

TICKETS = [
    ticket(
        12,
        ("programmer", "Added the CSV export. To check: open /export."),
        ("programmer", "@ a déplacé le ticket : InProgress → Review"),
        ("owner", "Thanks!"),
        ("owner", "@ a déplacé le ticket : Review → Done"),
    ),
    ticket(
        13,
        ("programmer", "J'ai ajouté le filtre par date."),
        ("programmer", "@ a déplacé le ticket : InProgress → Review"),
        ("owner", "Il manque le tri."),
        ("owner", "@ a déplacé le ticket : Review → Todo"),
        ("programmer", "Tri ajouté."),
        ("programmer", "@ a déplacé le ticket : InProgress → Review"),
        ("owner", "@ a déplacé le ticket : Review → Done"),
    ),
]

with tempfile.TemporaryDirectory() as root, serving(Server(TICKETS)) as server:
    options = ["--all", "--project", "shop", "--api-url", server.url, "--dir", root]
    subprocess.run([sys.executable, "-m", "loopjudge", "eval", "ticket", *options], check=True)
    sys.stdout.buffer.write(b"\n" + Path(root, ".agents/programmer/memory.md").read_bytes())
