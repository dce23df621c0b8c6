"""The Compare page in a real browser."""

import io

import pandas as pd
from playwright.sync_api import expect

from textattr.corpus import build_corpus
from textattr.evaluation.grid import run_study
from textattr.evaluation.plan import Plan
from textattr.methods.registry import METHODS
from textattr.samples import SAMPLES, load_sample


def set_up(app, methods):
    app.load_sample("real_estate")
    app.go("Compare")
    app.main.get_by_text("Settings", exact=True).click()
    for name in METHODS.keys() - set(methods):
        app.main.get_by_text(METHODS[name].label, exact=True).click()
        app.settle()
    for label in ("Repeats", "Longest phrase, in words"):
        box = app.main.get_by_role("spinbutton", name=label)
        box.fill("1")
        box.press("Enter")
        app.settle()


def test_a_cold_link_says_what_is_missing(app):
    app.open("Compare")
    app.see("No ads are loaded yet")


def test_a_study_from_click_to_export(app):
    set_up(app, ["lift", "r"])
    app.click("Run the study")
    expect(app.button("Run again")).to_be_visible()
    plan = Plan(("lift", "r"), 1, seeds=1)
    study = run_study(build_corpus(load_sample("real_estate")), plan)
    app.see(study.verdict.sentence)
    shown = pd.read_csv(io.BytesIO(app.download("CSV")), dtype={"ngrams": str})
    pd.testing.assert_frame_equal(shown, study.table, check_dtype=False)
    book = pd.read_excel(
        io.BytesIO(app.download("Everything, as Excel")), sheet_name=None, engine="openpyxl"
    )
    assert {"measures", "learning curve", "lexicons", "overlap"} <= set(book)

    app.tab("Ablations")
    app.see("This needs DR with DR-")
    app.tab("Side by side")
    app.see("Phrases in both lists")
    app.tab("Maps")
    typed = app.main.get_by_role("textbox", name="Or type an ad")
    typed.fill("<b>Larkhollow</b> $5 to $9")
    typed.press("Enter")
    expect(app.main.locator(".ta-map").first).to_have_text("<b>Larkhollow</b> $5 to $9")
    app.tab("Learning curve")
    app.see("The same test ads judge")
    app.tab("Segments")
    app.main.get_by_role("combobox", name="Split by").click()
    app.page.get_by_role("option", name=SAMPLES["real_estate"].segment).click()
    app.click("Study each segment")
    expect(app.main.get_by_role("combobox", name="Segment")).to_be_visible()
    app.see("Buy (")

    app.refresh()
    app.see(study.verdict.sentence)


def test_cancel_keeps_what_has_finished(app):
    app.load_sample("real_estate")
    app.go("Compare")
    app.button("Run the study").click()
    app.see("So far:")
    app.button("Cancel").click()
    app.see("Cancelled")
    app.see("So far:")
    expect(app.main.get_by_role("tab", name="Tables")).to_be_visible()
