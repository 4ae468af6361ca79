"""One HTTP request, with a limit on its whole time and on the size of its answer."""

import ipaddress
import socket
import ssl
import threading
import time
import urllib.request
from collections.abc import Mapping
from contextlib import closing, suppress
from functools import cache
from types import MappingProxyType
from typing import Any, NamedTuple, Self
from urllib.parse import quote, urlsplit

import httpx

from loopjudge.errors import LoopjudgeError
from loopjudge.system import files
from loopjudge.text import one_line

MAX_BODY_BYTES = 32 * files.MIB

_KEPT_IN_PATH = "%/:@!$&'()*+,;=?[]"
_HEADERS = {"User-Agent": "loopjudge", "Accept": "*/*", "Accept-Encoding": "identity"}
_CAUSES = {"peer closed": "the answer was cut off", "illegal status": "the answer is not HTTP"}


class HttpError(LoopjudgeError):
    """No complete answer arrived."""


class Response(NamedTuple):
    status: int
    headers: httpx.Headers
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
        with _Stopwatch(timeout_seconds) as stopwatch:
            return _exchange(method, url.strip(), headers, body, stopwatch)
    except httpx.TimeoutException:
        cause = f"no complete answer within {timeout_seconds:g} s"
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        known = (text for start, text in _CAUSES.items() if str(error).startswith(start))
        cause = next(known, str(error))
    raise HttpError(f"{one_line(url)}: {one_line(cause)}")


class _Stopwatch:
    """Times one request, and ends its connection when the time is up.

    httpx's own limits restart with each byte, so a server that drips would never meet them.
    """

    def __init__(self, limit_seconds: float) -> None:
        self.limit_seconds = limit_seconds
        self.sent_at = 0.0
        self._connection: socket.socket | None = None
        self._has_expired = False
        self._alarm = threading.Timer(limit_seconds, self._expire)

    def __enter__(self) -> Self:
        self._alarm.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._alarm.cancel()
        self._alarm.join()
        if self._connection:
            self._connection.close()
        # Also without an error: an answer that gives no length looks whole wherever it is cut.
        if self._has_expired:
            raise httpx.TimeoutException("")

    def trace(self, event: str, info: dict[str, Any]) -> None:
        """For httpx's `trace` extension."""
        if event.endswith("connect_tcp.complete"):
            # A duplicate, because TLS takes the original socket over.
            self._connection = info["return_value"].get_extra_info("socket").dup()
            if self._has_expired:
                self._expire()
        elif event.endswith("send_request_headers.started"):
            self.sent_at = time.perf_counter()

    def _expire(self) -> None:
        self._has_expired = True
        if self._connection:
            with suppress(OSError):  # The server may have closed it first.
                self._connection.shutdown(socket.SHUT_RDWR)


def _exchange(
    method: str, address: str, headers: Mapping[str, str], body: bytes | None, stopwatch: _Stopwatch
) -> Response:
    url, written = httpx.URL(address), urlsplit(address)
    if url.scheme not in ("http", "https") or not url.host:
        raise ValueError("is not an http:// or https:// address")
    message = httpx.Request(method, url, headers=_HEADERS, content=body)
    if url.userinfo:
        message = next(httpx.BasicAuth(url.username, url.password).auth_flow(message))
    given = {name: value for name, value in headers.items() if name.lower() != "content-length"}
    message.headers.update({name.encode(): value.strip().encode() for name, value in given.items()})
    timeout = httpx.Timeout(stopwatch.limit_seconds).as_dict()
    message.extensions = {"trace": stopwatch.trace, "timeout": timeout}
    if (proxy := _proxy_for(url.scheme, url.host, written.port)) is None:
        # httpx would resolve `..`, which a check may send on purpose.
        target = (written.path or "/") + (written.query and f"?{written.query}")
        message.extensions["target"] = quote(target, safe=_KEPT_IN_PATH).encode()
    with closing(_transport(url.scheme, proxy).handle_request(message)) as answer:
        content = _read_body(answer)
    seconds = time.perf_counter() - stopwatch.sent_at
    return Response(answer.status_code, answer.headers, content, seconds)


@cache
def _transport(scheme: str, proxy: str | None) -> httpx.HTTPTransport:
    """Unlike a client, a transport keeps no cookies. Each request gets a new connection."""
    # Loading the system's certificates is slow, and plain HTTP needs none.
    is_secure = scheme == "https"
    context = ssl.create_default_context() if is_secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    limits = httpx.Limits(max_keepalive_connections=0)
    return httpx.HTTPTransport(verify=context, proxy=proxy, limits=limits)


def _proxy_for(scheme: str, host: str, port: int | None) -> str | None:
    proxy = None if _is_loopback(host) else urllib.request.getproxies().get(scheme)
    port = port or (443 if scheme == "https" else 80)
    if not proxy or any(map(urllib.request.proxy_bypass, (host, f"{host}:{port}"))):
        return None
    if proxy.startswith("socks"):
        raise ValueError(f"{scheme}_proxy names a SOCKS proxy, which is not supported")
    return proxy if "://" in proxy else f"http://{proxy}"


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified


def _read_body(answer: httpx.Response) -> bytes:
    # Each layer can expand a chunk a thousand times before we get to measure it.
    if "," in answer.headers.get("content-encoding", ""):
        raise ValueError("the answer is compressed more than once")
    content = bytearray()
    for chunk in answer.iter_bytes():
        content += chunk
        if len(content) > MAX_BODY_BYTES:
            raise ValueError(f"the answer is larger than the limit of {MAX_BODY_BYTES >> 20} MiB")
    return bytes(content)
