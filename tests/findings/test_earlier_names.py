"""Settings and flags that use the names of an earlier release."""

from typing import get_args

import pytest

from loopjudge.config import parse_config
from loopjudge.errors import InputError
from loopjudge.findings.kinds import KINDS, RENAMED, FindingKind
from tests.support import loopjudge


@pytest.mark.parametrize(
    ("text", "levels"),
    [
        ("[evidence]\nstrict = false", {}),
        ("[evidence]\nstrict = true", {"behaviour_changed": "bar", "tests_removed": "bar"}),
        (
            "[evidence]\nstrict = true\n[findings]\ntests_removed = 'off'",
            {"behaviour_changed": "bar", "tests_removed": "off"},
        ),
        ("[findings]\noriginal_not_run = 'note'", {}),
        ("[findings]\nfailing_test_skipped = 'off'\ntest_weakened = 'off'", {}),
        (
            "[findings]\noriginal_not_run = 'note'\nchange_not_examined = 'off'",
            {"change_not_examined": "note"},
        ),
        (
            "[findings]\nfailing_test_skipped = 'note'\ntest_weakened = 'off'\n"
            "failing_test_rewritten = 'off'",
            {"test_weakened": "note"},
        ),
        (
            "[findings]\ntest_weakened = 'note'\nfailing_test_rewritten = 'bar'",
            {"test_weakened": "bar"},
        ),
    ],
)
def test_stored_settings_keep_their_meaning_and_the_stricter_level_wins(text, levels):
    assert parse_config(text, "config.toml").findings == levels


@pytest.mark.parametrize(
    "text", ["[evidence]\nstrict = 1", "[findings]\noriginal_not_run = []\ntest_weakened = 'bar'"]
)
def test_a_wrong_value_under_an_earlier_name_is_still_refused(text):
    with pytest.raises(InputError, match=r"config\.toml"):
        parse_config(text, "config.toml")


@pytest.mark.parametrize("name", RENAMED)
def test_as_a_flag_it_is_an_error_that_gives_the_new_name(project, name):
    done = loopjudge("start", "--allow", name, cwd=project.root)
    assert (done.returncode, f"`{RENAMED[name]}`" in done.stderr) == (1, True)


def test_help_gives_each_kind_with_its_sentence():
    shown = " ".join(loopjudge("start", "--help").stdout.split())
    assert list(KINDS) == list(get_args(FindingKind))
    assert all(f"{name} {kind.sentence}" in shown for name, kind in KINDS.items())


def test_a_bad_level_is_reported_under_the_name_that_the_file_has():
    with pytest.raises(InputError, match=r"findings\.failing_test_skipped: .* 'note'"):
        parse_config("[findings]\nfailing_test_skipped = 'warn'", "config.toml")
