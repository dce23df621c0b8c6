import io

import pandas as pd

from textattr.verticals import classify, sample_files


def test_the_sample_from_a_cold_link_to_the_loaded_ads(app):
    app.open("Verticals")
    app.click("Try the sample")
    app.see("got a vertical")
    app.main.get_by_text("Reach a precision").click()
    app.see("stayed unclassified")
    app.settle()
    shown = pd.read_csv(io.BytesIO(app.download("CSV")))
    expected = classify(*sample_files(), precision=0.95).table
    assert shown["vertical"].tolist() == expected["vertical"].tolist()

    for tab, text in {
        "How sure": "Stated confidence is",
        "Mistakes": "Your label",
        "Keywords": "Share of the evidence",
        "Doubtful labels": "point elsewhere",
        "Models": "chosen by cross-validation",
    }.items():
        app.tab(tab)
        app.see(text)
    app.choose("Last days of the log", "7")
    app.click("Compare")
    app.see("Top 100 keywords (L2)")
    app.refresh()
    app.see("got a vertical")


def test_one_click_adds_the_verticals_to_the_ads(app):
    app.load_sample("jobs")
    app.go("Verticals")
    app.click("Try the sample")
    app.click("Add to ads as a confounder")
    app.see("100% of them have one of")
    app.go("Train")
    app.see("Advertiser vertical")


def test_uploads_with_an_unknown_column_and_markup_in_names(app, tmp_path):
    verticals = ["$5 *shops* $6", "<b>Banks</b>"]
    rows = [(f"a{n}", ["boots", "loans"][n % 2], n + 1) for n in range(24)]
    spend = pd.DataFrame(rows, columns=["advertiser", "keyword", "paid"])
    spend.to_csv(tmp_path / "spend.csv", sep=";", index=False)
    labels = spend[:20].assign(vertical=verticals * 10)[["advertiser", "vertical"]]
    labels.to_csv(tmp_path / "labels.csv", index=False)

    app.open("Verticals")
    for index, name in enumerate(["spend.csv", "labels.csv"]):
        app.upload(tmp_path / name, index=index)
        app.see(f'✓ "{name}"')
        app.settle()
    app.click("Classify")
    app.see("which column of spend.csv is the spend")
    app.click("paid")
    app.see("4 unlabelled advertisers got a vertical")
    app.tab("Mistakes")
    for name in verticals:
        app.see(name)
