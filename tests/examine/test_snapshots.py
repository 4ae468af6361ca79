"""A snapshot is part of its file of tests, and no reason to run the others again."""

import pytest

from loopjudge.project.classify.protected import file_of_tests
from tests.examine.shop import judged
from tests.examine.toolchains import set_up

SNAPSHOT = "src/__snapshots__/page.test.js.snap"
HEADER = "// Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html"
HEAD = "import { test, expect } from 'vitest'\n"


@pytest.mark.parametrize(
    ("path", "owner"),
    [
        (SNAPSHOT, "src/page.test.js"),
        ("__snapshots__/test_page.ambr", "test_page.py"),
        ("__snapshots__/test_page/test_title.html", "test_page.py"),
        ("__snapshots__/page.test.js.snap", None),
        ("__snapshots__/page.ambr", None),
        ("src/page.test.js.snap", None),
    ],
)
def test_whose_snapshot_it_is(path, owner):
    assert file_of_tests(path, {"src/page.test.js", "test_page.py", "page.py"}) == owner


def page(title):
    return {
        "src/page.js": f"export const page = () => '{title}'\n",
        SNAPSHOT: f'{HEADER}\n\nexports[`page 1`] = `"{title}"`;\n',
    }


@pytest.mark.needs_sandbox
def test_only_its_own_tests_are_run(project):
    toolchain = set_up(project, "vitest")
    test = "import { page } from './page'\ntest('page', () => expect(page()).toMatchSnapshot())\n"
    other = "test('other', () => expect('a'.length).toBe(1))\n"
    project.write({**page("Shop"), "src/page.test.js": HEAD + test, "src/b.test.js": HEAD + other})
    project.open_run(toolchain.command)
    project.write(page("Cart"))
    assert judged(project) == "SHIP behaviour_changed"
    assert [line for line in project.told[1:] if "some tests" not in line] == []
