import shutil

import pytest

from tests.helpers import SAMPLE, cli, ingest, queued, write

ATTACK = "<script>document.title='taken'</script><img src='http://127.0.0.1:9/x'>"


@pytest.mark.parametrize("width", [1280, 375])
def test_the_page_in_a_browser(tmp_path, width):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    write(tmp_path, {"queue": queued(1, JobStatus=5, HoldReason=ATTACK, Owner=ATTACK, DESIRED_Sites="<b>")})
    cli("report", SAMPLE, "queue", "--output", "page.html")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium, args=quiet).new_page(
            viewport={"width": width, "height": 800}
        )
        noise, requests = [], []
        page.on("console", lambda message: noise.append(message.text))
        page.on("pageerror", noise.append)
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "page.html").as_uri())
        text = page.inner_text("body")
        assert (noise, requests) == ([], [page.url])
        assert ATTACK in text and page.locator("script, img").count() == 0
        assert text.index("Needs attention") < text.index("Jobs by site") < text.index("no gain constants")
        assert page.locator("details pre").count() == page.locator(".panel").count()
        assert page.locator("svg g.failed").count() > 10
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_long_lists_are_cut_saying_so(tmp_path):
    def held(n):
        return queued(
            n, JobStatus=5, HoldReason=f"{chr(97 + n % 26)}{chr(97 + n // 26 % 26)} " * 900, DESIRED_Sites=f"site{n}"
        )

    ingest("data", write(tmp_path / "in", {"queue": "".join(map(held, range(1, 4000)))}))
    cli("report", "--output", "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "Only the first 25" in page and page.count("<td>site") == 25 and len(page) < 1_000_000
