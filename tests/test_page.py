import re
import shutil
import time
from pathlib import Path

import pytest

from condorlake.reports import page as morning_page
from condorlake.reports.formats import in_unit
from condorlake.warehouse.connection import open_read_only
from tests.helpers import SAMPLE, T0, UTC, cli, cli_json, finished, ingest, life, queued, write

pytestmark = pytest.mark.slow

ATTACK = "<script>document.title='taken'</script><img src='http://127.0.0.1:9/x'>"
DAY = 86400
ROWS_OF = "panel => [...panel.querySelectorAll('.cards tbody tr')].map(row => [...row.cells].map(c => c.textContent))"
# What reaches past the window, or past its own box, unless it is one of the tables of sites that may scroll.
OVERFLOWING = """() => [...document.querySelectorAll('body *:not(svg *)')].filter(e => !e.closest('.matrices .scroll')
    && (e.getBoundingClientRect().right > innerWidth + 0.5 || e.clientWidth && e.scrollWidth > e.clientWidth + 1)
).map(e => e.outerHTML.slice(0, 120))"""


@pytest.fixture
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=quiet)


def nightly_page(*paths):
    ingest("data", *paths)
    return morning_page.write_nightly(Path("data").resolve(), UTC)


def test_the_page_in_a_browser(tmp_path, browser):
    """Of the sample and one hostile job, with every query pasted into a fresh connection."""
    ingest("data", SAMPLE)
    [now] = cli_json("sql", "select epoch(max(snapshot_at))::bigint as at from snapshots")
    hostile = {"HoldReason": ATTACK + "x" * 200, "Owner": ATTACK, "DESIRED_Sites": "<b>", "AcctGroup": "day"}
    file = nightly_page(write(tmp_path / "in", {"queue": queued(1, JobStatus=5, ServerTime=now["at"], **hostile)}))
    page = browser.new_page(viewport={"width": 390, "height": 800})
    noise, requests = [], []
    page.on("console", lambda message: noise.append(message.text))
    page.on("pageerror", noise.append)
    page.on("request", lambda request: requests.append(request.url))
    page.goto(file.as_uri())
    text = page.inner_text("body")
    assert (noise, requests) == ([], [page.url])
    assert ATTACK in text and page.locator("script:not([data-written-at]), img").count() == 0
    assert text.index("The data are as of") < text.index("Needs attention") < text.index("no gain constants")
    assert page.locator("svg g.failed").count() > 10 and "pooluser" in page.locator("article").first.inner_text()
    links = page.eval_on_selector_all("a", "links => links.map(link => link.hash)")
    assert [link for link in links if page.locator(link).count() != 1] == []
    assert page.locator("#attention li").count() == page.locator("#attention li a").count() > 0

    page.locator("summary").first.press("Enter")
    assert page.locator("pre.sql").first.is_visible()
    page.eval_on_selector_all("details", "boxes => boxes.forEach(box => box.open = true)")
    assert page.evaluate(OVERFLOWING) == []
    for width in (390, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    backgrounds = set()
    for theme in ("light", "dark"):
        page.emulate_media(color_scheme=theme)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2

    results = {}
    for query in set(page.locator("pre.sql").all_text_contents()):
        with open_read_only(Path("data")) as db:
            results[query] = db.sql(query).to_arrow_table().to_pylist()
    assert all(results[query] for query in page.locator("#attention pre.sql").all_text_contents())
    compared = 0
    for panel in page.locator(".panel:has(.cards):has(pre.sql)").all():
        query, *listings = panel.locator("pre.sql").all_text_contents()
        rows, shown = results[query], panel.evaluate(ROWS_OF)
        more = re.search(r"(\d+) more in the query", panel.inner_text())
        assert len(shown) + int(more[1] if more else 0) == len(rows)
        if "measure" not in rows[0]:
            pasted = [[morning_page.text(in_unit(value, name)) for name, value in row.items()] for row in rows]
            assert shown == pasted[: len(shown)]
            compared += 1
        listed = {f"{job['cluster_id']}.{job['proc_id']}" for listing in listings for job in results[listing]}
        assert {job for row in rows for job in row.get("example_jobs") or row.get("example_failures") or ()} <= listed
    assert compared >= 12


def test_charts_cover_thirty_days_and_the_query_has_its_period(tmp_path, browser):
    """Each day, one job more than the day before, and one of them fails; on day 35 there is none."""
    jobs = [
        finished(day, proc, QDate=T0 + day * DAY - 50, CompletionDate=T0 + day * DAY, ExitCode=int(proc == 0))
        for day in range(1, 41)
        for proc in range(day * (day != 35))
    ]
    page = browser.new_page()
    page.goto(nightly_page(write(tmp_path / "in", {"history": "".join(jobs), "log": life(99)})).as_uri())
    heights = page.eval_on_selector_all(
        "#outcomes_by_day .columns div",
        "days => days.map(day => [...day.children].map(part => part.getBoundingClientRect().height))",
    )
    one_job = heights[-1][0] / 39
    expected = [[] if day == 35 else [day - 1, 0, 1] for day in range(11, 41)]
    assert [[round(height / one_job) for height in day] for day in heights] == expected
    assert page.locator("#ended_last_night b").all_inner_texts() == ["40", "1"]
    # Days 32 to 40, less day 35.
    query, listing = page.locator("#failures pre.sql").all_text_contents()
    assert [(row["cause"], row["jobs"]) for row in cli_json("sql", query)] == [("exit code 1", 8)]
    assert [row["cluster_id"] for row in cli_json("sql", listing)] == [32, 33, 34, 36, 37, 38, 39, 40]


def test_long_lists_are_cut_saying_how_many_more_and_no_grid_means_no_globus_terms(tmp_path):
    def held(n):
        words = f"{chr(97 + n % 26)}{chr(97 + n // 26 % 26)} " * 900
        return queued(n, JobStatus=5, HoldReason=words, DESIRED_Sites=f"site{n}")

    write(tmp_path, {"queue": "".join(map(held, range(1, 1001))), "log": life(5000)})
    cli("report", "queue", "log", "--output", "page.html")
    page = (tmp_path / "page.html").read_text()
    assert f"{26 * 26 - 12} more in the query" in page and "975 more sites" in page
    assert page.count("<td>site") == 25 and len(page) < 1_000_000
    assert "jobmanager" not in page.lower()


def test_the_nightly_page_turns_out_of_date_by_itself_and_is_whole_without_its_script(tmp_path, browser):
    now = int(time.time())
    file = nightly_page(write(tmp_path / "in", {"history": finished(1, QDate=now - 90, CompletionDate=now - 60)}))
    page = browser.new_page()
    page.clock.install(time=now + 35 * 3600)
    page.goto(file.as_uri())
    fresh = page.inner_text("body")
    assert page.inner_text("#verdict.calm h1") == "Nothing needs attention."
    page.clock.fast_forward("02:00:00")
    assert page.inner_text("#verdict.urgent h1") == page.title() == "This page is out of date."
    assert "37 hours ago" in page.inner_text("#verdict")

    plain = browser.new_page(java_script_enabled=False)
    plain.goto(file.as_uri())
    assert plain.inner_text("body") == fresh
