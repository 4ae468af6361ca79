"""A history as a web page."""

import json
import shutil
from html.parser import HTMLParser

import pytest

from loopjudge.history.page import render_page
from loopjudge.history.read import read_history
from tests.support import loopjudge, require_fit

MARKUP = '"></style></title><script>alert(1)</script><img src=x onerror=alert(1)>'


class Page(HTMLParser):
    def __init__(self, loop, project="shop"):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(render_page(read_history(loop.paths, None), project))

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data

    def values(self, attribute):
        return [attributes[attribute] for _, attributes in self.tags if attribute in attributes]


def test_it_shows_scores_recurrence_findings_and_overrides(loop):
    loop.round("AC-1: returns 500", score=25)
    loop.paths.config.write_text("[rule]\nship_score = 1")
    second = loop.round("AC-1", score=75)
    assert not Page(loop).values("cy")  # Two rounds are no trend.
    loop.round("AC-1", score=50)
    loop.override("SHIP", "a known fault")
    page = Page(loop)
    assert page.values("cy")[3:] == ["75.00%", "25.00%", "50.00%"]
    assert "Failed in 1-3; recurred in 2-3" in page.values("title")
    for said in (second.reasoning, second.findings[0].detail, "returns 500", "a known fault"):
        assert said in page.text
    assert "Override of EVOLVE" in page.text


def test_it_leads_with_the_task_and_what_to_do_and_charts_what_is_in_the_way(loop):
    loop.paths.config.write_text('[task]\nfile = "PLAN.md"\n[rule]\nmax_iterations = 3')
    (loop.root / "PLAN.md").write_text("- [ ] tax\n- [ ] fees\n")
    loop.round("AC-1", "AC-2", score=99)
    (loop.root / "PLAN.md").write_text("- [x] tax\n- [ ] fees\n")
    loop.round(score=99)
    loop.round(score=99)
    page = Page(loop)
    order = [page.text.index(said) for said in ("Look at fees", "1 of 2 items met", "In the way")]
    assert order == sorted(order)
    bars = [(bar["class"], bar["height"]) for tag, bar in page.tags if tag == "rect"]
    assert bars == [("failing", "50.00%"), ("items", "50.00%"), *[("items", "25.00%")] * 2]
    assert "Score by round" not in page.text


def test_all_runs_are_listed_though_one_journal_is_damaged(loop):
    for fields in ({}, {}, {"safety_issues": ["leak"]}):
        loop.round(**fields)
    loop.paths.journal(2).write_text("?\n")
    runs = json.loads(loopjudge("history", "--all", "--json", cwd=loop.root).stdout)
    require_fit("runs", runs)
    listed = [(run["decision"], run["needs_person"], bool(run["error"])) for run in runs["runs"]]
    assert listed == [("SHIP", False, False), (None, False, True), ("ABORT", True, False)]
    page = loop.paths.folder / "all.html"
    loopjudge("history", "--all", "--html", page, cwd=loop.root)
    for flags in ((), ("--markdown",)):
        said = loopjudge("history", "--all", *flags, cwd=loop.root).stdout
        assert "3 runs: 1 shipped, 1 needs a person" in said
    assert "ABORT (safety issue)" in page.read_text()


def test_text_stays_text_and_nothing_is_loaded(loop):
    loop.round({"id": MARKUP, "description": MARKUP}, suggestions=[MARKUP])
    loop.round(evidence_source=MARKUP)
    loop.override("FIX", f"`{MARKUP}`")
    page = Page(loop, project=MARKUP)
    assert MARKUP in page.text
    assert not {"script", "img", "link"} & {tag for tag, _ in page.tags}
    assert page.values("src") == page.values("onerror") == []
    assert {link.removeprefix("#") for link in page.values("href")} == set(page.values("id"))
    assert "url(" not in page.text


def test_a_run_without_a_round_still_has_a_page(loop):
    assert "No run is recorded" in Page(loop).text
    loop.block()
    assert "evidence_source is guess" in Page(loop).text


def test_a_page_among_the_code_gets_a_warning_and_a_folder_an_error(loop):
    loop.round()
    done = loopjudge("history", "--html", "page.html", cwd=loop.root)
    assert "counts as a change to the code" in done.stderr
    assert loop.ask().blocked[0].check == "code_unchanged"
    done = loopjudge("history", "--html", loop.root, cwd=loop.root)
    assert done.returncode == 1
    assert "is a folder" in done.stderr


def test_in_a_browser_all_fifty_rounds_fit_a_phone_and_a_desk(long_loop):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        page = driver.chromium.launch(executable_path=chromium, args=quiet).new_page()
        page.set_content(render_page(read_history(long_loop.paths, None), "shop"))
        assert page.locator("tbody tr").count() == 200
        backgrounds = set()
        for width, scheme in ((375, "dark"), (800, "light"), (1280, "light")):
            page.set_viewport_size({"width": width, "height": 800})
            page.emulate_media(color_scheme=scheme)
            for part in ("html", ".grid"):
                assert page.eval_on_selector(part, "e => e.scrollWidth - e.clientWidth") == 0
            backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert len(backgrounds) == 2
