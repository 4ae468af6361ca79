import os
import tempfile

import pytest

from tests.real_project import Project


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty project, with a folder of its own for scratch copies."""
    (tmp_path / "temp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temp"))
    for name in [name for name in os.environ if name.startswith("PYTEST_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    return Project(tmp_path / "project")
