"""Confining a copy on macOS, with `sandbox-exec`. In its profile, the last matching rule wins."""

import errno
import json
import re
from collections.abc import Collection
from pathlib import Path

from loopjudge.sandbox.method import Layout
from loopjudge.system.process import run_captured

_NETSTAT = ("/usr/sbin/netstat", "-an", "-p", "tcp")
_LISTENING = re.compile(r"(?m)^tcp\S*\s+\d+\s+\d+\s+\S+\.(\d+)\s+\S+\s+LISTEN\b")


def confine(layout: Layout, folder: Path, writable: list[str]) -> list[str]:
    taken = None if layout.network else _read_ports()
    return ["/usr/bin/sandbox-exec", "-p", render_profile(writable, taken)]


def render_profile(writable: list[str], taken_ports: Collection[int] | None) -> str:
    """`taken_ports` had a server before us. None if the command may reach any server."""
    own = " ".join(f"(subpath {json.dumps(path, ensure_ascii=False)})" for path in writable)
    rules = [
        "(version 1)",
        "(allow default)",
        "(deny file-write*)",
        f"(allow file-write* {own})",
        '(allow file-write* (regex #"^/dev/(null|zero|ptmx|dtracehelper|tty.*|fd/.*)$"))',
        "(deny signal)",
        "(allow signal (target same-sandbox))",
    ]
    if taken_ports is not None:
        rules += [
            "(deny network-outbound)",
            f"(allow network-outbound {own})",
            # Names are looked up through this socket, `localhost` included.
            '(allow network-outbound (literal "/private/var/run/mDNSResponder"))',
            '(allow network-outbound (remote ip "localhost:*"))',
            *(f'(deny network-outbound (remote ip "localhost:{n}"))' for n in sorted(taken_ports)),
        ]
    return "\n".join(rules)


def parse_ports(netstat: str) -> set[int]:
    return set(map(int, _LISTENING.findall(netstat)))


def _read_ports() -> set[int]:
    """psutil would need root to see other users' servers."""
    done = run_captured(_NETSTAT, timeout_seconds=30)
    if done.exit_code:
        raise OSError(errno.EIO, "netstat does not say which servers are running")
    return parse_ports(done.stdout.decode(errors="replace"))
