"""One HTTP request, with a limit on its whole time and on the size of its answer."""

import base64
import http.client
import ipaddress
import socket
import threading
import time
import urllib.request
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from types import MappingProxyType
from typing import NamedTuple
from urllib.parse import SplitResult, quote, unquote, urlsplit

from loopjudge.errors import LoopjudgeError
from loopjudge.system import files
from loopjudge.text import one_line

MAX_BODY_BYTES = 32 * files.MIB

_KEPT_IN_PATH = "%/:@!$&'()*+,;=?[]"


class HttpError(LoopjudgeError):
    """No whole answer came."""


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    """Names are in lower case."""
    body: bytes
    seconds: float
    """From sending the request to the end of the body. Connecting is not counted."""

    @property
    def text(self) -> str:
        _, _, charset = self.headers.get("content-type", "").lower().partition("charset=")
        with suppress(LookupError, ValueError):
            return self.body.decode(charset.partition(";")[0].strip("\"' ")).lstrip("\ufeff")
        return files.decode(self.body)


def request(
    method: str,
    url: str,
    *,
    headers: Mapping[str, str] = MappingProxyType({}),
    body: bytes | None = None,
    timeout_seconds: float,
) -> Response:
    """The answer, whatever its status. The request is sent once, and no redirect is followed."""
    try:
        return _exchange(method, _split(url), headers, body, timeout_seconds)
    except TimeoutError:
        cause = f"no whole answer within {timeout_seconds:g} s"
    except OSError as error:
        cause = error.strerror or str(error)
    except http.client.IncompleteRead:
        cause = "the answer was cut off"
    except http.client.BadStatusLine:
        cause = "the answer is not HTTP"
    except (http.client.HTTPException, ValueError) as error:
        cause = str(error)
    raise HttpError(f"{one_line(url)}: {one_line(cause)}")


def _split(url: str) -> SplitResult:
    parts = urlsplit(url.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("is not an http:// or https:// address")
    return parts


def _exchange(
    method: str, url: SplitResult, headers: Mapping[str, str], body: bytes | None, seconds: float
) -> Response:
    deadline = time.monotonic() + seconds
    connection, prefix, implied = _route(url, seconds)
    path = quote((url.path or "/") + (url.query and f"?{url.query}"), safe=_KEPT_IN_PATH)
    given = {name.lower() for name in headers}
    sent = {name: value for name, value in implied.items() if name.lower() not in given}
    encoded = {name: value.encode() for name, value in {**sent, **headers}.items()}
    with closing(connection):
        connection.connect()
        with _cut_at(deadline, connection.sock):
            began = time.perf_counter()
            connection.request(method, prefix + path, body, encoded)
            with connection.getresponse() as answer:
                content = _read_body(answer)
            taken = time.perf_counter() - began
    received = {name.lower(): value for name, value in answer.getheaders()}
    return Response(answer.status, received, content, taken)


def _route(
    url: SplitResult, seconds: float
) -> tuple[http.client.HTTPConnection, str, dict[str, str]]:
    """The connection, what stands before the path, and the headers that the route implies."""
    secure = url.scheme == "https"
    kind = http.client.HTTPSConnection if secure else http.client.HTTPConnection
    host, port = url.hostname or "", url.port or kind.default_port
    headers = {"User-Agent": "loopjudge", "Accept": "*/*", **_basic("Authorization", url)}
    proxy = _proxy_for(url.scheme, host)
    if proxy is None:
        return kind(host, port, timeout=seconds), "", headers
    connection = kind(proxy.hostname or "", proxy.port or 80, timeout=seconds)
    login = _basic("Proxy-Authorization", proxy)
    if secure:
        connection.set_tunnel(host, port, login)
        return connection, "", headers
    return connection, f"http://{url.netloc.rpartition('@')[2]}", headers | login


def _basic(header: str, url: SplitResult) -> dict[str, str]:
    if url.username is None:
        return {}
    login = unquote(f"{url.username}:{url.password or ''}")
    return {header: f"Basic {base64.b64encode(login.encode()).decode()}"}


def _proxy_for(scheme: str, host: str) -> SplitResult | None:
    if _is_loopback(host):
        return None
    proxy = urllib.request.getproxies().get(scheme)
    if not proxy or urllib.request.proxy_bypass(host):
        return None
    return urlsplit(proxy if "://" in proxy else f"http://{proxy}")


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified


@contextmanager
def _cut_at(deadline: float, connected: socket.socket) -> Iterator[None]:
    """A socket's own time limit starts again with each byte, so it misses a dripping answer."""
    late = threading.Event()

    def cut() -> None:
        late.set()
        with suppress(OSError):
            socket.socket.shutdown(connected, socket.SHUT_RDWR)

    timer = threading.Timer(deadline - time.monotonic(), cut)
    timer.daemon = True
    timer.start()
    try:
        yield
    except (OSError, http.client.HTTPException):
        if not late.is_set():
            raise
    finally:
        timer.cancel()
    if late.is_set():
        raise TimeoutError


def _read_body(answer: http.client.HTTPResponse) -> bytes:
    content = answer.read(MAX_BODY_BYTES + 1)
    if len(content) > MAX_BODY_BYTES:
        raise ValueError(f"the answer is larger than the limit of {MAX_BODY_BYTES >> 20} MiB")
    if answer.length:
        raise http.client.IncompleteRead(b"")
    return content
