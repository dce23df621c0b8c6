import io

import pandas as pd
from playwright.sync_api import expect

from tests.browser.files import HOSTILE, as_upload, made_up_ads
from textattr.runs import RunStore, score_drafts, scoring
from textattr.wording import headline


def type_into(app, field, row, text):
    box = app.main.get_by_placeholder(field, exact=True).nth(row)
    box.fill(text)
    box.press("Enter")
    app.settle()


def trained(app, ads):
    app.load_file(as_upload(ads))
    app.train("Lift")
    app.go("Draft")
    app.see("Predicted lift")
    app.settle()
    return RunStore(app.server.home).open(app.page.url.split("run=")[1][:16])


def test_opened_too_early_it_names_the_next_step(app):
    app.open("Draft")
    app.see("there is none yet")


def test_typed_drafts_are_ranked_explained_and_kept(app):
    assert trained(app, made_up_ads()) in scoring.FITTED
    rows = [("new warm boots", ""), ("new warm boots", "fees apply"), (HOSTILE, "free shipping")]
    for row, (title, description) in enumerate(rows):
        type_into(app, "Headline", row, title)
        type_into(app, "Description", row, description)
    app.choose("Character limits", "Google Ads")
    for text in ("Draft B ranks first of 2", "picked the better ad", "Drop “fees apply”"):
        app.see(text)
    for text in ("Try “free shipping”", "of 30 characters, too long", "Not in your ads"):
        app.see(text)
    app.see("Show each ad about")
    app.see("Baseline, the ad to beat")
    expect(app.main.locator(".ta-map").last).to_have_text("new warm boots")
    expect(app.main.locator(".ta-map").first).to_contain_text(HOSTILE)
    assert app.main.locator("img, .katex, a[href*='a.test']").count() == 0

    app.click("Add a draft")
    app.go("Lexicons")
    app.go("Draft")
    app.refresh()
    app.see("Draft C")
    expect(app.main.get_by_placeholder("Headline", exact=True).nth(2)).to_have_value(HOSTILE)


def test_an_uploaded_file_gets_the_scores_that_python_gives(app):
    run = trained(app, made_up_ads().drop(columns="Brand"))
    app.see("Nothing is held fixed in this run")
    assert "“brand0” goes with a fall in CTR" in headline(run)
    type_into(app, "Headline", 0, "new warm boots")
    type_into(app, "Description", 0, "")
    app.main.get_by_text("Upload a file").click()
    app.see("A file with one draft a row")
    app.upload(as_upload("", "empty.csv"))
    app.see("is empty")
    app.upload(as_upload("Warm boots today\nFree shipping now\n", "list.csv"))
    app.see("may be a draft and not a header")
    drafts = pd.DataFrame({"id": [7, 8], "headline": ["boots fees apply", "boots free shipping"]})
    app.upload(as_upload(drafts, "drafts.csv"))
    app.see("Draft 2 ranks first of 2, and is predicted to beat the baseline")
    app.settle()
    scored = pd.read_csv(io.BytesIO(app.download("CSV")))
    numbers = ["id", "score", "lift", "lift_low"]
    expected = score_drafts(run, drafts, baseline="new warm boots")
    pd.testing.assert_frame_equal(scored[numbers], expected[numbers])
