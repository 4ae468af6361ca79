"""Every secret here is made up."""

import os
import stat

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
