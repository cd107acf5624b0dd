"""The widget on a shop's own page, on another origin, under a strict Content-Security-Policy."""

import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from PIL import ExifTags, Image
from playwright.sync_api import expect

from tests.conftest import BACK_ENDS, new_stores
from tests.customers.shop import OWNER, make_key
from tests.pictures import encoded, png
from tests.scenes import MATERIALS, jpeg, room, swatch
from tests.serving import eventually, serving
from tests.web.proxy import proxying
from tests.web.visitor import PHONE, as_file

OAK, TERRAZZO, _, _, TARTAN, _ = MATERIALS
HEAD = (
    '<!doctype html><html lang="de"><meta name="viewport" content="width=device-width">'
    '<link rel="stylesheet" href="/s.css">'
)
POLICY = (
    "default-src 'none'; script-src {0}; connect-src {0}; img-src {0} 'self'; style-src 'self'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        is_style = self.path.endswith(".css")
        page = HEAD + self.server.body
        self.send_response(200)
        self.send_header("Content-Type", "text/css" if is_style else "text/html; charset=utf-8")
        self.send_header("Content-Security-Policy", POLICY.format(self.server.service))
        self.end_headers()
        self.wfile.write(
            b"body { color: rgb(90, 20, 20); font-family: serif }" if is_style else page.encode()
        )

    def log_message(self, *_):
        pass


@pytest.fixture
def site():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://localhost:{server.server_port}"
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module", params=BACK_ENDS)
def owner(request, tmp_path_factory):
    with (
        new_stores(request.param, tmp_path_factory.mktemp("data")) as stores,
        serving(api_key=OWNER, **stores) as api,
    ):
        api.headers["Authorization"] = f"Bearer {OWNER}"
        api.create("tiles", ["robust"])
        for material, handle, price in (
            (OAK, "oak", [50, 1800]),
            (TERRAZZO, "a/b", 7),
            (TARTAN, "tartan", "POA"),
        ):
            api.add(
                "tiles",
                jpeg(swatch(material)),
                material,
                metadata={"handle": handle, "price": price, "url": "javascript:alert(1)"},
            )
        yield api


@pytest.fixture
def below_a_subpath(owner):
    with proxying(owner, "/find") as proxy:
        yield proxy


def shop_page(visit, site, owner, element, service=None, **device):
    key = make_key(
        owner, public=True, collections=["tiles"], origins=[site.url], fields=["handle", "price", "url"]
    )
    site.service = f"{(service or owner).url}/"
    element = element.replace(" ", f' collection="tiles" key="{key["key"]}" ', 1)
    site.body = f'<script src="{site.service}widget.js" defer></script>{element}'
    user = visit(site, path="/", **device)
    user.hosts.add(site.service)
    return user


@pytest.mark.parametrize("device", [{}, PHONE], ids=["desktop", "phone"])
def test_a_customer_finds_a_product_from_a_room_photo(below_a_subpath, site, visit, owner, device):
    element = '<texturefind-search link="/products/{handle}" currency="EUR"></texturefind-search>'
    user = shop_page(visit, site, owner, element, below_a_subpath if device else None, **device)
    page, exif = user.page, Image.Exif()
    page.evaluate("addEventListener('texturefind-results', event => window.found = event.detail)")
    exif[ExifTags.Base.Orientation] = 6
    large = room(OAK).resize((4000, 3000)).transpose(Image.Transpose.ROTATE_90)
    user.choose("Take a photo" if device else "Choose a photo", as_file(encoded(large, "JPEG", exif=exif)))

    first = page.get_by_role("link").first
    expect(first).to_contain_text(re.compile(rf"{OAK}\s*from 50,00\s€"))
    expect(first).to_have_css("color", "rgb(90, 20, 20)")
    expect(first.locator("img")).not_to_have_js_property("naturalWidth", 0)
    assert (
        page.evaluate("Math.max(...found.surface.outline.map(([x]) => x))") == 1600
    )  # It was reduced, and upright.
    assert user.fits_the_screen()

    box = page.get_by_role("img", name="Your photo").bounding_box()
    user.tap(box["x"] + 0.87 * box["width"], box["y"] + 0.08 * box["height"])
    expect(first).to_contain_text(TARTAN)
    page.get_by_role("button", name="Search this surface instead", pressed=False).first.press("Enter")
    expect(first).to_contain_text(OAK)
    expect(page.get_by_role("button", pressed=True)).to_be_focused()

    first.press("Enter")
    expect(page).to_have_url(f"{site.url}/products/oak")
    eventually(lambda: owner.read("/collections/tiles/searches")["items"][0]["chosen"] == OAK, 60)


def test_it_is_translated_says_that_photos_are_kept_and_links_to_no_script(site, visit, owner):
    owner.patch("/collections/tiles", json={"photo_days": 7})
    texts = 'text-choose="Foto wählen" text-kept="<b>{days} Tage" text-unreadable="Kein Bild"'
    user = shop_page(visit, site, owner, f"<texturefind-search {texts}></texturefind-search>")
    user.refusals = {415}
    expect(user.page.get_by_text("<b>7 Tage")).to_be_visible()
    user.choose("Foto wählen", as_file(b"no picture"))
    expect(user.page.get_by_role("status")).to_have_text("Kein Bild")
    user.page.evaluate(
        """bytes => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([new Uint8Array(bytes)], "a.jpg"));
            document.querySelector("texturefind-search").dispatchEvent(new DragEvent("drop", {dataTransfer}));
        }""",
        list(jpeg(swatch(TERRAZZO).resize((200, 200)))),
    )
    expect(user.page.get_by_role("listitem").first).to_contain_text(TERRAZZO)
    expect(user.page.get_by_role("link")).to_have_count(0)
    owner.patch("/collections/tiles", json={"photo_days": 0})


def test_similar_products_are_shown_for_a_named_one(site, visit, owner):
    user = shop_page(
        visit, site, owner, '<texturefind-similar product-key="oak" link="/p/{handle}"></texturefind-similar>'
    )
    expect(user.page.get_by_role("link")).to_have_count(2)
    expect(user.page.get_by_role("link", name=TERRAZZO)).to_have_attribute("href", f"{site.url}/p/a%2Fb")


def test_the_widget_is_small(api):
    reply = api.get("/widget.js")
    assert reply.headers["content-encoding"] == "gzip"
    assert reply.num_bytes_downloaded < 25_000


@pytest.fixture
def keyless(own_server):
    with proxying(server := own_server(descriptors=["classic"]), "/find") as proxy:
        yield server, proxy


def test_the_owner_makes_a_key_below_a_subpath_and_sees_what_its_snippet_finds(keyless, site, visit):
    server, proxy = keyless
    server.create("tiles", None)
    for number in range(2):
        server.add("tiles", png(number), f"m{number}", metadata={"price": 3, "cost": 2})
    user = visit(proxy, "tiles", "history")
    user.refusals = {401}
    user.page.get_by_label("Keep the photos").select_option("7")
    user.tab("Manage")
    user.click("Put it on my site")
    user.page.get_by_label("Your site's addresses").fill(site.url)
    user.click("Make the key")
    expect(user.page.get_by_role("dialog", name="The key “Owner”")).to_be_visible()
    user.click("Done")
    site.service, site.body = (
        f"{proxy.url}/",
        user.page.get_by_role("textbox", name="Paste this").input_value(),
    )
    user.click("Done")

    customer = visit(site, path="/")
    customer.hosts.add(site.service)
    expect(customer.page.get_by_text("kept for 7 days")).to_be_visible()
    customer.choose("Choose a photo", as_file(png(1, 1)))
    expect(customer.page.get_by_role("status")).to_have_text("This looks like m1")

    user.tab("History")
    expect(user.page.locator("#history-figures")).to_contain_text("100% found")
    user.click("Add to a material")
    user.click("Add")
    expect(user.page.locator("#toast")).to_have_text("Added to “m1”.")
    user.tab("Manage")
    user.click("Revoke Website")
    user.confirm("Revoke")
    expect(user.page.locator("#keys b")).to_have_text(["Owner"])
    customer.refusals = {0, 401}
    customer.choose("Choose a photo", as_file(png(1, 1)))
    expect(customer.page.get_by_role("status")).to_have_text("The search is not available just now.")


def test_a_customer_searches_by_words(site, visit, owner):
    user = shop_page(visit, site, owner, '<texturefind-search link="/p/{handle}"></texturefind-search>')
    words = user.page.get_by_role("searchbox")
    words.fill("tartan")
    words.press("Enter")
    expect(user.page.get_by_role("link")).to_contain_text([TARTAN])
    user.choose("Choose a photo", as_file(jpeg(room(OAK))))
    expect(user.page.get_by_role("link").first).to_contain_text(OAK)
    words.fill("terrazzo")
    user.click("Search")
    expect(user.page.get_by_role("link")).to_contain_text([TERRAZZO])
    expect(user.page.get_by_role("link")).to_have_count(1)
