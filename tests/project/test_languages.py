"""What the classifiers know of languages and runners, and that they agree."""

import pytest

from loopjudge.languages.names import language_of
from loopjudge.project.classify.exempt import languages_run_by
from loopjudge.runners import formats

RUNNERS_OF_ANY_LANGUAGE = {"tap", "prove", "bats", "ctest"}
UNSUPPORTED = {"php", "elixir", "csharp"}


@pytest.mark.parametrize("name", formats.SIGNS)
def test_every_format_has_decided_its_languages(name):
    languages = formats.load(name).languages
    if name in RUNNERS_OF_ANY_LANGUAGE:
        assert languages is None
    else:
        supported = {
            language_of(f"a.{suffix}") for suffix in ("py", "js", "go", "rs", "java", "rb")
        }
        assert languages
        assert set(languages) <= supported | UNSUPPORTED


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
