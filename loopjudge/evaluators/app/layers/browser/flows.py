"""One browser check, step by step. The grader translates the steps that are in prose."""

from functools import partial
from urllib.parse import urlsplit

from playwright.sync_api import BrowserContext, Page

from loopjudge.errors import InputError
from loopjudge.evaluators.app.layers.browser import page as pages
from loopjudge.evaluators.app.layers.browser import steps
from loopjudge.evaluators.app.layers.browser.page import StepError
from loopjudge.evaluators.app.read import placeholders
from loopjudge.evaluators.app.read.contract import BrowserCheck, Step
from loopjudge.evaluators.app.read.placeholders import Values
from loopjudge.evaluators.app.read.project import Project
from loopjudge.frozen import Frozen
from loopjudge.system.grader import Grader, GraderError
from loopjudge.text import one_line

_MAX_TRANSLATIONS = 6
_OUTLINE_LINES = 25
_MAX_PAGE_CHARACTERS = 30_000
_ACTION_LINES = "\n".join(
    f"- {name}: {'selector' if needs.selector else 'no selector'}"
    + (needs.value and f"; value is {needs.value}")
    for name, needs in steps.ACTIONS.items()
)
_TASK = f"""
Turn `step`, one step of a browser test, into structured steps. A browser will then run them.
`page` is the accessibility tree of the page as it is now, `check` says what the whole test is for,
and `done` lists what has been run so far.

The actions are:
{_ACTION_LINES}

A selector is getByRole('button', {{ name: 'Pay' }}), getByLabel('Email'), getByText('Total') or
getByTestId('cart'). These may be chained, and followed by .first(), .last(), .nth(1) or
.filter({{ hasText: 'Tea' }}). CSS and XPath are refused.

Assert all that the step demands, also where the page does not show it: a test that fails is a good
result, and a weaker assertion is not. If you need to see a later page first, give the steps up to
there and set `more`. If these actions cannot express the step, give none and say why in `reason`.
"""


class Flow:
    """A check as it is being run."""

    def __init__(self, project: Project, check: BrowserCheck, values: Values) -> None:
        self._project, self._check, self._values = project, check, values
        self._refused: str | None = None
        self.done: list[Step] = []
        self.evidence: list[str] = []
        self.by_grader = False

    def run(self, context: BrowserContext, planned: list[steps.Planned]) -> str | None:
        """Why the check fails, or None."""
        try:
            with pages.open_page(context) as page:
                return self._run_on(page, planned)
        except StepError as error:
            return str(error)

    def _run_on(self, page: Page, planned: list[steps.Planned]) -> str | None:
        for number, step in planned:
            try:
                if isinstance(step, steps.Prose):
                    self._interpret(page, step, number)
                else:
                    self._perform(page, step)
            except (StepError, GraderError, InputError) as error:
                self._describe(pages.newest_tab(page))
                return f"step {number}: {error}" if number else f"opening the page: {error}"
        return self._refused

    def _perform(self, page: Page, step: Step) -> None:
        values = self._values
        if names := steps.unfilled(step, values):
            raise StepError(placeholders.advice(names))
        self.done.append(step)
        page = pages.newest_tab(page)
        try:
            if step.action == "navigate":
                self._navigate(page, values.fill_path(step.value or ""))
            else:
                pages.perform(page, steps.filled(step, values), self._project)
        except StepError as error:
            raise StepError(f"{steps.render_step(step)}: {error}") from None
        if step.action in ("assert_visible", "assert_text"):
            self._refused = None

    def _navigate(self, page: Page, path: str) -> None:
        """An error page fails the check, unless a later assertion shows that it was meant."""
        url = self._project.manifest.ui_url(path)
        if (status := pages.navigate(page, url)) >= 400:
            self._refused = f"{url} answered {status}"

    def _interpret(self, page: Page, prose: steps.Prose, number: int) -> None:
        grader = self._project.grader
        assert grader is not None, "a check with prose is refused before it runs"
        self.by_grader = True
        for _ in range(_MAX_TRANSLATIONS):
            page = pages.newest_tab(page)
            pages.settle(page)
            seen = self._values.masked(pages.outline(page))
            answer = translate(grader, prose, self._check.description, self.done, page.url, seen)
            if not answer.steps:
                reason = one_line(answer.reason) or "it gave no reason"
                raise StepError(f"the grader cannot turn it into steps: {reason}")
            for step in answer.runnable():
                reading = steps.render_step(step)
                self.evidence.append(f"Step {number}, as the grader reads it: {reading}")
                self._perform(page, step)
            if not answer.more:
                return
        raise StepError(f"the grader had not finished it after {_MAX_TRANSLATIONS} answers")

    def _describe(self, page: Page) -> None:
        lines = pages.outline(page).splitlines()[:_OUTLINE_LINES]
        self.evidence += [f"The page at {page.url} showed:", *lines]


class Proposed(Frozen):
    action: str
    selector: str | None = None
    value: str | int | None = None


class Translation(Frozen):
    steps: list[Proposed]
    more: bool = False
    reason: str = ""

    def runnable(self) -> list[Step]:
        return [steps.structured(Step.model_validate(step.model_dump())) for step in self.steps]


def translate(
    grader: Grader, prose: steps.Prose, purpose: str, done: list[Step], url: str, page: str
) -> Translation:
    """The grader only proposes steps; only the browser passes them."""
    data = {
        "check": purpose,
        "step": prose.step.model_dump(exclude_defaults=True),
        "done": [steps.render_step(step) for step in done],
        "path": urlsplit(url)._replace(scheme="", netloc="").geturl(),
        "page": page[:_MAX_PAGE_CHARACTERS],
    }
    accept = partial(_accept, prose, urlsplit(url).netloc)
    # The answer must repeat what the step says to type, which may be a test user's password.
    return grader.ask(_TASK, data, Translation, accept, unmasked=["step"])


def _accept(prose: steps.Prose, host: str, translation: Translation) -> None:
    runnable = translation.runnable()
    for step in runnable:
        named = (step.value or "").partition("://")[2].partition("/")[0]
        if step.action == "navigate" and named not in ("", host):
            raise InputError("navigate must stay in the application: give a path")
    needs_assertion = runnable and prose.must_assert and not translation.more
    if needs_assertion and not any(map(steps.asserts, runnable)):
        raise InputError("the step makes a claim, so its steps must include an assertion")
