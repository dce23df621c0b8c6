import psutil
from playwright.sync_api import expect

from tests.browser.driver import ROOT
from tests.browser.files import HOSTILE, as_upload, made_up_ads


def test_the_example_shows_the_point_and_a_sample_is_one_click_from_its_lexicon(app):
    app.open()
    words = app.main.locator(".ta-map span", has_text="Larkhollow")
    expect(words).to_have_count(2)
    raw, fair = (float(word.get_attribute("title").split()[0]) for word in words.all())
    assert raw > 10 * abs(fair)
    app.click("See what works")
    app.see("Among comparable ads")
    picker = app.main.get_by_role("combobox", name="Run")
    expect(picker).to_have_value("DR · Real estate (synthetic)")


def test_the_server_listens_on_loopback_alone(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}


def test_every_page_opens_cold_and_says_what_is_missing(new_app, own_server):
    app = new_app(own_server)
    app.open("Importance_maps?run=0123456789abcdef")
    app.see("That run is not saved here")
    for page in sorted((ROOT / "pages").glob("*.py")):
        app.open(page.stem.split("_", 1)[1])
        if page.stem[2:] in ("Train", "Lexicons", "Importance_maps"):
            expect(app.main.get_by_role("link", name="Upload your ads")).to_be_visible()


def test_a_saved_run_is_renamed_downloaded_deleted_and_imported(app):
    app.open()
    app.upload(as_upload(made_up_ads(seed=11), "to-keep.csv"))
    app.see("to-keep.csv")
    app.train()
    app.go("Home")
    rows = app.main.locator("[class*=st-key-saved-]", has_text="to-keep.csv")

    app.click("Rename")
    app.page.get_by_role("textbox", name="Name").fill(HOSTILE)
    app.click("Save the name")
    expect(rows).to_contain_text(HOSTILE)
    saved = app.download("Download")

    app.click("Delete")
    shown = app.page.get_by_role("dialog").locator("strong")
    expect(shown).to_have_count(1)
    assert shown.inner_text().replace("\u2060", "") == HOSTILE
    expect(shown.locator("*")).to_have_count(0)
    app.click("Keep it")
    expect(app.page.get_by_role("dialog")).to_have_count(0)
    expect(rows).to_have_count(1)
    app.click("Delete")
    app.click("Delete for good")
    expect(rows).to_have_count(0)

    app.open()
    app.main.get_by_text("Import a run from a file").click()
    app.upload({"name": "a.textattr", "mimeType": "application/zip", "buffer": saved}, index=1)
    app.see("lifts CTR")
    app.open()
    app.click("Open")
    app.see("lifts CTR")
    expect(app.main.get_by_role("combobox", name="Run")).to_have_value(f"{HOSTILE} · to-keep.csv")
