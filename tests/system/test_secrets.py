"""Every secret here is made up."""

import os
import stat
import time

import pytest

from loopjudge.system import files
from loopjudge.system.secrets import Secrets
from tests.loop_project import Project

SECRET = "sk-made-up-0123456789abcdef"


def masked(root, name, content, text):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Secrets(root).mask(text)


@pytest.mark.parametrize("name", [".env", ".env.local", ".envrc", "db.env", "apps/web/.env.test"])
@pytest.mark.parametrize(
    "content",
    [
        f"STRIPE={SECRET}",
        f"export STRIPE='{SECRET}' # live\r\n",
        f'not a binding\nPEM="first line\n{SECRET}"',
        f"A={SECRET}\nA=later",
        f"STRIPE: {SECRET}",
        f"set STRIPE={SECRET}",
        f"STRIPE=`{SECRET}`",
        f'STRIPE="{SECRET}\nA=1',
        f"DATABASE_URL=postgres://shop:{SECRET}@db/shop",
        f"DB=Server=db;Password={SECRET};",
        f"STRIPE={SECRET}".encode("utf-16"),
        b"# caf\xe9\n" + f"STRIPE={SECRET}".encode(),
    ],
)
def test_a_value_of_an_env_file_is_masked(tmp_path, name, content):
    assert masked(tmp_path, name, content, f"401 for {SECRET}.") == "401 for ***."


@pytest.mark.parametrize(
    "value", ["development", "shop_test", "http://localhost:3000/api", "America/New_York"]
)
def test_an_ordinary_setting_is_not_unless_it_is_named_a_secret(tmp_path, value):
    assert masked(tmp_path, ".env", f"SETTING={value}", value) == value
    assert masked(tmp_path, ".env", f"DB_PASSWORD={value}", value) == "***"


def test_a_package_shares_its_repositorys_file(tmp_path):
    (tmp_path / ".git").mkdir()
    (tmp_path / ".env").write_text(f"STRIPE={SECRET}")
    assert masked(tmp_path / "api", "app.py", "", SECRET) == "***"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("postgres://shop:abc@db/shop", "postgres://shop:***@db/shop"),
        ("'redis://:p@ss@cache:6379'", "'redis://:***@cache:6379'"),
        (f"https://ghp_{'a1' * 18}@host/x.git", "https://***@host/x.git"),
        ("jdbc:mysql://db/shop?password=abc&a=1", "jdbc:mysql://db/shop?password=***&a=1"),
        ("http://localhost:3000/@me", None),
        ("http://localhost:3000?to=a@b.c", None),
        ("ssh://git@host:22/x", None),
    ],
)
def test_a_password_in_any_address_is_masked(text, shown):
    assert Secrets().mask(text) == (shown or text)


def test_the_password_of_an_address_in_the_environment_is_masked_by_itself(monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "postgres://shop:made%2Fup-123@db/shop")
    monkeypatch.setenv("TEST_URL", "postgres://postgres:postgres@db/shop")
    assert Secrets().mask("postgres refused made/up-123") == "postgres refused ***"


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_a_copy_is_no_more_open_than_its_source(tmp_path):
    source, new, old = (tmp_path / name for name in ("source", "new", "old"))
    source.touch(0o600)
    old.touch(0o644)
    for copy in (new, old):
        files.copy_atomic(source, copy)
        assert stat.S_IMODE(copy.stat().st_mode) == 0o600


def test_a_loops_request_is_stored_masked(tmp_path):
    loop = Project(tmp_path)
    (loop.root / ".env").write_text(f"API_KEY={SECRET}\n")
    loop.checkpoint(request=f"Call the API with {SECRET}")
    loop.report()
    loop.decide()
    stored = "".join(path.read_text() for path in loop.loop.rglob("*.json*"))
    assert "Call the API with ***" in stored
    assert stored.count(SECRET) == 1  # In the loop's own checkpoint.


@pytest.mark.parametrize("name", ["a/b/c/d/e/.env", ".devcontainer/.env", ".dev.vars.staging"])
def test_an_env_file_is_found_wherever_people_keep_one(tmp_path, name):
    assert masked(tmp_path, name, f"STRIPE={SECRET}", SECRET) == "***"


@pytest.mark.parametrize(
    ("line", "text", "shown"),
    [
        ("DB_PASSWORD=hunter2", "login with hunter2.", "login with ***."),
        ("DB_PASSWORD=hunter2", "hunter22 and hunter2.py", None),
        ("URL=mysql://shop:p4ss!x@db", "denied for 'p4ss!x'", "denied for '***'"),
        ("DB_PASSWORD=secret", "the secret is out", None),
        ("DB_PASSWORD=123456", "123456 rows", None),
        ("CACHE_KEY=py3111", "py3111: passed", None),
    ],
)
def test_a_short_password_is_masked_unless_any_log_could_hold_it(tmp_path, line, text, shown):
    assert masked(tmp_path, ".env", line, text) == (shown or text)


def test_a_file_that_appears_or_changes_after_a_search_counts(tmp_path, monkeypatch):
    (tmp_path / "api").mkdir()
    later = time.time_ns() + 60 * 10**9
    monkeypatch.setattr(time, "time_ns", lambda: later)
    assert Secrets(tmp_path).mask(SECRET) == SECRET
    assert masked(tmp_path, "api/.env", "STRIPE=other", SECRET) == SECRET
    os.utime(tmp_path / "api", ns=(later - 30 * 10**9,) * 2)  # The clock may not have ticked.
    assert masked(tmp_path, "api/.env", f"STRIPE={SECRET}", SECRET) == "***"
