import gzip
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress

import pytest

from loopjudge.system import http
from tests.evaluators.app.harness import get


@contextmanager
def raw_server(*pieces, pause=0.0):
    """Answers one request with these bytes. Yields its address and what it was sent."""
    heard = []

    def serve():
        with suppress(OSError), listener.accept()[0] as peer:
            heard.append(peer.recv(65536))
            for piece in pieces:
                peer.sendall(piece)
                time.sleep(pause)
            # Closing with a part of the request unread would reset the connection.
            peer.shutdown(socket.SHUT_WR)
            peer.recv(65536)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}", heard


def test_a_redirect_is_an_answer_and_the_path_is_quoted_once():
    answer = b"HTTP/1.1 302 Found\r\nLocation: /next\r\nContent-Length: 2\r\n\r\nhi"
    with raw_server(answer) as (url, heard):
        response = http.request("GET", f"{url}/caf\u00e9 x/a%20b?q=\u00fc#top", timeout_seconds=20)
    assert (response.status, response.headers["location"], response.text) == (302, "/next", "hi")
    assert heard[0].startswith(b"GET /caf%C3%A9%20x/a%20b?q=%C3%BC HTTP/1.1")


@pytest.mark.parametrize(
    ("charset", "body"), [("iso-8859-1", b"caf\xe9"), ("nonsense", b"caf\xc3\xa9")]
)
def test_text_follows_the_declared_charset(charset, body):
    headers = {"content-type": f"text/plain; charset={charset}"}
    assert http.Response(200, headers, body, 0).text == "caf\u00e9"


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\n\r\n", b"HTTP/1.1 200 OK\r\nX: "])
def test_the_time_limit_covers_a_dripping_answer(start):
    with (
        raw_server(start, *[b"x"] * 2000, pause=0.02) as (url, _),
        pytest.raises(http.HttpError, match=r"no complete answer within 0\.3 s"),
    ):
        http.request("GET", url, timeout_seconds=0.3)


@pytest.mark.parametrize(
    ("pieces", "cause"),
    [
        ([b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nabc"], "cut off"),
        ([b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n9\r\nabc"], "cut off"),
        ([b"+PONG\r\n\r\n"], "not HTTP"),
        ([], "disconnected"),
        ([b"HTTP/1.1 200 OK\r\n\r\n", *[b"x" * 2**20] * 33], "limit of 32 MiB"),
    ],
)
def test_a_broken_answer_names_the_address_and_the_cause(pieces, cause):
    with raw_server(*pieces) as (url, _), pytest.raises(http.HttpError, match=f"{url}: .*{cause}"):
        http.request("GET", url, timeout_seconds=20)


def test_only_http_is_spoken(tmp_path):
    with pytest.raises(http.HttpError, match="is not an http"):
        http.request("GET", tmp_path.as_uri(), timeout_seconds=1)


def test_a_proxy_serves_other_hosts_but_never_loopback(monkeypatch):
    with (
        raw_server(b"HTTP/1.1 201 Proxy\r\n\r\n") as (proxy, heard),
        raw_server(b"HTTP/1.1 200 OK\r\n\r\n") as (url, _),
    ):
        monkeypatch.setenv("http_proxy", proxy)
        monkeypatch.setenv("no_proxy", "")
        assert http.request("GET", url, timeout_seconds=20).status == 200
        assert http.request("GET", "http://shop.invalid/a", timeout_seconds=20).status == 201
    assert heard[0].startswith(b"GET http://shop.invalid/a ")


def test_early_hints_are_not_the_answer():
    hints = b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n"
    with raw_server(hints, b"HTTP/1.1 200 OK\r\n\r\nhi") as (url, _):
        response = http.request("GET", url, timeout_seconds=20)
    assert (response.status, response.text) == (200, "hi")


@pytest.mark.parametrize("expected", ["Origin", "Accept", "Origin, Accept"])
def test_a_repeated_header_keeps_every_value(site, expected):
    with raw_server(b"HTTP/1.1 200 OK\r\nVary: Origin\r\nVary: Accept\r\n\r\n") as (url, _):
        check = get(url, method="POST", expected_headers={"vary": expected})
        site.contract(api_checks=[check])
        assert site.run().verdict == "PASS"


def gzipped(body, encoding=b"gzip"):
    return b"HTTP/1.1 200 OK\r\nContent-Encoding: %s\r\n\r\n%s" % (encoding, gzip.compress(body))


def test_gzip_is_decoded():
    with raw_server(gzipped(b"hi")) as (url, _):
        assert http.request("GET", url, timeout_seconds=20).text == "hi"


def test_the_size_limit_holds_after_decompression():
    body = b"x" * (http.MAX_BODY_BYTES + 1)
    with raw_server(gzipped(body)) as (url, _), pytest.raises(http.HttpError, match="32 MiB"):
        http.request("GET", url, timeout_seconds=20)
    twice = gzipped(gzip.compress(body), b"gzip, gzip")
    with raw_server(twice) as (url, _), pytest.raises(http.HttpError, match="more than once"):
        http.request("GET", url, timeout_seconds=20)


def resolve_to_loopback(monkeypatch, before=lambda: None):
    resolve = socket.getaddrinfo
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda _, *rest: before() or resolve("127.0.0.1", *rest)
    )


@pytest.mark.parametrize(("offset", "status"), [(0, 200), (1, 201)])
def test_a_port_in_no_proxy_counts(monkeypatch, offset, status):
    with (
        raw_server(b"HTTP/1.1 201 Proxy\r\n\r\n") as (proxy, _),
        raw_server(b"HTTP/1.1 200 OK\r\n\r\n") as (url, _),
    ):
        port = int(url.rpartition(":")[2])
        resolve_to_loopback(monkeypatch)
        monkeypatch.setenv("http_proxy", proxy)
        monkeypatch.setenv("no_proxy", f"shop.invalid:{port + offset}")
        response = http.request("GET", f"http://shop.invalid:{port}", timeout_seconds=20)
    assert response.status == status


def test_connecting_is_not_timed(monkeypatch):
    clock = [0]
    with raw_server(b"HTTP/1.1 200 OK\r\n\r\n") as (url, _):
        monkeypatch.setattr(time, "perf_counter", lambda: clock[-1])
        resolve_to_loopback(monkeypatch, lambda: clock.append(100))
        assert (http.request("GET", url, timeout_seconds=20).seconds, clock) == (0, [0, 100])


def test_a_request_is_sent_as_it_was_written():
    headers = {"user-agent": " café ", "Content-Length": "1"}
    with raw_server(b"HTTP/1.1 200 OK\r\n\r\n") as (url, heard):
        login = url.replace("//", "//me:p%40ss@")
        http.request("POST", f"{login}/a/../b", headers=headers, body=b"ab", timeout_seconds=20)
    lines = heard[0].decode().lower().split("\r\n")
    assert lines[0] == "post /a/../b http/1.1"
    assert {"user-agent: café", "authorization: basic bwu6cebzcw=="} <= set(lines)


def test_httpx_is_loaded_only_by_the_evaluators(tmp_path):
    for arguments in (["--help"], ["verify", "--", "exit 1"], ["status"], ["doctor"]):
        command = [sys.executable, "-X", "importtime", "-m", "loopjudge", *arguments]
        imports = subprocess.run(command, cwd=tmp_path, capture_output=True).stderr
        assert b"loopjudge.cli" in imports
        assert b"httpx" not in imports
