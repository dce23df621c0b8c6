"""Starts the app as a user would, and works its pages."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

from playwright.sync_api import TimeoutError as BrowserTimeout
from playwright.sync_api import expect

ROOT = Path(__file__).resolve().parents[2]
TIMEOUT_MS = 90_000
# A spinner never ends, so it does not count.
NOTHING_MOVES = """() => !document.getAnimations().some(
    each => each.playState == "running" && each.effect.getComputedTiming().endTime < Infinity
)"""
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class Server:
    """`textattr app` on a free port, with its saved runs and its log under `folder`.

    An installed `program` is run in that folder, where the checkout is out of its reach.
    """

    def __init__(self, folder, module="textattr", program=None):
        self.launcher = [program] if program else [sys.executable, "-m", module]
        self.context = None
        self.cwd = folder if program else ROOT
        self.home, self.log = Path(folder) / "home", Path(folder) / "server.log"
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        command = [*self.launcher, "app", f"--port={self.port}", "--no-browser"]
        environment = {**os.environ, "TEXTATTR_HOME": str(self.home)}
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                command, cwd=self.cwd, env=environment, stdout=log, stderr=log
            )
        deadline = time.monotonic() + TIMEOUT_MS / 1000
        while self.process.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            time.sleep(0.1)
        self.kill()
        raise RuntimeError(f"The server did not start:\n{self.log.read_text()}")

    def kill(self):
        self.process.kill()
        self.process.wait()


class App:
    """One browser session. `page` is Playwright's, and `main` is the page without the menu."""

    def __init__(self, browser, server, color_scheme="light"):
        self.server = server
        # Tabs on one server share a cache, which spares each test the download of the front end.
        size = {"width": 1366, "height": 850}
        server.context = server.context or browser.new_context(viewport=size)
        self.page = server.context.new_page()
        self.page.emulate_media(color_scheme=color_scheme, reduced_motion="reduce")
        self.page.set_default_timeout(TIMEOUT_MS)
        self.outside = []
        self.page.on("request", self._note)
        self.main = self.page.get_by_test_id("stMain")

    def _note(self, request):
        if not request.url.startswith((self.server.url, "blob:", "data:")):
            self.outside.append(request.url)

    def open(self, path=""):
        """A deep link such as "Lexicons", which starts a new session."""
        self.page.goto(f"{self.server.url}/{path}")
        self.settle()

    def refresh(self):
        self.page.reload()
        self.settle()

    def settle(self):
        """Wait until the page has been drawn, and fail if it shows a traceback."""
        self.page.bring_to_front()  # a tab behind another is drawn only now and then
        expect(self.main.get_by_role("heading", level=1)).to_be_visible()
        self.page.wait_for_timeout(150)
        state = self.page.get_by_test_id("stApp")
        expect(state).to_have_attribute("data-test-script-state", "notRunning")
        assert not self.page.get_by_test_id("stException").all_inner_texts()

    def go(self, name):
        """Follow the menu, which keeps the session."""
        self.page.bring_to_front()
        self.page.get_by_test_id("stSidebar").get_by_role("link", name=name).click()
        expect(self.page).to_have_title(f"{name} · textattr")
        self.settle()

    def button(self, name):
        # An icon's name comes before the label in a button's accessible name.
        label = self.page.get_by_text(name, exact=True)
        return self.page.get_by_role("button").filter(has=label, visible=True).first

    def click(self, name):
        self.page.wait_for_function(NOTHING_MOVES)  # a click misses a button in an opening fold
        self.button(name).click()
        self.settle()

    def see(self, text):
        expect(self.main.get_by_text(text).filter(visible=True).first).to_be_visible()

    def choose(self, label, option):
        """Pick an option of a select box or a multiselect."""
        box = self.page.get_by_role("combobox", name=label).first
        for tries_left in reversed(range(10)):
            self.page.wait_for_function(NOTHING_MOVES)
            box.click()
            box.fill(option)
            try:
                self.page.get_by_role("option", name=option).first.click(timeout=3_000)
                break
            except BrowserTimeout:
                # A list closes when the page moves under it, as it does while a fold opens.
                if not tries_left:
                    raise
        box.blur()  # closes a multiselect's list, where Escape would empty a select box
        self.settle()

    def upload(self, *paths, index=0):
        self.main.locator("input[type=file]").nth(index).set_input_files(list(paths))

    def download(self, name):
        with self.page.expect_download() as waiting:
            self.button(name).click()
        return Path(waiting.value.path()).read_bytes()

    def load_sample(self, key="real_estate"):
        """Load a sample, and end on the Data page with nothing trained."""
        self.open(f"Data?sample={key}")
        self.see("synthetic")

    def load_file(self, *files):
        """Upload on the Data page, and wait until the ads can be trained on."""
        self.open("Data")
        self.upload(*files)
        expect(self.button("Next: train")).to_be_visible()
        self.settle()

    def tab(self, name):
        self.main.get_by_role("tab", name=name).click()
        self.settle()

    def train(self, method="Lift"):
        """Train on the loaded ads, and end on the Train page. Lift needs no torch."""
        self.go("Train")
        self.main.get_by_test_id("stRadio").get_by_text(method).first.click()
        self.settle()
        self.click("Train")
        self.see(f"{method} is ready")
        self.settle()

    def screenshot(self, path, height=850):
        self.page.set_viewport_size({"width": 1366, "height": height})
        self.page.wait_for_timeout(700)
        self.page.screenshot(path=path)

    def close(self):
        problems = self.outside + self.page.get_by_test_id("stException").all_inner_texts()
        self.page.close()
        return problems
