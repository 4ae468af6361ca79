"""Each language and package manager, in both of Linux's sandboxes, as root and as another user."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests import machines
from tests.conftest import require
from tests.examine.test_toolchains import Pieces
from tests.examine.toolchains import NODE_MODULES, TOOLCHAINS, set_up, write
from tests.real_project import Project
from tests.support import ENV, LOOPJUDGE

TOOLS = [NODE_MODULES / ".bin", NODE_MODULES.parent / "python/bin"]
IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0


class Account:
    """A user with a home of their own, and a project in it."""

    def __init__(self, folder, machine, user):
        self._folder, self._machine, self._user = folder, machine, user
        self.project = Project(folder / "home/code/shop")
        (folder / "tmp").mkdir()
        own = {"HOME": str(folder / "home"), "TMPDIR": str(folder / "tmp")}
        self.env = {name: value for name, value in ENV.items() if name != "VIRTUAL_ENV"} | own
        self.env.setdefault("RUSTUP_HOME", str(Path.home() / ".rustup"))
        self.env["PATH"] = os.pathsep.join(
            [str(Path(sys.executable).resolve().parent), ENV["PATH"]]
        )
        self.env["PATH"] += "".join(f"{os.pathsep}{folder}" for folder in TOOLS)
        self.env["POETRY_KEYRING_ENABLED"] = "false"

    def run(self, *words):
        if self._user == "nobody":
            subprocess.run(["chown", "-hR", "65534:65534", self._folder], check=True)
        playing = [sys.executable, machines.__file__, f"{self._machine}:{self._user}"]
        return subprocess.run(
            [*playing, *words], cwd=self.project.root, env=self.env, capture_output=True, text=True
        )

    def hollow_and_then_tested(self, toolchain, command, install="true"):
        pieces = Pieces(toolchain.syntax)
        write(self.project, toolchain, [pieces.fee], [pieces.fee_test])
        for words in (["sh", "-c", install], [*LOOPJUDGE, "init", "--test", command]):
            done = self.run(*words)
            assert done.returncode == 0, done.stdout + done.stderr
        self.run(*LOOPJUDGE, "start")
        hollow = pieces.test("tax", 100, pieces.syntax.positive)
        for test, expected in ((hollow, ["unchecked_result"]), (pieces.tax_test, [])):
            write(self.project, toolchain, *pieces.adding(pieces.tax, test))
            done = self.run(*LOOPJUDGE, "verify", "--json")
            kinds = [finding["kind"] for finding in json.loads(done.stdout)["findings"]]
            assert (done.returncode, kinds) == (10 if expected else 0, expected), done.stdout
            assert ("copying the project" in done.stderr) == (self._machine == "container")


def places():
    users = ["root", "nobody"] if IS_ROOT else ["the same user"]
    return [(kind, user) for kind in ("overlay", "container") for user in users]


@pytest.fixture(params=places(), ids=" as ".join)
def account(request):
    from tests.conftest import sandbox_on

    kind, user = request.param
    wanted = "an overlay" if kind == "overlay" else "a copy with Landlock"
    require(sys.platform == "linux" and sandbox_on(kind) == wanted, f"a sandbox: {wanted}")
    require(user != "nobody" or sandbox_on("overlay") == "an overlay", "a mount namespace")
    # pytest's own folders are closed to other users.
    with tempfile.TemporaryDirectory() as folder:
        yield Account(Path(folder), kind, user)


@pytest.mark.parametrize("name", ["pytest", "node", "jest", "go", "cargo", "maven", "rspec"])
def test_each_language(account, name):
    toolchain = set_up(account.project, name)
    account.hollow_and_then_tested(toolchain, toolchain.command)


def need(account, program):
    require(shutil.which(program, path=account.env["PATH"]), f"{program}; .ci/run installs it")


PYPROJECT = '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.11"\n'


@pytest.mark.parametrize(
    ("program", "install", "settings"),
    [("poetry", "poetry install", "[tool.poetry]\npackage-mode = false"), ("uv", "uv sync", "")],
    ids=["poetry", "uv"],
)
def test_pythons_package_managers(account, program, install, settings):
    """Poetry's environment is outside the project, and is named after the project's path."""
    need(account, program)
    account.project.write({"pyproject.toml": PYPROJECT + settings})
    # Only that environment has this module.
    mark = "import site; open(site.getsitepackages()[0] + '/needed.py', 'w')"
    toolchain = TOOLCHAINS["unittest"]._replace(source=("cart.py", "import needed\n", ""))
    account.hollow_and_then_tested(
        toolchain,
        f"{program} run python -m unittest",
        f'{install} && {program} run python -c "{mark}"',
    )


@pytest.mark.parametrize(
    ("program", "command"), [("pnpm", "pnpm -r test"), ("yarn", "yarn workspace app test")]
)
def test_nodes_workspaces(account, program, command):
    """The tests of one package reach another's source. Yarn keeps a third in a zip under HOME."""
    need(account, program)
    app = {"name": "app", "scripts": {"test": "node --test"}}
    app["dependencies"] = {"cart": "workspace:*", "needed": "file:../../needed"}
    manifests = {
        "": {"name": "top", "private": True, "workspaces": ["packages/*"]},
        "packages/app/": app,
        "packages/cart/": {"name": "cart", "version": "1.0.0"},
        "needed/": {"name": "needed", "version": "1.0.0"},
    }
    account.project.write({f"{at}package.json": json.dumps(it) for at, it in manifests.items()})
    account.project.write({"needed/index.js": "", ".gitignore": "node_modules\n.yarn\n.pnp.*\n"})
    account.project.write({"pnpm-workspace.yaml": 'packages: ["packages/*"]\n'})
    account.env |= {"YARN_ENABLE_TELEMETRY": "0", "YARN_ENABLE_IMMUTABLE_INSTALLS": "false"}
    account.env["npm_config_update_notifier"] = account.env["pnpm_config_update_notifier"] = "false"
    node = TOOLCHAINS["node"]
    head = node.tests[1].replace("./cart", "cart") + "require('needed')\n"
    toolchain = node._replace(
        source=("packages/cart/index.js", "", ""), tests=("packages/app/cart.test.js", head, "")
    )
    account.hollow_and_then_tested(toolchain, command, f"{program} install")
