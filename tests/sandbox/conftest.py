import pytest


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A home of the test's own, with one file of value."""
    folder = tmp_path / "home"
    (folder / "notes").mkdir(parents=True)
    (folder / "notes/thesis.md").write_text("mine")
    monkeypatch.setenv("HOME", str(folder))
    return folder
