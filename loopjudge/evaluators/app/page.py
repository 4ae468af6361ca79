"""Running one structured step on a real page."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import quote, urlsplit

from playwright.sync_api import BrowserContext, Error, Locator, Page, expect
from playwright.sync_api import TimeoutError as WaitedTooLong

from loopjudge.errors import LoopjudgeError
from loopjudge.evaluators.app.contract import Step
from loopjudge.evaluators.app.foreign import snake_case
from loopjudge.evaluators.app.locators import parse_locator
from loopjudge.evaluators.app.manifest import join_url
from loopjudge.text import one_line

_SETTLE_MS = 2000
_WHY = re.compile(r"intercepts pointer events|element is not \w+|did not find some options")


class StepError(LoopjudgeError):
    """The page did not do or show what the step demands."""


@contextmanager
def open_page(context: BrowserContext) -> Iterator[Page]:
    try:
        page = context.new_page()
    except Error as error:
        raise StepError(explain(error)) from None
    yield page
    with suppress(Error):
        page.close()


def navigate(page: Page, url: str) -> int:
    """The status with which the page came."""
    try:
        response = page.goto(url)
    except Error as error:
        raise StepError(explain(error)) from None
    return 200 if response is None else response.status


def settle(page: Page) -> None:
    """Let a page fetch what it shows. One that polls for ever is taken as it is."""
    with suppress(Error):
        page.wait_for_load_state("networkidle", timeout=_SETTLE_MS)


def outline(page: Page) -> str:
    """The page's accessibility tree."""
    try:
        return page.locator("body").aria_snapshot()
    except Error as error:
        return f"(the page cannot be read: {explain(error)})"


def perform(page: Page, step: Step, base_url: str, timeout_seconds: float) -> None:
    """Any step but `navigate`. Playwright waits for each condition, so there are no sleeps."""
    value, timeout = step.value or "", timeout_seconds * 1000
    try:
        if step.action == "reload":
            page.reload()
        elif step.action == "resize":
            width, height = map(int, value.split("x"))
            page.set_viewport_size({"width": width, "height": height})
        elif step.action == "assert_url":
            expect(page).to_have_url(_url_pattern(base_url, value), timeout=timeout)
        else:
            if step.action == "assert_hidden" or (step.action, value) == ("assert_count", "0"):
                settle(page)  # Everything is absent from a page that is still loading.
            _on_element(_locate(page, step.selector), step.action, value, timeout)
    except (Error, AssertionError) as error:
        raise StepError(explain(error)) from None


def _on_element(found: Locator, action: str, value: str, timeout: float) -> None:
    shown = found.filter(visible=True)
    holding = shown.filter(has_text=re.compile(r"\s+".join(map(re.escape, value.split()))))
    actions: dict[str, Callable[[], object]] = {
        "click": shown.click,
        "hover": shown.hover,
        "check": found.check,
        "uncheck": found.uncheck,
        "fill": lambda: shown.fill(value),
        "select": lambda: found.select_option(value),
        "press": lambda: shown.press(value),
        "assert_visible": lambda: expect((holding if value else shown).first).to_be_visible(
            timeout=timeout
        ),
        "assert_text": lambda: expect(holding.first).to_be_visible(timeout=timeout),
        "assert_hidden": lambda: expect(shown).to_have_count(0, timeout=timeout),
        "assert_enabled": lambda: expect(shown).to_be_enabled(timeout=timeout),
        "assert_disabled": lambda: expect(shown).to_be_disabled(timeout=timeout),
        "assert_value": lambda: expect(shown).to_have_value(value, timeout=timeout),
        "assert_count": lambda: expect(shown).to_have_count(int(value), timeout=timeout),
    }
    actions[action]()


def _locate(page: Page, selector: str) -> Locator:
    found: Any = page
    for method, subject, options in parse_locator(selector):
        subjects = [] if subject is None else [subject]
        named = {snake_case(key): value for key, value in options.items()}
        found = getattr(found, snake_case(method))(*subjects, **named)
    assert isinstance(found, Locator)
    return found


def _url_pattern(base_url: str, expected: str) -> re.Pattern[str]:
    """The whole path must match. A query or fragment counts only if the step gives one."""
    wanted = urlsplit(join_url(base_url, expected))._replace(scheme="", netloc="").geturl()
    path = re.escape(quote(wanted.rstrip("/"), safe="%/:@!$&'()*+,;=?#[]", errors="replace"))
    host = re.escape(urlsplit(expected).netloc) if "://" in expected else "[^/]+"
    return re.compile(rf"^https?://{host}{path}/?(?:[?#&].*)?$")


def explain(error: Error | AssertionError) -> str:
    """Playwright's message, without its log of retries."""
    message, _, log = str(error).partition("Call log:")
    if isinstance(error, WaitedTooLong) and message.startswith("Locator."):
        why = _WHY.search(log)
        return f"the element cannot be used ({why[0]})" if why else "no such element is visible"
    if message.startswith("Locator expected to be visible"):
        return "no such element is visible"
    if message.startswith("Page URL expected"):
        return f"the address is {one_line(message.partition('Actual value:')[2])}"
    return one_line(message.replace("\nActual value", "; actual value"))
