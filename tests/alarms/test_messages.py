"""What is new, worse or over reaches each address once, and no secret of a URL gets out."""

from pathlib import Path

import pytest

from tests.databases import HOUR
from tests.helpers import T0, cli, cli_json, one, queued, rows, write
from tests.inboxes import SECRET, inboxes, settings_for
from tests.morning import metrics, opening

pytestmark = pytest.mark.slow

FAILURES = "select path, resolved_at is not null from ingest_issues where code = 'delivery_failed'"


@pytest.fixture
def addresses():
    with inboxes() as (mail, hook):
        write(Path(), {"condorlake.toml": '[[source]]\npath = "in"\n' + settings_for(mail.url, hook.url)})
        yield mail, hook


@pytest.fixture
def night():
    """night(count) runs an hour after the last time, with so many jobs held."""
    hours = iter(range(1, 100))

    def run(count, command="ingest", **more):
        seen = {"ServerTime": T0 + next(hours) * HOUR}
        ad = {"JobStatus": 5, "HoldReasonCode": 13, "HoldReason": "<b>no input</b>", "EnteredCurrentStatus": T0}
        jobs = [queued(job, **ad, **seen) for job in range(1, count + 1)] + [
            queued(job, JobStatus=2, **seen) for job in (998, 999)
        ]
        write(Path("in"), {"queue": "".join(jobs)})
        return cli(command, **more)

    return run


def test_each_address_is_told_each_change_once(addresses, night):
    for count, expected in [(3, None), (12, "1 new"), (13, None), (40, "1 worse"), (0, "1 over"), (0, None)]:
        night(count)
        for inbox in addresses:
            taken = inbox.take()
            assert [message.partition(".")[0] for message in taken] == ([f"condorlake: {expected}"] if expected else [])
            if count == 12:
                assert "12.0, 11.0, 10.0 on ap1" in taken[0] and "no input" in taken[0] and "select" not in taken[0]
    assert {mail.get_content_type() for mail in addresses[0].mails} == {"text/plain"}  # so a user's <b> stays text


def test_a_failed_delivery_is_a_problem_and_is_made_up_for(addresses, night, tmp_path):
    mail, hook = addresses
    hook.is_down = True
    said = night(12, "nightly", env={"PREFECT_HOME": str(tmp_path / "home"), "PREFECT_LOGGING_ROOT_LEVEL": "DEBUG"})
    assert "address 2 of notify.urls (json)" in said.stderr and len(mail.take()) == 1
    assert rows("data", FAILURES) == [("address 2 of notify.urls (json)", False)]
    assert "Alarms could not be sent" in opening() and metrics()['alarms{kind="delivery",urgency="2"}'] == 1
    assert metrics()["last_run_success"] == 1
    assert SECRET not in said.stdout + said.stderr
    files = (file for file in tmp_path.rglob("*") if file.is_file() and file.name != "condorlake.toml")
    assert [file for file in files if SECRET.encode() in file.read_bytes()] == []

    night(12)
    assert len(rows("data", FAILURES)) == 1
    hook.is_down = False
    cli("ingest")  # which finds nothing new
    assert ([message[:17] for message in hook.take()], mail.take()) == (["condorlake: 1 new"], [])
    assert rows("data", FAILURES) == [("address 2 of notify.urls (json)", True)]
    assert one("data", "select ended_at is not null from incidents where kind = 'delivery'")
    assert "delivery" not in [row["kind"] for row in cli_json("attention")]
    night(12)
    assert hook.take() == mail.take() == []


def test_what_came_and_went_while_the_mail_was_down_is_still_told(addresses, night):
    mail, _ = addresses
    mail.is_down = True
    night(12)
    night(0)
    mail.is_down = False
    night(0)
    [message] = mail.take()
    assert "1 over" in message and "It hit 12 jobs of ann" in message


def test_a_silenced_alarm_is_not_sent(addresses, night):
    night(3)
    [alarm] = cli_json("attention")
    cli("silence", alarm["alarm_id"], "--for", "1d", "--reason", "ann knows")
    night(12)
    assert addresses[0].take() == []
    cli("silence", alarm["alarm_id"], "--end")
    night(12)
    assert len(addresses[0].take()) == 1


def test_a_failed_run_is_sent_once_and_so_is_its_end(addresses, night):
    night(0)
    Path("in").rename("away")
    for _ in range(2):
        cli("ingest", status=1)
    [message] = addresses[1].take()
    assert "The last run failed" in message and "No such file" in message
    Path("away").rename("in")
    cli("ingest")
    [message] = addresses[1].take()
    assert "2 over" in message  # the run, and its source


def test_a_run_by_hand_without_the_settings_neither_sends_nor_swallows_news(addresses, night):
    Path("condorlake.toml").rename("elsewhere.toml")
    write(Path("in"), {"queue": "".join(queued(job, JobStatus=5, HoldReasonCode=13) for job in range(12))})
    cli("ingest", "in")
    assert addresses[0].take() == []
    cli("ingest", "--config", "elsewhere.toml")
    assert len(addresses[0].take()) == 1


@pytest.mark.parametrize("url", [f"{SECRET}://x", f"json://[{SECRET}", ""])
def test_a_url_that_apprise_cannot_use_is_named_by_its_place(night, url):
    write(Path(), {"condorlake.toml": '[[source]]\npath = "in"\n' + settings_for(url)})
    said = night(0).stderr
    assert "address 1 of notify.urls: Apprise cannot use" in said and SECRET not in said
    write(Path(), {"condorlake.toml": '[[source]]\npath = "in"\n'})
    night(0)
    assert rows("data", FAILURES) == [("address 1 of notify.urls", True)]
