import inspect
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest

from tests import machines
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


@cache
def sandbox_on(machine):
    with ThreadPoolExecutor(1, initializer=machines.limit, initargs=[machine]) as thread:
        return thread.submit(machines.sandbox_here).result()


def require(condition, what):
    """`.ci/run` has everything, so there nothing may skip."""
    if not condition:
        is_required = os.environ.get("LOOPJUDGE_REQUIRE_TOOLCHAINS")
        (pytest.fail if is_required else pytest.skip)(f"needs {what}")


@pytest.fixture(params=["overlay", "container"])
def machine(request):
    """The test runs once with the overlay, and once as in a container, with Landlock."""
    is_linux = sys.platform == "linux"
    if request.param == "overlay":
        require(is_linux and sandbox_on("overlay") == "an overlay", "a sandbox: namespaces")
    elif request.param == "container":
        require(is_linux and sandbox_on("container"), "a sandbox: Landlock")
    elif not is_linux:
        pytest.skip("only Linux can play a machine with no sandbox")
    return request.param


def pytest_runtest_setup(item):
    if item.get_closest_marker("needs_sandbox"):
        require(sandbox_on("as it is"), "a sandbox, and none works on this machine")


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """The limits of a `machine` cannot be lifted again, so its test gets a thread of its own."""
    if "machine" not in pyfuncitem.funcargs:
        return None
    names = inspect.signature(pyfuncitem.obj).parameters
    limits = [pyfuncitem.funcargs["machine"]]
    with ThreadPoolExecutor(1, initializer=machines.limit, initargs=limits) as thread:
        thread.submit(
            pyfuncitem.obj, **{name: pyfuncitem.funcargs[name] for name in names}
        ).result()
    return True
