import socket
import threading
import time
from contextlib import contextmanager, suppress

import pytest

from loopjudge.system import http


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
        pytest.raises(http.HttpError, match=r"no whole answer within 0\.3 s"),
    ):
        http.request("GET", url, timeout_seconds=0.3)


@pytest.mark.parametrize(
    ("pieces", "cause"),
    [
        ([b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nabc"], "cut off"),
        ([b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n9\r\nabc"], "cut off"),
        ([b"+PONG\r\n"], "not HTTP"),
        ([], "closed connection"),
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
