"""Old tests that follow a function which now hands over its result in another manner."""

import shutil

import pytest

from tests.conftest import require
from tests.examine.shop import OLD_TESTS, SOURCE, judged, lay_out

pytestmark = pytest.mark.needs_sandbox

PYTHON = (
    {
        SOURCE: "def evens(n):\n    return [2 * i for i in range(n)]\n",
        OLD_TESTS: "from shop import cart\n\nSIZE = 2\n\n\ndef test_evens():\n"
        "    assert cart.evens(SIZE) == [0, 2]\n",
    },
    None,
)
NODE = (
    {
        "app.js": "exports.fee = function (n) { return n >= 50 ? 0 : 4 }\n",
        "app.test.js": "const test = require('node:test'), assert = require('assert')\n"
        "const { fee } = require('./app')\nconst FREE = 50\n"
        "test('is free', () => { assert.strictEqual(fee(FREE), 0) })\n",
    },
    "node --test",
)
GO = (
    {
        "go.mod": "module app\n\ngo 1.18\n",
        "app.go": 'package app\n\nimport (\n\t"errors"\n\t"fmt"\n)\n\n'
        'var ErrNone = errors.New(fmt.Sprint("none"))\n\n'
        "func Find(n int) error {\n\treturn ErrNone\n}\n",
        "app_test.go": 'package app\n\nimport (\n\t"testing"\n)\n\nfunc TestFind(t *testing.T) {\n'
        "\tif err := Find(1); err != ErrNone {\n\t\tt.Fatal(err)\n\t}\n}\n",
    },
    "go test ./...",
)
YIELDS = (SOURCE, "return [2 * i for i in range(n)]", "yield from range(0, 2 * n, 2)")
COLLECTS = (OLD_TESTS, "cart.evens(SIZE)", "list(cart.evens(SIZE))")
WAITS = ("app.js", "function", "async function")
AWAITS = ("app.test.js", "() => { assert.strictEqual(", "async () => { assert.strictEqual(await ")
REGRESSES = ("app.js", ">=", ">")
WRAPS = ("app.go", "return ErrNone", 'return fmt.Errorf("%d: %w", n, ErrNone)')
IMPORTS = ("app_test.go", '"testing"', '"errors"\n\t"testing"')
CASES = {
    "collects": ("SHIP", PYTHON, YIELDS, COLLECTS),
    "collects what is no longer a list": (
        "FIX",
        PYTHON,
        (SOURCE, "[2 * i for i in range(n)]", "iter([0, 2])\n\n\ndef _odds():\n    yield 1"),
        COLLECTS,
    ),
    "awaits": ("SHIP", NODE, WAITS, AWAITS),
    "awaits and loosens": (
        "FIX",
        NODE,
        WAITS,
        REGRESSES,
        AWAITS,
        ("app.test.js", "strictEqual(await fee(FREE), 0)", "ok(await fee(FREE) >= 0)"),
    ),
    "awaits and dodges": ("FIX", NODE, WAITS, REGRESSES, AWAITS, ("app.test.js", "= 50", "= 60")),
    "unwraps": (
        "SHIP",
        GO,
        WRAPS,
        IMPORTS,
        ("app_test.go", "err != ErrNone", "!errors.Is(err, ErrNone)"),
    ),
    "accepts any error": ("FIX", GO, WRAPS, ("app_test.go", "err != ErrNone", "err == nil")),
}


@pytest.mark.parametrize("name", CASES)
def test_a_test_may_follow_and_do_no_more(project, name):
    expected, (files, command), *edits = CASES[name]
    if command:
        program = command.split()[0]
        require(shutil.which(program), program)
        project.write(files)
        project.open_run(command)
    else:
        lay_out(project, files)
    for edit in edits:
        project.replace(*edit)
    verdict, *kinds = judged(project).split()
    assert verdict == expected
    assert ("behaviour_changed" if expected == "SHIP" else "test_weakened!") in kinds
