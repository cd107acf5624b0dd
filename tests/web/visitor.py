"""What a user does on the page, and what the browser complains of meanwhile."""

import re
import shutil

import pytest
from playwright.sync_api import expect

PHONE = {"viewport": {"width": 360, "height": 700}, "is_mobile": True, "has_touch": True}
_CATCH_INPUT = """() => {
  window.caught = new Promise(resolve => addEventListener("click", event => {
    if (event.composedPath()[0].type !== "file") return;
    event.preventDefault();
    resolve(event.composedPath()[0]);
  }, true));
}"""


def as_file(content, name="photo.png"):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


class Visitor:
    def __init__(self, page, url, engine):
        self.page, self._url, self._engine = page, url, engine
        self.refusals = set()
        """The statuses that the test provokes. 0 is no reply. Chromium logs every refusal as an error."""
        self.hosts = {f"{url}/"}
        self._errors, self._requests = [], []
        page.on("console", lambda message: message.type == "error" and self._errors.append(message.text))
        page.on("pageerror", lambda error: self._errors.append(str(error)))
        page.context.on("request", lambda request: self._requests.append(request.url))

    def assert_clean(self):
        provoked = re.compile(
            r"Failed to load resource: the server responded with a status of (\d+)|.*net::ERR_"
            "|The Same Origin Policy disallows"
        )
        unexpected = [
            error
            for error in self._errors
            if not ((found := provoked.match(error)) and int(found[1] or 0) in self.refusals)
        ]
        assert unexpected == [], unexpected
        assert [url for url in self._requests if not url.startswith((*self.hosts, "blob:", "data:"))] == []

    def open(self, path):
        self.page.goto(self._url + path)
        expect(
            self.page.locator("[data-screen=loading]:visible:not(body:has(#sign-in[open]) *)")
        ).to_have_count(0)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def click(self, name):
        self.button(name).click()

    def tab(self, name):
        self.page.get_by_role("navigation").get_by_role("link", name=name).click()

    def choose(self, button, files):
        if self._engine == "chromium":
            with self.page.expect_file_chooser() as chooser:
                self.click(button)
            return chooser.value.set_files(files)
        # Firefox does not report every file dialog, so the input whose dialog would open is caught instead.
        self.page.evaluate(_CATCH_INPUT)
        self.click(button)
        return self.page.evaluate_handle("caught").as_element().set_input_files(files)

    def tap(self, x, y):
        """A touch on a touch screen. Playwright sends Firefox none, so there it is a click."""
        touches = self._engine == "chromium" and self.page.evaluate("navigator.maxTouchPoints")
        (self.page.touchscreen.tap if touches else self.page.mouse.click)(x, y)

    def choose_folder(self, folder):
        """Playwright cannot give Firefox a folder, so that gets it as a ZIP."""
        if self._engine == "chromium":
            return self.choose("Choose a folder", folder)
        return self.choose(
            "Choose a ZIP or pictures", shutil.make_archive(folder, "zip", folder.parent, folder.name)
        )

    def confirm(self, answer):
        self.page.get_by_role("alertdialog").get_by_role("button", name=answer).click()

    def devtools(self):
        if self._engine != "chromium":
            pytest.skip("Playwright can drag, swipe and paste only in Chromium")
        return self.page.context.new_cdp_session(self.page)

    def accept_plan(self):
        self.page.locator("#plan-start").click()
        expect(self.page.locator("#plan")).to_be_hidden()
        expect(self.page.locator("#jobs .job").first.get_by_role("button", name="Dismiss")).to_be_visible()

    def drop(self, *paths):
        """Drag files or folders in from outside the browser."""
        session = self.devtools()
        dragged = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
        for kind in ("dragEnter", "dragOver", "drop"):
            session.send("Input.dispatchDragEvent", {"type": kind, "x": 200, "y": 300, "data": dragged})

    def on_photo(self, across, down):
        """The place on the screen of a point given as shares of the photo."""
        box = self.page.locator("#photo").bounding_box()
        return {"x": box["x"] + across * box["width"], "y": box["y"] + down * box["height"]}

    def drag(self, start, end):
        self.page.mouse.move(**self.on_photo(*start))
        self.page.mouse.down()
        self.page.mouse.move(**self.on_photo(*end), steps=3)
        self.page.mouse.up()

    def swipe(self, start, end):
        session = self.devtools()
        for kind, points in (("touchStart", [start]), ("touchMove", [end]), ("touchEnd", [])):
            touches = [self.on_photo(*point) for point in points]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})

    @property
    def results(self):
        return self.page.locator("#results .card b")

    @property
    def materials(self):
        return self.page.locator("#materials .card b")

    @property
    def verdict(self):
        return self.page.locator("#verdict h1")

    def fits_the_screen(self):
        return self.page.evaluate("document.documentElement.scrollWidth") <= self.page.viewport_size["width"]
