"""Finds the controls on a page and uses each once, so that a new one is timed without listing."""

from collections.abc import Callable, Iterator
from functools import partial

from playwright.sync_api import Locator

from tests.browser.driver import NOTHING_MOVES, App

Step = tuple[str, Callable[[], object]]

# The other buttons leave the page, delete a run, or start work that is timed as a wait.
BUTTONS = ("Measure", "Add a draft", "Label by pairs", "Use all ads again")
# This one downloads a model, and starts minutes of work.
LEFT_ALONE = "Also use a language model (Checkbox)"


def _type(box: Locator, text: str) -> None:
    field = box.locator("input, textarea").first
    field.fill(text)
    field.blur()


def _step(box: Locator) -> None:
    field = box.locator("input").first
    before = field.input_value()
    field.press("ArrowUp")
    if field.input_value() == before:
        field.press("ArrowDown")
    field.blur()


def _slide(box: Locator) -> None:
    box.get_by_role("slider").last.press("ArrowLeft")


def _pick(box: Locator) -> None:
    field = box.get_by_role("combobox")
    field.scroll_into_view_if_needed()  # A list closes when the page moves under it.
    box.page.wait_for_timeout(200)
    field.click()
    box.page.get_by_role("listbox").wait_for()
    others = box.page.locator("[role=option]:not([aria-selected=true], [aria-disabled=true])")
    if others.count():
        others.last.click()
    field.blur()


def _switch(box: Locator) -> None:
    box.locator("label").first.click()


FIELDS: dict[str, Callable[[Locator], None]] = {
    "stRadioOption": Locator.click,
    "stNumberInput": _step,
    "stSlider": _slide,
    "stCheckbox": _switch,
    "stMultiSelect": _pick,
    "stSelectbox": _pick,
}
# What changes the view comes last, so that the fields of each view are used before it goes.
CHOICES = ("[data-testid=stButtonGroup] button[data-variant]", "[role=tab]")


def _in_view(app: App, text: str) -> Iterator[Step]:
    def shown(selector: str) -> Iterator[tuple[str, Locator]]:
        usable = app.main.locator(f"{selector}:not(:disabled, :has(input:disabled))")
        found = usable.filter(visible=True)
        for place, label in enumerate(found.all_inner_texts()):
            yield label.strip().split("\n")[0], found.nth(place)

    for _, fold in shown("details:not([open]) > summary"):
        yield fold.inner_text().splitlines()[-1], fold.click
    for name, box in shown(":is([data-testid=stTextInput], [data-testid=stTextArea])"):
        yield f"{name} (Text)", partial(_type, box, text)
    for name in BUTTONS:
        if app.button(name).count() and app.button(name).is_enabled():
            yield name, app.button(name).click
    for kind, use in FIELDS.items():
        for name, box in shown(f"[data-testid={kind}]"):
            yield f"{name} ({kind[2:]})", partial(use, box)
    for selector in CHOICES:
        for name, choice in shown(selector):
            yield name, choice.click


def use_controls(app: App, text: str) -> Iterator[str]:
    """Uses a control and yields its name, until none is new. Let the page settle in between.

    `text` is what is typed: wording that the ads hold, so that a search has something to find.
    """
    used = {LEFT_ALONE}
    while True:
        app.page.wait_for_function(NOTHING_MOVES)  # A closing fold still shows its controls.
        step = next((step for step in _in_view(app, text) if step[0] not in used), None)
        if step is None:
            return
        name, use = step
        used.add(name)
        use()
        yield name
