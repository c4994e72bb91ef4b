import re
import shutil
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from condorlake.reports import page as morning_page
from condorlake.reports.formats import heading, in_unit
from condorlake.warehouse.connection import SCOPE, open_read_only
from tests.conftest import made_once
from tests.helpers import (
    SAMPLE,
    T0,
    UTC,
    cli,
    cli_json,
    dagman_out,
    finished,
    ingest,
    life,
    node_job,
    one,
    queued,
    write,
)
from tests.morning import ran
from tests.pool_generator import FAULTS, generate

pytestmark = pytest.mark.slow

ATTACK = "<script>document.title='taken'</script><img src='http://127.0.0.1:9/x'>"
DAY = 86400
# For each panel that lists jobs, the headings of the figures that count them.
FIGURES = {
    "queue_now": ["running", "idle", "held"],
    "ended_last_night": ["ended", "failed or removed"],
    "hosts": ["failed", "evicted or held"],
    "managers": ["submitted"],
    "signatures": ["failures"],
    "matrix": ["total"],
    **{name: ["failed"] for name in ("outcomes_by_day", "sites", "transfers")},
    **{name: ["attempts"] for name in ("waits_by_day", "site_delays")},
    **{name: ["jobs"] for name in ("failures", "idle", "holds", "delays", "waste_by_owner", "waste_by_site")},
    **{name: ["jobs"] for name in ("memory_by_owner", "memory", "cores", "overuse", "disagreements")},
}
PANELS = """panels => panels.map(panel => {
    const all = (selector, within = panel) => [...within.querySelectorAll(selector)];
    return {
        id: panel.id,
        query: panel.querySelector('.queries pre').textContent,
        more: panel.textContent.match(/([\\d,]+) more in the query/)?.[1] ?? '0',
        rows: [
            ...all('.cards tbody tr').map(row => all('td', row).map(cell => [cell.dataset.label, cell.textContent])),
            ...all('.tiles').map(tiles => all('b', tiles).map(tile => [tile.nextSibling.textContent, tile.textContent])),
            ...all('.matrices tr.total td.total').map(cell => [['total', cell.textContent]]),
        ].map(Object.fromEntries),
        listings: all('.listings details').map(box => ({
            label: box.querySelector('summary').textContent, query: box.querySelector('pre').textContent,
        })),
    };
})"""
ALARMS = """items => items.map(item => ({
    what: item.querySelector('a').textContent,
    figure: item.querySelector('a').nextSibling?.textContent.match(/\\(([\\d,]+)\\)/)?.[1] ?? '1',
    query: item.querySelector('pre.sql').textContent,
}))"""
# For each day of a chart, the shape and the text that are under its column.
MARKS = """charts => charts.map(chart => [...chart.querySelectorAll('.columns div')].map(column => {
    const middle = element => (box => box.left + box.width / 2)(element.getBoundingClientRect());
    const mark = [...chart.querySelectorAll('.marks i')].find(mark => Math.abs(middle(mark) - middle(column)) < 1);
    if (!mark) return ['', ''];
    const style = getComputedStyle(mark);
    return [style.clipPath != 'none' ? 'triangle' : style.borderRadius == '50%' ? 'ring' : '?', mark.parentNode.innerText];
}))"""
TOTALS = """boxes => boxes.map(box => {
    const rows = [...box.querySelectorAll('tr')], at = [...rows[0].cells].findIndex(cell => cell.textContent == 'total');
    const edge = Math.min(box.getBoundingClientRect().right, innerWidth) + 0.5;
    return {
        scrolls: box.scrollWidth > box.clientWidth,
        hidden: rows.filter(row => row.cells[at].getBoundingClientRect().right > edge).map(row => row.textContent),
    };
})"""
# What reaches past the window or its own box. The tables of sites may scroll, and a day's number may be wider than
# its bar.
OVERFLOWING = """() => [...document.querySelectorAll('body *:not(svg *)')].filter(e => !e.closest('.matrices .scroll, .marks')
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


def make_busy_pool(data):
    """The sample, three days of a made-up pool with faults, and jobs that a careless query would count wrongly."""
    ingest(data, SAMPLE)
    now = one(data, "select epoch(max(snapshot_at))::bigint from snapshots")
    folder = data / "in"
    faults = [fault for fault in FAULTS if fault not in ("stalled", "no_machines")]
    generate(folder, days=3, end=now // 3600 * 3600, faults=faults)
    hostile = {"HoldReason": ATTACK + "x" * 400, "Owner": ATTACK, "DESIRED_Sites": "<b>", "AcctGroup": "day"}
    queue = queued(1, JobStatus=5, ServerTime=now, **hostile)
    queue += queued(2, ServerTime=now, Owner="o'neil\t", QDate=now - 9 * DAY)
    queue += queued(3, ServerTime=now, JobStatus=2, RoutedToJobId="4.0", QDate=now - 99)
    queue += queued(4, ServerTime=now, JobStatus=2, RoutedFromJobId="3.0", QDate=now - 99)
    for n in range(14):
        wide = {"MachineAttrGLIDEIN_Site0": "T3_A_Site_Whose_Name_Is_Very_Long_Indeed", "CMS_JobType": f"Merging{n}"}
        queue += queued(5, n, ServerTime=now, JobStatus=2, **wide)
    greedy = {"Owner": "gil", "Cmd": "/bin/blast", "RequestCpus": 1, "RemoteUserCpu": 8 * 3600, "MemoryUsage": 99}
    history = "".join(
        ran(10 + ago, proc, now - ago * DAY - 60, seconds, ExitCode=code, RequestMemory=memory, **greedy)
        for ago in (0, 2, 12, 45)  # the last two are before the week, and before the charts
        for proc, (seconds, code, memory) in enumerate([(3600, 0, 90000), (3600, 1, 80000), (5, 1, 90000)])
    )
    write(folder, {"more-queue": queue, "more-history": history})
    cli("ingest", folder, "--data", data, env={"TZ": "UTC"})  # which also records the alarms, as incidents
    morning_page.write_nightly(data, UTC)


@pytest.fixture(scope="module")
def busy_pool():
    return made_once("busy-pool", make_busy_pool)


def test_the_page_in_a_browser(busy_pool, browser):
    file = busy_pool / "report.html"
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

    dags = set(page.locator("#failed_dags td[data-label=dag]").all_text_contents())
    assert dags == set(one(busy_pool, "select list(dag_path) from dag_diagnoses"))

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


def test_a_phone_shows_every_total_without_scrolling(busy_pool, browser):
    page = browser.new_page(viewport={"width": 390, "height": 800})
    page.goto((busy_pool / "report.html").as_uri())
    tables = page.eval_on_selector_all(".matrices .scroll", TOTALS)
    assert any(table["scrolls"] for table in tables)
    assert [table["hidden"] for table in tables] == [[]] * len(tables)


@contextmanager
def pasting(data):
    """Gives paste(query): its rows, as `condorlake sql` would give them."""
    with open_read_only(Path(data)) as db:

        def paste(query):
            db.execute("".join(f"reset variable {name};" for name in SCOPE))
            return db.sql(query).to_arrow_table().to_pylist()

        yield paste


def number(text):
    return int(text.replace(",", ""))


def test_every_query_of_a_panel_gives_its_figure(busy_pool, browser):
    page = browser.new_page()
    page.goto((busy_pool / "report.html").as_uri())
    panels = {panel["id"]: panel for panel in page.eval_on_selector_all(".panel:has(> .queries pre)", PANELS)}
    assert {name for name, panel in panels.items() if panel["listings"]} == FIGURES.keys()
    with pasting(busy_pool) as paste:
        for name, panel in panels.items():
            rows, shown = paste(panel["query"]), panel["rows"]
            assert rows, f"{name} is empty, so it is not tested"
            if name not in ("matrix", "diagnoses"):
                assert len(shown) + number(panel["more"]) == len(rows), name
            if name not in ("matrix", "diagnoses", "changes", "incidents_by_day"):
                for cells, row in zip(shown, rows, strict=False):
                    pasted = {heading(key): morning_page.text(in_unit(value, key)) for key, value in row.items()}
                    assert cells.items() <= pasted.items(), name

            counted = [cells for cells in shown if cells.get("cause") not in ("dag invalid", "dagman crash")]
            figures = [(cells, number(cells[column])) for cells in counted for column in FIGURES.get(name, ())]
            figures = [(cells, figure) for cells, figure in figures if figure]
            found = [paste(listing["query"]) for listing in panel["listings"]]
            counts = [len(jobs) for jobs in found]
            assert [number(re.search(r"\(([\d,]+)\)$", own["label"])[1]) for own in panel["listings"]] == counts, name
            assert not any("internal." in listing["query"] for listing in panel["listings"]), name
            if name == "matrix":
                assert sorted(counts) == sorted(figure for _, figure in figures)
                continue
            assert counts == [figure for _, figure in figures], name
            # The right number of the wrong jobs would lack the row's own examples.
            for cells in shown:
                listed = [job for (own, _), jobs in zip(figures, found, strict=True) if own is cells for job in jobs]
                examples = " ".join(cells.get(key, "") for key in ("example jobs", "example failures", "longest waits"))
                ids = {f"{job['cluster_id']}.{job['proc_id']}" for job in listed}
                assert set(re.findall(r"\d+\.\d+", examples)) <= ids, name


def check_alarm_queries(page, data):
    """Gives the kinds of alarm that were compared."""
    alarms = cli_json("attention", "--data", data, "--limit", 0)
    items = page.eval_on_selector_all("#attention li:not(.over)", ALARMS)
    assert [item["what"] for item in items] == [morning_page.text(alarm["what"]) for alarm in alarms]
    counts, figures = [], []
    with pasting(data) as paste:
        for alarm, item in zip(alarms, items, strict=True):
            if alarm["kind"] in ("unusual", "no_machines"):
                assert paste(item["query"])  # their figures count nothing
                continue
            rows = paste(item["query"])
            # These two count DAGs and files, and list each one's causes.
            unit = {"dag": "dag_path", "harvest": "path", "unread_files": "path"}.get(alarm["kind"])
            counts.append((item["what"], len({row[unit] for row in rows} if unit in rows[0] else rows)))
            figure = re.match(r"([\d,]+) of", alarm["detail"])[1] if alarm["kind"] == "black_hole" else item["figure"]
            figures.append((item["what"], number(figure)))
    assert counts == figures
    return {alarm["kind"] for alarm in alarms}


def test_every_query_of_an_alarm_gives_its_figure(busy_pool, tmp_path, browser):
    page = browser.new_page()
    page.goto((busy_pool / "report.html").as_uri())
    kinds = {"harvest", "black_hole", "failure_rate", "starved", "unmatchable", "dag", "held", "long_idle", "restarted"}
    assert check_alarm_queries(page, busy_pool) >= kinds

    # All fails from the 100th job on; then nothing runs for hours.
    jobs = (
        ran(n, 0, T0 + 60 * n, 30, Owner=f"user{n % 4}", ExitCode=int(n >= 100 or n == 7), LastRemoteHost=f"n{n % 9}")
        for n in range(1, 130)
    )
    page.goto(nightly_page(write(tmp_path / "in", {"history": "".join(jobs)})).as_uri())
    assert "outage" in check_alarm_queries(page, "data")
    queue = "".join(queued(200, n, ServerTime=T0 + 23 * 3600) for n in range(7))
    page.goto(nightly_page(write(tmp_path / "in", {"queue": queue})).as_uri())
    assert "stalled" in check_alarm_queries(page, "data")


def test_a_source_read_in_part_links_to_what_was_not_read(busy_pool, browser):
    page = browser.new_page(viewport={"width": 1280, "height": 600})
    page.goto((busy_pool / "report.html").as_uri())
    page.click("#attention a:has-text('read in part')")
    states = page.locator("#sources td[data-label=state]")
    assert 0 < states.first.bounding_box()["y"] < 600
    damaged, whole = states.all_inner_texts()
    assert damaged.startswith(f"read in part: {busy_pool}/in/history.002: ") and whole == "ok"
    assert "a block of some other file" in page.locator("#issues tr", has_text="history.002").inner_text()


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
    days = page.eval_on_selector_all("#outcomes_by_day .columns div", "days => days.map(day => day.innerText)")
    assert days == ["0" if day == 35 else "" for day in range(11, 41)]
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


def test_every_failed_dag_is_listed_under_its_owner(tmp_path, browser):
    """Thirty of ann's, and one of bob's. Of cid's, only DAGMan's own job is known."""
    files, history = {}, ""
    for n, owner in enumerate(["ann"] * 30 + ["bob", "cid", "dee"], 1):
        code, name = int(owner != "dee"), f"{owner}{n}.dag"
        dagman = {"Cmd": "/usr/bin/condor_dagman", "JobUniverse": 7, "JobBatchName": f"{name}+{n}"}
        history += finished(n, Owner=owner, ExitCode=code, **dagman)
        if owner != "cid":
            files[name] = "JOB A a.sub\n"
            files[f"{name}.dagman.log"] = life(n, pending=0, code=code)
            files[f"{name}.dagman.out"] = dagman_out(*node_job("A", 100 + n, code), cluster=n, status=code)
    page = browser.new_page()
    page.goto(nightly_page(write(tmp_path / "in", files | {"history": history})).as_uri())
    assert page.locator("#failed_dags summary b").all_inner_texts() == ["ann", "bob", "cid"]
    listed = {Path(dag).name for dag in page.locator("#failed_dags td[data-label=dag]").all_text_contents()}
    assert listed == {*(f"ann{n}.dag" for n in range(1, 31)), "bob31.dag", "cid32.dag+32"}


def test_the_charts_mark_the_days_of_incidents(tmp_path, browser):
    """Jobs end every half hour from 1 to 8 March. All fail from 22:00 on the 3rd to 05:00 on the 4th. Jobs are held
    from the 6th on."""
    outage = range(T0 + 2 * DAY + 10 * 3600, T0 + 2 * DAY + 17 * 3600)

    def history(until):
        return "".join(
            ran(n, 0, at + 100, Owner=f"user{n % 4}", ExitCode=int(at in outage), LastRemoteHost=f"n{n % 9}")
            for n, at in enumerate(range(T0, until, 1800), 1)
        )

    held = {"JobStatus": 5, "HoldReasonCode": 13, "EnteredCurrentStatus": T0 + 5 * DAY, "ServerTime": T0 + 7 * DAY}
    queue = "".join(queued(999, n, **held) for n in range(200))
    for files in ({"history": history(outage.stop)}, {"history": history(T0 + 7 * DAY), "queue": queue}):
        cli("ingest", write(tmp_path / "in", files), env={"TZ": "UTC"})
    page = browser.new_page(viewport={"width": 390, "height": 800})
    page.goto(morning_page.write_nightly(Path("data").resolve(), UTC).as_uri())
    marks = [["", ""]] * 2 + [["triangle", "3"], ["triangle", ""], ["", ""], ["ring", "6"], ["ring", ""], ["ring", ""]]
    assert page.eval_on_selector_all(".chart", MARKS) == [marks] * 3
    [panel] = page.eval_on_selector_all("#incidents_by_day", PANELS)
    assert [[row[key] for key in ("urgent", "began", "ended", "jobs", "owners")] for row in panel["rows"]] == [
        ["yes", "2026-03-03 22:00:00", "2026-03-04 04:31:40", "14", "user0, user1, user2, user3"],
        ["no", "2026-03-06 12:00:00", "still going on", "200", "ann"],
    ]


@pytest.mark.slow
def test_of_thousands_of_failed_dags_each_owner_has_the_latest_listed(tmp_path):
    dags = [ran(n, 0, T0 + n, Cmd="condor_dagman", ExitCode=1, Owner="bob" if n < 4 else "ann") for n in range(1, 2104)]
    ingest("data", write(tmp_path / "in", {"history": "".join(dags)}))
    text = morning_page.write_nightly(tmp_path / "data", UTC).read_text()
    assert "<b>ann</b> (2,100, of which the latest 1997 are listed): job 2103," in text and "<b>bob</b> (3):" in text
    assert "103 more in the query" in text and ">job 107<" in text and ">job 106<" not in text
