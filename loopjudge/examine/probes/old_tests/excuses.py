"""Why a test that looks weakened may not be. The excuses that cost a run come last."""

from dataclasses import replace

from loopjudge.change.gains import only_gained_around_tests
from loopjudge.change.kept_checks import has_only_lost_parts, helper_keeps_its_checks
from loopjudge.change.manners import only_follows_a_manner
from loopjudge.change.tests import Located
from loopjudge.examine.context import Context
from loopjudge.examine.probes.old_tests import adapting
from loopjudge.examine.probes.old_tests.blame import follow_pinned_edits
from loopjudge.examine.probes.old_tests.dropped import find_dropped_subjects
from loopjudge.examine.probes.old_tests.original_form import OriginalRun
from loopjudge.examine.probes.old_tests.row import OldTest, Today, kind_of
from loopjudge.examine.probes.old_tests.set_up import still_check_the_code
from loopjudge.examine.probes.old_tests.today import OnOldSource
from loopjudge.project.classify.protected import holds_tests
from loopjudge.text import one_line


def with_excuses(
    context: Context,
    original: OriginalRun,
    on_old_source: OnOldSource,
    found: dict[Located, OldTest],
) -> dict[Located, OldTest]:
    """The rows, amended for tests that are gone, or now pass with and without the change."""
    code, rows = context.code, dict(found)
    new_form = {old: new for old, new in code.tests if old in rows and new}

    def forms(today: Today) -> list[tuple[Located, Located]]:
        return [
            (old, new_form[old]) for old in rows if rows[old].today == today and old in new_form
        ]

    def excuse(old: Located, today: Today) -> None:
        rows[old] = replace(rows[old], today=today)

    pinned = forms("fails_on_baseline")
    for old, row in found.items():
        if row.today != "gone" or (row.ids and row.before != "passed"):
            continue
        if not row.removed_name and adapting.has_a_successor(code, old, row.place.detail):
            excuse(old, "fails_on_baseline")
        elif row.ids and adapting.was_merged(old, pinned):
            excuse(old, "adapted")

    loosened = forms("passes_on_baseline")
    heirs = list(filter(on_old_source.fails, code.new_tests)) if loosened else []
    for old, new in loosened:
        if adapting.was_split(code, old, new, rows[old].ids, heirs) or (
            only_follows_a_manner(code, old, new) and _has_its_set_up(context, original, new)
        ):
            excuse(old, "adapted")

    unchanged = still_check_the_code(context, original, forms("passes_on_baseline"))
    for old, new in forms("passes_on_baseline"):
        if new in unchanged:
            excuse(old, "unchanged")

    held = [pair for pair in forms("passes_on_baseline") if _may_have_followed(rows[pair[0]])]
    for old in follow_pinned_edits(context, original, held, rows):
        excuse(old, "adapted")

    shorter = [
        old for old, new in forms("passes_on_baseline") if has_only_lost_parts(code, old, new)
    ]
    lost = [
        old
        for old, row in rows.items()
        if (row.today == "gone" or old in shorter) and row.original != "passes"
        if row.before == "passed" and not row.removed_name
    ]
    for old, name in find_dropped_subjects(context, on_old_source, lost).items():
        rows[old] = replace(rows[old], removed_name=one_line(name))
    return rows


def _has_its_set_up(context: Context, original: OriginalRun, test: Located) -> bool:
    """What else it uses is not new, and has lost no word and no check."""
    code = context.code
    return all(map(holds_tests, original.added)) and all(
        only_gained_around_tests(code, path) and helper_keeps_its_checks(code, path, test)
        for path in original.changed
        if path == test.path or not holds_tests(path)
    )


def _may_have_followed(row: OldTest) -> bool:
    """It would bar SHIP, and we never saw it fail."""
    return kind_of(row) == "test_weakened" and row.before == "passed" and not row.seen_failing
