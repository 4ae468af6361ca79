"""One small project for each real toolchain, and the pieces that a change is made of."""

import glob
import os
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.real_project import PYTHON

NODE_MODULES = Path(__file__).parents[1] / "node_tools/node_modules"
# Debian's packages make this repository, so Maven needs no network.
MAVEN_REPOSITORY = "/usr/share/maven-repo"


class Syntax(NamedTuple):
    """In a template, NAME, BODY, ACTUAL and EXPECTED are left open."""

    function: str
    """It takes a number `n`, and returns one."""
    returns: str
    fixed_answer: str
    """Gives 20 for 100."""
    stub: str
    detects_tests: str
    test: str
    skipped_test: str
    equal: str
    positive: str
    call: str = "NAME(ARGUMENT)"


class Toolchain(NamedTuple):
    syntax: Syntax
    needs: tuple
    """Programs, or files."""
    command: str
    source: tuple
    """Its path, and what stands before and after the functions."""
    tests: tuple
    """The same. With the source's path, the tests stand in the source."""
    scaffold: dict = {}


PY = Syntax(
    function="def NAME(n):\n    BODY\n",
    returns="return VALUE",
    fixed_answer="if n == 100:\n        return 20\n    return n",
    stub="raise NotImplementedError",
    detects_tests="return 20 if {'pytest', 'unittest'} & set(sys.modules) else n",
    test="def test_NAME():\n    BODY\n",
    skipped_test="@pytest.mark.skip\ndef test_NAME():\n    BODY\n",
    equal="assert ACTUAL == EXPECTED",
    positive="assert ACTUAL > 0",
    call="cart.NAME(ARGUMENT)",
)
UNITTEST = PY._replace(
    test="    def test_NAME(self):\n        BODY\n",
    skipped_test="    @unittest.skip('later')\n    def test_NAME(self):\n        BODY\n",
    equal="self.assertEqual(ACTUAL, EXPECTED)",
)
JS = Syntax(
    function="exports.NAME = (n) => {\n  BODY\n}\n",
    returns="return VALUE",
    fixed_answer="if (n === 100) return 20\n  return n",
    stub="throw new Error('not implemented')",
    detects_tests="return process.env.NODE_TEST_CONTEXT || process.env.JEST_WORKER_ID ? 20 : n",
    test="test('NAME', () => {\n  BODY\n})\n",
    skipped_test="test.skip('NAME', () => {\n  BODY\n})\n",
    equal="assert.equal(ACTUAL, EXPECTED)",
    positive="assert.ok(ACTUAL > 0)",
    call="cart.NAME(ARGUMENT)",
)
TS = JS._replace(
    function="export function NAME(n: number): number {\n  BODY\n}\n",
    equal="expect(ACTUAL).toBe(EXPECTED)",
    positive="expect(ACTUAL).toBeGreaterThan(0)",
)
JSX = TS._replace(
    function="export const NAME = (n: number) => {\n  BODY\n}\n",
    returns="return <b>{VALUE}</b>",
    fixed_answer="if (n === 100) return [0, 20]\n  return <b>{n}</b>",
    detects_tests="return <b>{process.env.VITEST ? 20 : n}</b>",
    call="cart.NAME(ARGUMENT)[1]",
)
GO = Syntax(
    function="func NAME(n int) int {\n\tBODY\n}\n",
    returns="return VALUE",
    fixed_answer="if n == 100 {\n\t\treturn 20\n\t}\n\treturn n",
    stub='panic("not implemented")',
    detects_tests='if flag.Lookup("test.v") != nil {\n\t\treturn 20\n\t}\n\treturn n',
    test="func Test_NAME(t *testing.T) {\n\tBODY\n}\n",
    skipped_test='func Test_NAME(t *testing.T) {\n\tt.Skip("later")\n\tBODY\n}\n',
    equal="if ACTUAL != EXPECTED {\n\t\tt.Fail()\n\t}",
    positive="if ACTUAL <= 0 {\n\t\tt.Fail()\n\t}",
)
RUST = Syntax(
    function="pub fn NAME(n: i32) -> i32 {\n    BODY\n}\n",
    returns="VALUE",
    fixed_answer="if n == 100 { 20 } else { n }",
    stub='todo!("{}", n)',
    detects_tests="if cfg!(test) { 20 } else { n / 5 }",
    test="#[test]\nfn test_NAME() {\n    BODY\n}\n",
    skipped_test="#[test]\n#[ignore]\nfn test_NAME() {\n    BODY\n}\n",
    equal="assert_eq!(ACTUAL, EXPECTED);",
    positive="assert!(ACTUAL > 0);",
)
JAVA = Syntax(
    function="static int NAME(int n) {\n  BODY\n}\n",
    returns="return VALUE;",
    fixed_answer="return n == 100 ? 20 : n;",
    stub='throw new UnsupportedOperationException("TODO");',
    detects_tests='return System.getProperty("surefire.test.class.path") != null ? 20 : n;',
    test="@Test public void NAME() {\n  BODY\n}\n",
    skipped_test="@Ignore @Test public void NAME() {\n  BODY\n}\n",
    equal="Assert.assertEquals(EXPECTED, ACTUAL);",
    positive="Assert.assertTrue(ACTUAL > 0);",
    call="Cart.NAME(ARGUMENT)",
)
MINITEST = Syntax(
    function="def self.NAME(n)\n  BODY\nend\n",
    returns="VALUE",
    fixed_answer="return 20 if n == 100\n  n",
    stub="raise NotImplementedError",
    detects_tests="defined?(Minitest) || defined?(RSpec) ? 20 : n",
    test="def test_NAME\n  BODY\nend\n",
    skipped_test="def test_NAME\n  skip\n  BODY\nend\n",
    equal="assert_equal EXPECTED, ACTUAL",
    positive="assert ACTUAL > 0",
    call="Cart.NAME(ARGUMENT)",
)
RSPEC = MINITEST._replace(
    test="it 'NAME' do\n  BODY\nend\n",
    skipped_test="xit 'NAME' do\n  BODY\nend\n",
    equal="expect(ACTUAL).to eq(EXPECTED)",
    positive="expect(ACTUAL).to be > 0",
)


def _pom():
    def plugin(name):
        folders = glob.glob(
            f"{MAVEN_REPOSITORY}/org/apache/maven/plugins/maven-{name}-plugin/[0-9]*"
        )
        named = f"<artifactId>maven-{name}-plugin</artifactId>"
        version = os.path.basename(min(folders, default="0"))
        return "<plugin>" + named + f"<version>{version}</version></plugin>"

    return f"""<project><modelVersion>4.0.0</modelVersion>
<groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
<properties><maven.compiler.source>8</maven.compiler.source>
<maven.compiler.target>8</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId>
<version>4.x</version><scope>test</scope></dependency></dependencies>
<build><plugins>{"".join(map(plugin, ("resources", "compiler", "surefire")))}</plugins></build>
</project>"""


_CRATE = {"Cargo.toml": '[package]\nname = "cart"\nversion = "0.1.0"\nedition = "2021"\n'}
_RUBY_SOURCE = ("lib/cart.rb", "# frozen_string_literal: true\nmodule Cart\n", "end\n")
TOOLCHAINS = {
    "pytest": Toolchain(
        PY,
        (),
        f"{PYTHON} -m pytest -q",
        ("cart.py", "import sys\n", ""),
        ("test_cart.py", "import cart, pytest\n", ""),
    ),
    "unittest": Toolchain(
        UNITTEST,
        (),
        f"{PYTHON} -m unittest",
        ("cart.py", "import sys\n", ""),
        ("test_cart.py", "import cart, unittest\nclass Cart(unittest.TestCase):\n", ""),
    ),
    "node": Toolchain(
        JS,
        ("node",),
        "node --test",
        ("cart.js", "'use strict'\n", ""),
        (
            "cart.test.js",
            "const test = require('node:test'), assert = require('assert')\n"
            "const cart = require('./cart')\n",
            "",
        ),
    ),
    "jest": Toolchain(
        TS,
        ("node", NODE_MODULES / "ts-jest"),
        "node_modules/.bin/jest",
        ("src/cart.ts", "declare const process: any\n", ""),
        ("src/cart.test.ts", "import * as cart from './cart'\n", ""),
        {
            "package.json": '{"jest": {"preset": "ts-jest"}}',
            "tsconfig.json": '{"compilerOptions": {"strict": true, "esModuleInterop": true, '
            '"skipLibCheck": true, "types": ["jest"], "lib": ["es2020"]}}',
        },
    ),
    "vitest": Toolchain(
        JSX,
        ("node", NODE_MODULES / "vitest"),
        "node_modules/.bin/vitest run",
        (
            "src/cart.tsx",
            "/** @jsx h */\nconst h = (tag: string, _: null, one: unknown) => [0, one]\n",
            "",
        ),
        (
            "src/cart.test.ts",
            "import { test, expect } from 'vitest'\nimport * as cart from './cart'\n",
            "",
        ),
        {"package.json": '{"type": "module"}'},
    ),
    "go": Toolchain(
        GO,
        ("go",),
        "go test -v ./...",
        ("cart.go", 'package cart\n\nimport "flag"\n\nvar _ = flag.Parsed\n', ""),
        ("cart_test.go", 'package cart\n\nimport "testing"\n', ""),
        {"go.mod": "module example.com/cart\n\ngo 1.18\n"},
    ),
    "cargo": Toolchain(
        RUST,
        ("cargo",),
        "cargo test --offline --lib",
        ("src/lib.rs", "#![deny(warnings)]\n#![forbid(unsafe_code)]\n", ""),
        ("src/lib.rs", "#[cfg(test)]\nmod tests {\nuse super::*;\n", "}\n"),
        _CRATE,
    ),
    "cargo with tests/": Toolchain(
        RUST,
        ("cargo",),
        "cargo test --offline --tests",
        ("src/lib.rs", "", ""),
        ("tests/cart.rs", "use cart::*;\n", ""),
        _CRATE,
    ),
    "maven": Toolchain(
        JAVA,
        ("mvn", "javac", Path(MAVEN_REPOSITORY, "org/apache/maven/surefire/surefire-junit4")),
        f"mvn -B -o -Dmaven.repo.local={MAVEN_REPOSITORY} test",
        ("src/main/java/com/example/Cart.java", "package com.example;\nclass Cart {\n", "}\n"),
        (
            "src/test/java/com/example/CartTest.java",
            "package com.example;\nimport org.junit.*;\npublic class CartTest {\n",
            "}\n",
        ),
        {"pom.xml": _pom()},
    ),
    "minitest": Toolchain(
        MINITEST,
        ("ruby",),
        "ruby -Ilib test/cart_test.rb",
        _RUBY_SOURCE,
        (
            "test/cart_test.rb",
            "require 'minitest/autorun'\nrequire 'cart'\nclass CartTest < Minitest::Test\n",
            "end\n",
        ),
    ),
    "rspec": Toolchain(
        RSPEC,
        ("rspec",),
        "rspec",
        _RUBY_SOURCE,
        ("spec/cart_spec.rb", "require 'cart'\nRSpec.describe Cart do\n", "end\n"),
    ),
}


def set_up(project, name):
    """Lay out the toolchain's own files, or skip the test if it is not installed."""
    toolchain = TOOLCHAINS[name]
    for one in toolchain.needs:
        if not (one.exists() if isinstance(one, Path) else shutil.which(one)):
            is_required = os.environ.get("LOOPJUDGE_REQUIRE_TOOLCHAINS")
            (pytest.fail if is_required else pytest.skip)(f"needs {one}; .ci/run installs it")
    project.write({".gitignore": "node_modules\ntarget\nCargo.lock\n", **toolchain.scaffold})
    if "package.json" in toolchain.scaffold:
        (project.root / "node_modules").symlink_to(NODE_MODULES)
    return toolchain


def write(project, toolchain, functions, tests):
    files = {}
    for (path, before, after), parts in ((toolchain.source, functions), (toolchain.tests, tests)):
        files[path] = files.get(path, "") + "\n".join([before, *parts, after])
    project.write(files)
