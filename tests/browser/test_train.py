import pytest
from playwright.sync_api import expect

from tests.browser.driver import Server
from tests.browser.files import as_upload, made_up_ads
from textattr.runs import RunStore


@pytest.fixture(scope="module")
def endless(browser, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("endless"), "tests.browser.endless") as server:
        yield server


def saved(server, data_name):
    return [run.label for run in RunStore(server.home).list() if run.data_name == data_name]


def start_endless_training(app):
    app.go("Train")
    app.main.get_by_text("More settings").click()
    app.choose("Train a baseline instead", "Never done")
    app.button("Train").click()
    expect(app.button("Cancel")).to_be_visible()


def test_a_double_click_trains_once_and_flipping_the_switch_keeps_both_runs(app, server):
    app.load_file(as_upload(made_up_ads(), "switch.csv"))
    app.go("Train")
    app.main.get_by_text("Convolutional adversarial selector").click()
    app.settle()
    app.button("Train").dblclick()
    app.see("CA is ready")
    expect(app.main.locator(".scatterlayer .trace")).to_have_count(2)
    app.main.get_by_text("Gradient reversal (CA)").click()
    app.see("This trains CA-")
    app.click("Train")
    app.see("CA- is ready")
    app.see("Runs on these ads: CA · CA-")
    assert saved(server, "switch.csv") == ["CA-", "CA"]


def test_training_survives_a_page_change_and_a_refresh_and_is_its_sessions_own(new_app, endless):
    first, second = new_app(endless), new_app(endless)
    second.load_file(as_upload(made_up_ads(seed=2), "second.csv"))
    first.load_file(as_upload(made_up_ads(), "first.csv"))
    start_endless_training(first)
    second.train()
    assert "first.csv" not in second.page.locator("body").inner_text()
    second.see("Runs on these ads: Lift")

    first.go("Lexicons")
    first.refresh()
    first.go("Train")
    expect(first.main.locator(".scatterlayer .trace").first).to_be_attached()
    first.click("Cancel")
    first.see("Cancelled")
    first.see("Ready when you are")
    assert saved(endless, "first.csv") == []


def test_the_ranking_shows_before_its_lifts(new_app, endless):
    app = new_app(endless)
    app.load_sample()
    app.go("Train")
    app.main.get_by_text("More settings").click()
    for _ in range(3):
        app.main.get_by_role("slider").last.press("ArrowLeft")
    app.settle()
    app.button("Train").click()
    app.see("Whether the evidence backs each is not known yet")
    expect(app.main.locator(".ta-top .ta-key")).to_have_count(12)
    app.click("Cancel")
    app.see("Ready when you are")


def test_a_kill_during_training_loses_no_finished_run(new_app, endless):
    app = new_app(endless)
    app.load_file(as_upload(made_up_ads()))
    app.train()
    address = app.page.url.rsplit("/", 1)[1].replace("Train", "Lexicons")
    start_endless_training(app)
    endless.kill()
    app.page.goto("about:blank")
    endless.start()
    app.open(address)
    app.see("lifts CTR")
    app.go("Data")
    app.see("can detect a lift of about")
    assert saved(endless, "ads.csv") == ["Lift"]
