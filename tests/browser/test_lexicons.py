import io
import json

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.driver import ROOT
from tests.browser.files import HOSTILE, as_upload, made_up_ads

UPWORTHY = ROOT.parent / "shared" / "data" / "upworthy_headlines.csv"


def charted(app):
    return app.main.locator(".textpoint text")


def click_phrase(app, phrase):
    # The chart listens on a clear layer above its labels.
    label = charted(app).get_by_text(phrase, exact=True)
    label.hover(force=True)
    expect(app.main.locator(".hovertext")).to_contain_text(phrase)
    label.click(force=True)
    return app.page.get_by_role("dialog")


def test_exports_hold_what_is_on_screen_and_users_text_stays_text(app):
    ads = made_up_ads(good="@bonus", bad="fees")
    app.load_file(as_upload(ads.assign(Headline=ads["Headline"] + " " + HOSTILE)))
    app.train()
    app.click("See the lexicons")
    app.see("lowers CTR")
    app.see('Held fixed (confounders): "Brand"')
    top = app.main.get_by_role("spinbutton", name="Phrases per list")
    top.fill("3")
    top.press("Enter")
    expect(charted(app)).to_have_count(6)
    app.settle()

    rows = pd.DataFrame(json.loads(app.download("JSON")))
    assert sorted(rows["phrase"]) == sorted(charted(app).all_text_contents())
    sheet = pd.read_excel(io.BytesIO(app.download("Excel")), engine="openpyxl")
    pd.testing.assert_frame_equal(sheet[["phrase", "lift"]], rows[["phrase", "lift"]])
    as_csv = pd.read_csv(io.BytesIO(app.download("CSV")))
    assert as_csv["phrase"].str.removeprefix("'").tolist() == rows["phrase"].tolist()
    assert not as_csv["phrase"].str.startswith(("@", "=")).any()
    assert b"fees" in app.download("Client report")

    dialog = click_phrase(app, "fees")
    expect(dialog.locator("mark").first).to_have_text("fees")
    expect(dialog.locator(".ta-listed").first).to_contain_text(HOSTILE)
    expect(dialog.locator(".ta-listed").locator("b, img, a, .katex")).to_have_count(0)
    app.page.keyboard.press("Escape")
    expect(dialog).to_have_count(0)

    app.tab("Tables")
    expect(app.main.get_by_test_id("stDataFrame").first).to_contain_text("Strong")
    app.main.get_by_test_id("stDataFrame").last.click(position={"x": 90, "y": 50})
    expect(dialog).to_contain_text("The ads with “fees”")
    app.page.keyboard.press("Escape")
    expect(dialog).to_have_count(0)

    app.tab("Traits of style")
    app.see("A question mark")
    app.tab("Your own phrases")
    app.main.get_by_role("textbox").fill("FEES\nboots | hats\n<b>$4 to $5")
    app.click("Measure")
    expect(charted(app)).to_have_text(["FEES", "boots, hats", "<b>$4 to $5"])
    app.see("The evidence backs “FEES” (−")


def test_three_labels_get_three_lists(app):
    ads = made_up_ads(good="bonus", bad="fees")
    noisy = (ads["Clicks"] / ads["Impressions"]) * np.random.default_rng(0).lognormal(0, 0.3, 600)
    labels = pd.qcut(noisy, 3, ["poor", "*fair*", "great"])
    app.load_file(as_upload(ads.drop(columns=["Clicks", "Impressions"]).assign(Label=labels)))
    app.train()
    app.go("Lexicons")
    app.see("“bonus” lifts the chance of “great”")
    app.see("Label “*fair*”")
    expect(app.main.locator(".js-plotly-plot")).to_have_count(3)


def test_bare_ctrs_without_any_effect_lead_with_that(app):
    ads = made_up_ads(effect=0)
    rates = (ads.pop("Clicks") / ads.pop("Impressions")).map("{:.2%}".format)
    app.load_file(as_upload(ads.assign(CTR=rates)))
    app.train()
    app.go("Lexicons")
    app.see("Your data cannot tell yet")
    app.see("High CTR: the evidence backs none")
    expect(charted(app).first).to_be_visible()


@pytest.mark.skipif(not UPWORTHY.exists(), reason="../shared/data is absent")
def test_real_headlines_go_from_upload_to_an_exported_lexicon(app):
    app.load_file(UPWORTHY)
    app.train("DR")
    app.click("See the lexicons")
    lexicon = pd.read_csv(io.BytesIO(app.download("CSV")))
    assert lexicon["class"].value_counts().to_dict() == {"high": 50, "low": 50}
    lifts = lexicon.groupby("class")["lift"].median()
    assert lifts["high"] > 0 > lifts["low"]
