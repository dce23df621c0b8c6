"""Time through the pages, with a real server and a real browser. All ads are synthetic."""

import argparse
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, product
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import Browser, expect, sync_playwright

from benchmarks.controls import use_controls
from benchmarks.measure import print_table, seconds
from benchmarks.peer import peer_lexicon
from benchmarks.reference import planted
from benchmarks.speed import KINDS, SEED
from benchmarks.timed_app import MARK
from tests.browser.driver import CHROMIUM_FLAGS, App, Server
from textattr.methods import registry

METHODS = {"DR": "Directed residualisation", "CA": "Convolutional adversarial", "Lift": "Lift ·"}
# Data is last, as its controls change the ads that the others work on.
PAGES = ["Home", "Train", "Lexicons", "Importance maps", "Compare", "Draft", "Verticals", "Data"]
IDLE_SECONDS = 5
PATIENCE_MS = 1_800_000


@contextmanager
def cold_app(browser: Browser, frame: pd.DataFrame) -> Iterator[tuple[App, Path]]:
    """A session on a new server, and the ads as a file."""
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(ads := Path(folder) / "ads.csv", index=False)
        with Server(folder, "benchmarks.timed_app") as server:
            app = App(browser, server)
            app.page.set_default_timeout(PATIENCE_MS)
            yield app, ads
            if problems := app.close():
                raise RuntimeError(problems)


def appears(app: App, text: str) -> None:
    """Playwright's own waits look ever less often, which would add up to a second."""
    app.page.wait_for_function(
        "text => document.body.textContent.includes(text)", arg=text, polling=25
    )


def server_runs(app: App) -> list[list[str]]:
    lines = app.server.log.read_text().splitlines()
    return [line.split()[1:] for line in lines if line.startswith(MARK)]


def idle(app: App) -> None:
    app.settle()
    expect(app.main.get_by_test_id("stProgress")).to_have_count(0)
    app.settle()


def train(app: App, method: str, pause: float = 0) -> tuple[float, float]:
    """Seconds from the click until the best phrases are on screen, and until their lifts are."""
    app.main.get_by_test_id("stRadio").get_by_text(METHODS[method]).click()
    app.settle()
    app.page.wait_for_timeout(1000 * pause)
    app.button("Train").hover()
    start = time.perf_counter()
    app.page.mouse.down()
    app.page.mouse.up()
    ready = (
        "[...document.querySelectorAll('h3')].some("
        "title => title.textContent.startsWith(name) && title.textContent.includes('is ready'))"
    )
    taken = []
    for sign in (f"{ready} || document.body.textContent.includes('phrases are ranked')", ready):
        app.page.wait_for_function(f"name => {sign}", arg=method, polling=25)
        taken.append(time.perf_counter() - start)
    app.settle()
    return taken[0], taken[1]


def train_click(browser: Browser, method: str, pause: float) -> tuple[float, float]:
    """The first training of a new server, on the ads and settings that the peer is timed on."""
    frame = planted(70_000, SEED)[0][["headline", "brand", "label"]]
    with cold_app(browser, frame) as (app, ads):
        app.load_file(ads)
        app.go("Train")
        app.main.get_by_text("More settings").click()
        for _ in range(3):
            app.main.get_by_role("slider").last.press("ArrowLeft")
        taken = train(app, method, pause)
        app.see(f"{method}, 1-word phrases is ready")
        app.see('Held fixed: "brand".')
        return taken


def beside_the_peer(browser: Browser) -> Iterator[list[str]]:
    """Medians of three. Clicks and the peer take turns, as a machine's speed drifts."""
    frame, cases = planted(70_000, SEED)[0], list(product(METHODS, (0, IDLE_SECONDS)))
    peers, clicks = [], []
    for _ in range(3):
        peers.append(sum(peer_lexicon(frame, "brand")[1].values()))
        clicks.append([train_click(browser, *case) for case in cases])
    peer = np.median(peers)
    yield ["The peer's tokenising and training", f"{peer:.1f} s", "", "", ""]
    for (method, pause), times in zip(cases, np.median(clicks, axis=0), strict=True):
        cells = [cell for each in times for cell in (f"{each:.2f} s", f"{peer / each:.1f}")]
        yield [f"{method}, " + (f"after {pause} s" if pause else "at once"), *cells]


def first_table(app: App) -> str:
    """Until the default study has a row for every method. It is then stopped."""
    app.go("Compare")
    app.button("Run the study").click()
    rows = app.main.locator("table").first.locator("td b")
    taken = seconds(lambda: expect(rows).to_have_count(len(registry.METHODS)))
    app.button("Cancel").click()
    app.see("Cancelled")
    return f"{taken:.0f} s"


def slowest_click(app: App, page: str, text: str) -> str:
    """The longest that the server took over coming to the page, or over a control on it."""
    taken, seen = {}, len(server_runs(app))
    app.go(page)
    for name in chain(["Coming to the page"], use_controls(app, text)):
        idle(app)
        runs = server_runs(app)
        taken[name] = max((float(each) for each, _ in runs[seen:]), default=0.0)
        seen = len(runs)
        print(f"{page}: {name}: {1000 * taken[name]:.0f} ms", file=sys.stderr)
    return f"{1000 * max(taken.values()):.0f} ms"


def journey(browser: Browser, frame: pd.DataFrame) -> tuple[list[str], list[str]]:
    """The waits of one analyst's visit, and then the slowest click on each page."""
    with cold_app(browser, frame) as (app, ads):

        def until(text: str, action: Callable[[], object]) -> str:
            return f"{seconds(lambda: (action(), appears(app, text))):.1f} s"

        waits = [until("Saved runs", lambda: app.page.goto(app.server.url, wait_until="commit"))]
        app.settle()
        waits.append("yes" if server_runs(app)[0][1] == "True" else "no")
        waits.append(until("Next: train", lambda: app.upload(ads)))
        waits.append(until("can detect", lambda: None))
        app.go("Train")
        waits += [f"{train(app, method)[1]:.1f} s" for method in METHODS]

        waits.append(until("Predicted lift", partial(app.go, "Draft")))
        app.go("Verticals")
        waits.append(until("got a vertical", app.button("Try the sample").click))
        idle(app)
        waits.append(first_table(app))
        word = frame.iloc[0, 0].split()[0]
        return waits, [slowest_click(app, page, word) for page in PAGES]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ads", type=int, nargs="*", default=[1_000, 70_000, 1_000_000])
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--parts", nargs="+", default=["peer", "visits"])
    args = parser.parse_args()
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        chromium = shutil.which("chromium") or shutil.which("chromium-browser")
        browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
        if "peer" in args.parts:
            header = ["Ranked", "Times as fast", "With lifts", "Times as fast"]
            print_table(["Train click", *header], beside_the_peer(browser))
        if "visits" in args.parts:
            visits = {
                f"{count:,} {kind}": journey(browser, KINDS[kind](count))
                for kind in args.kinds
                for count in args.ads
            }
            start = ["Ads", "First page", "Waits for torch", "Upload to ready", "Then its check"]
            print_table(
                [*start, *METHODS, "First draft", "Verticals' sample", "Compare's first table"],
                ([name, *waits] for name, (waits, _) in visits.items()),
            )
            print_table(
                ["Slowest click, on the server", *PAGES],
                ([name, *clicks] for name, (_, clicks) in visits.items()),
            )


if __name__ == "__main__":
    main()
