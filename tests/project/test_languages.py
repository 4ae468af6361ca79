"""What the classifiers know of languages and runners, and that they agree."""

import subprocess
import sys
from pathlib import Path

import pytest
import tree_sitter

from loopjudge.languages.names import LANGUAGES, SUFFIXES, files_like, language_of
from loopjudge.project.classify.exempt import languages_run_by
from loopjudge.project.classify.generated import is_source
from loopjudge.project.classify.protected import holds_tests, is_protected_by_default
from loopjudge.runners import formats
from loopjudge.runners.ids import is_in_unit
from tests.examine.shop import judged
from tests.real_project import PYTHON

RUNNERS_OF_ANY_LANGUAGE = {"tap", "prove", "bats", "ctest"}
UNSUPPORTED = {"php", "elixir", "csharp"}


@pytest.mark.parametrize("name", formats.SIGNS)
def test_every_format_has_decided_its_languages(name):
    languages = formats.load(name).languages
    if name in RUNNERS_OF_ANY_LANGUAGE:
        assert languages is None
    else:
        assert languages
        assert set(languages) <= set(LANGUAGES) | UNSUPPORTED


@pytest.mark.parametrize(
    ("runner", "languages"),
    [
        ("jasmine", {"javascript"}),
        ("deno", {"javascript"}),
        ("pytest+go-json", {"python", "go"}),
        ("bats", None),
        ("pytest+script", None),
        ("junit", None),
        (None, None),
    ],
)
def test_a_runner_tells_which_languages_its_tests_reach(runner, languages):
    assert languages_run_by(runner) == languages


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_every_suffix_is_known_wherever_files_are_told_apart(suffix):
    path = f"shop/snapshots/cart{suffix}"
    assert language_of(path)
    assert is_source(path)
    assert not is_protected_by_default(path)
    unit = "shop/snapshots" if files_like(path).are_compiled_by_folder else path
    assert is_in_unit(path, unit)


@pytest.mark.parametrize(
    "path",
    [
        "test_cart.py",
        "cart_test.go",
        "tests/cart.rs",
        "CartTest.java",
        "cart_spec.rb",
        "cart.test.mts",
        "cart/spec.js",
        "spec/CartSpec.js",
        "packages/shop/spec/models/CartSpec.mjs",
    ],
)
def test_a_file_of_tests_is_protected(path):
    assert holds_tests(path)
    assert is_protected_by_default(path)


@pytest.mark.parametrize("path", ["src/OpenApiSpec.ts", "src/inspec.js", "src/pytest.py", "go"])
def test_source_with_a_similar_name_is_not(path):
    assert not is_protected_by_default(path)


@pytest.mark.parametrize("language", LANGUAGES.values(), ids=LANGUAGES)
def test_every_node_that_a_language_names_is_in_its_grammar(language):
    known = set()
    for suffix in language.files.suffixes:
        grammar = tree_sitter.Language(language.grammar(suffix[1:]))
        known |= {grammar.node_kind_for_id(number) for number in range(grammar.node_kind_count)}
    named = set().union(*language.nodes, language.functions, language.classes, language.blocks)
    assert named - known == set()


def test_telling_files_apart_loads_no_parser():
    code = "import sys, loopjudge.project.classify.generated; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "tree_sitter" not in done.stdout


def test_a_stub_does_not_ship_under_jasmine(project):
    log = Path(__file__).parents[1] / "runners/fixtures/jasmine/fixed.txt"
    source = "exports.total = (prices) => prices.length;\n"
    project.write(
        {
            "lib/cart.js": source,
            "spec/CartSpec.js": "it('totals', () => expect(cart.total([])).toBe(0));\n",
            "spec/jasmine.txt": log.read_text("utf-8"),
        }
    )
    project.open_run(f"{PYTHON} -c \"print(open('spec/jasmine.txt').read())\"")
    stub = "exports.tax = () => { throw new Error('not implemented'); };\n"
    project.write({"lib/cart.js": source + stub})
    assert "stub!" in judged(project).split()
