from playwright.sync_api import expect

from tests.browser.files import HOSTILE, as_upload, made_up_ads


def test_any_ad_is_mapped_by_each_run_and_a_cold_link_brings_them_back(new_app, server):
    app = new_app(server, color_scheme="dark")
    app.load_file(as_upload(made_up_ads(good="bonus", seed=5)))
    app.train()
    app.click("See importance maps")
    app.click("R, nothing held fixed")
    names, maps = app.main.locator(".ta-row b"), app.main.locator(".ta-map")
    expect(names).to_have_text(["Lift", "R", "Lift", "R"])

    app.open("Importance_maps?" + app.page.url.split("?")[1].split("&tab")[0])
    expect(names).to_have_text(["Lift", "R", "Lift", "R"])
    search = app.main.get_by_role("textbox", name="Search")
    search.fill("brand2 WARM")
    search.press("Enter")
    expect(maps.first).to_contain_text("Brand2 warm")

    app.main.get_by_text("Type an ad").click()
    typed = app.main.get_by_role("textbox", name="Your ad")
    typed.fill(f"Brand5 BONUS {HOSTILE}")
    typed.blur()
    expect(maps.first).to_have_text(f"Brand5 BONUS {HOSTILE}")
    expect(maps.locator("b, img, a")).to_have_count(0)

    def weight(row, word):
        hover = maps.nth(row).get_by_text(word, exact=True).get_attribute("title")
        return 0 if hover == "No weight" else float(hover.split()[0])

    assert weight(0, "BONUS") > 0.3
    assert weight(1, "Brand5") > 0.2 > abs(weight(0, "Brand5"))
