import pandas as pd
from playwright.sync_api import expect

from tests.browser.files import as_upload, made_up_ads
from textattr.export import to_excel


def metric(app, label):
    box = app.main.get_by_test_id("stMetric").filter(has=app.page.get_by_text(label, exact=True))
    return box.first.get_by_test_id("stMetricValue")


def test_a_small_export_is_read_accounted_for_and_gets_advice(app):
    ads = made_up_ads(8)
    total = {"Headline": "Total: Account", **ads[["Impressions", "Clicks"]].sum()}
    report = "Ad report\n" + pd.concat([ads, pd.DataFrame([total])]).to_csv(index=False)
    app.open("Data")
    app.upload(as_upload(report))
    expect(metric(app, "Ads")).to_have_text("8")
    expect(metric(app, "Clicks")).to_have_text(f"{ads['Clicks'].sum():,}")
    app.see("Too few ads to learn from")
    app.see("1 dropped (total row)")
    app.main.get_by_text("See the dropped rows").click()
    assert b"Total: Account" in app.download("CSV")
    app.go("Train")
    app.see("Export a longer period")


def test_roles_are_asked_for_edited_and_kept_through_a_refresh(app):
    ads = made_up_ads().rename(columns={"Clicks": "Wins"}).assign(Shelf=["a", "b"] * 300)
    app.open("Data")
    app.upload(as_upload(ads[:300], "spring.csv"), as_upload(ads[300:], "autumn.csv"))
    app.see("no column recognised as clicks")
    app.choose("Clicks", "Wins")
    expect(metric(app, "Clicks")).to_have_text(f"{ads['Wins'].sum():,}")
    app.see("can detect a lift of about")
    distinct = ads.groupby([ads.index < 300, "Headline", "Description", "Shelf"]).ngroups
    app.choose("Hold fixed", "Shelf")
    expect(metric(app, "Ads")).to_have_text(f"{distinct:,}")
    app.refresh()
    app.click("Next: train")
    app.see('Held fixed: "Brand", "File name", "Shelf"')

    app.go("Data")
    app.main.get_by_text("Label by pairs, as in the paper").click()
    app.settle()
    app.click("Label by pairs")
    app.see("Labelled by pairs")
    app.click("Use all ads again")
    expect(metric(app, "Clicks")).to_have_text(f"{ads['Wins'].sum():,}")


def test_another_sheet_is_chosen_and_an_ambiguous_file_gets_a_question(app):
    book = to_excel({"Spring": made_up_ads(40), "Autumn": made_up_ads(35)})
    app.load_file({"name": "ads.xlsx", "mimeType": "application/octet-stream", "buffer": book})
    app.choose("Sheet", "Autumn")
    expect(metric(app, "Ads")).to_have_text("35")

    rates = made_up_ads(50)[["Headline"]].assign(CTR=[0.5, 0.7] * 25)
    app.upload(as_upload(rates))
    expect(app.main.get_by_test_id("stAlertContentWarning")).to_contain_text("CTR")
    app.main.get_by_role("button", name="percent").filter(visible=True).first.click()
    expect(metric(app, "Average CTR")).to_have_text("0.60%")


def test_bad_input_names_its_cause_and_keeps_earlier_runs(app):
    ads = made_up_ads(seed=3)
    app.load_file(as_upload(ads, "good.csv"))
    app.train()
    app.go("Data")
    for content, cause in [
        ("", "empty"),
        (ads.drop(columns=["Headline", "Description"]), "ad text"),
        (ads[["Headline"]].assign(Label="high"), "only one class"),
        (ads.assign(Clicks="<b>$4 *or* $5"), '"<b>$4 *or* $5"'),
    ]:
        app.upload(as_upload(content, "bad.csv"))
        expect(app.main.get_by_test_id("stAlertContentError")).to_contain_text(cause)
        app.see("Still in use")
        app.settle()
    app.go("Lexicons")
    app.see("lifts CTR")
