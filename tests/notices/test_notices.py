"""`condorlake notices`, with a mail server on loopback."""

import email
import email.policy
import json
import shutil
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from tests.helpers import FIXTURES, T0, cli, dagman_out, finished, ingest, one, queued, rows, submit, write
from tests.inboxes import inboxes
from tests.notices.nights import DAY, NIGHTS, write_night


@pytest.fixture
def server():
    with inboxes() as (mail, _):
        smtp = f'smtp = "smtp://127.0.0.1:{mail.server_address[1]}"'
        settings = f'timezone = "UTC"\n[notices]\ndomains = ["example.org"]\nexempt = ["root"]\n{smtp}\n'
        Path("condorlake.toml").write_text(settings)
        yield mail


def taken(server):
    """By mailbox, the mails since the last call. None may come twice."""
    mails, server.mails = server.mails, []
    found = {address.removesuffix("@example.org"): mail for mail in mails for address in mail.recipients}
    assert len(found) == len(mails)
    return found


def let_a_day_pass():
    """The mails that were sent become a day older."""
    for file in sorted(Path("data/lake/notices").glob("*.json")):
        mails = json.loads(file.read_text())
        for mail in (mail for mail in mails if mail["sent_at"]):
            mail["sent_at"] = (datetime.fromisoformat(mail["sent_at"]) - timedelta(days=1)).isoformat()
        file.write_text(json.dumps(mails))


def failures(*owners, when=0, **more):
    ads = (
        finished(when + at, Owner=owner, ExitCode=1, Cmd=f"/p{when}", CompletionDate=T0 + when + 100, **more)
        for at, owner in enumerate(owners, 1)
    )
    ingest("data", write(Path("in").resolve(), {f"{when}/history": "".join(ads)}))


@pytest.mark.slow
def test_ten_nights(server):
    owners, texts = {owner for mails in NIGHTS.values() for owner in mails}, {}
    for night in range(10):
        cli("ingest", write_night(night))
        cli("notices", "--send")
        mails = taken(server)
        subjects = {owner: mail["Subject"].removeprefix("HTCondor: ") for owner, mail in mails.items()}
        assert subjects == NIGHTS.get(night, {}), night
        for owner, mail in mails.items():
            texts[night, owner] = " ".join(mail.get_content().split())
            assert owners.intersection(texts[night, owner].replace(",", " ").replace("/", " ").split()) == {owner}
        assert cli("notices", "--send").stdout == "No mail is due.\n" and not server.mails
        let_a_day_pass()

    assert "12 jobs (21.0-11): held; waiting for 7 h so far; 24 core-hours spent" in texts[0, "ann"]
    assert "3 jobs (100.0-2): failed with exit code 1; 6.0 core-hours" in texts[0, "bob"]
    assert "Job 100.3: failed with exit code 127" in texts[0, "bob"]
    assert "KeyError: 'labels'" in texts[2, "eve"] and "bad.example.org" in texts[4, "fay"]
    assert "`request_cpus = 1`" in texts[5, "gus"] and "280 core-hours" in texts[5, "gus"]
    query = "select owner, topic, batch, jobs, has_improved from notices order by owner, topic, sent_at"
    right = [
        ("ann", "held", "assembly", 12, True),
        ("bob", "failed", "fit.py", 4, False),
        ("bob", "failed", "fit.py", 28, False),
        ("bob", "held", "fetch.sh", 2, True),
        ("cy", "unmatchable", "huge", 3, False),
        ("cy", "unmatchable", "huge", 3, False),
        ("dee", "memory", "sim", 60, True),
        ("eve", "dag", str(Path("pool/eve/x.dag").resolve()), 1, None),
        ("fay", "failed", "blast", 20, None),
        ("gus", "cores", "serial", 10, None),
    ]
    assert rows("data", query) == right
    cli("rebuild")
    assert rows("data", query) == right


def test_nothing_is_sent_or_recorded_without_the_flag(server):
    failures("ann", "bob", "root")
    assert "sent none" in cli("notices").stdout
    assert sorted(path.name for path in Path("data/outbox").iterdir()) == ["ann.eml", "bob.eml"]
    assert not server.mails and rows("data", "from notices") == []
    cli("notices", "--send", "--owner", "bob")
    assert list(taken(server)) == ["bob"]
    cli("notices")
    assert [path.name for path in Path("data/outbox").iterdir()] == ["ann.eml"]
    cli("redact")
    assert not list(Path("data/outbox").iterdir()) and one("data", "select owner from notices") == "bob"


def test_a_send_that_fails_halfway_repeats_nothing_and_loses_nothing(server):
    failures("ann", "bob", "cy")
    server.refused = {"bob@example.org"}
    assert "not sent to bob@example.org" in cli("notices", "--send", status=3).stderr
    assert list(taken(server)) == ["ann", "cy"] and one("data", "select count(*) from notices") == 2
    # By now Bob's failure is older than the week that a mail tells of.
    failures("dee", when=12 * DAY)
    server.refused, server.is_down = set(), True
    cli("notices", "--send", status=1)
    server.is_down = False
    cli("notices", "--send")
    assert list(taken(server)) == ["bob", "dee"]


def test_a_hold_is_not_told_again_when_the_job_is_removed(server):
    hold = {"HoldReasonCode": 4, "HoldReason": "Job credentials are not available"}
    ingest("data", write(Path("in").resolve(), {"queue": queued(1, JobStatus=5, **hold)}))
    cli("notices", "--send")
    removed = {"JobStatus": 3, "LastJobStatus": 5, "ExitCode": None, "CompletionDate": T0 + DAY, **hold}
    ingest(
        "data", write(Path("in").resolve(), {"history": finished(1, **removed) + finished(2, Owner="bob", **removed)})
    )
    cli("notices", "--send")
    assert [(mail["To"], mail["Subject"]) for mail in server.mails] == [
        ("ann@example.org", "HTCondor: 1 held job"),
        ("bob@example.org", "HTCondor: 1 failed job"),
    ]


def test_what_happened_while_a_topic_was_held_back_is_told_afterwards(server):
    def send_after(cluster, days, **more):
        ad = finished(cluster, CompletionDate=T0 + int(days * DAY), **{"ExitCode": 1} | more)
        ingest("data", write(Path("in").resolve(), {f"{cluster}/history": ad}))
        cli("notices", "--send")
        return {owner: mail.get_content() for owner, mail in taken(server).items()}

    assert list(send_after(1, 0)) == ["ann"] and not send_after(2, 0.5)
    assert list(send_after(3, 6.9, Owner="bob")) == ["bob"]
    for _ in range(8):
        let_a_day_pass()
    mails = send_after(4, 8, ExitCode=0)
    assert list(mails) == ["ann"] and "Job 2.0" in mails["ann"] and "Job 1.0" not in mails["ann"]


def test_one_command_for_the_held_nodes_of_a_dag():
    nodes, folder = range(1, 31), Path("run").resolve()
    lines = [f"Event: ULOG_{what} for HTCondor Node n{n} ({n}.0.0)" for n in nodes for what in ("SUBMIT", "JOB_HELD")]
    hold = {"JobStatus": 5, "HoldReasonCode": 4, "DAGManNodesLog": f"{folder}/x.dag.nodes.log"}
    files = {"x.dag": "".join(f"JOB n{n} s\n" for n in nodes), "x.dag.dagman.out": dagman_out(*lines, status=None)}
    files["x.dag.nodes.log"] = "".join(submit(n, 0, f"n{n}") for n in nodes)
    ingest("data", write(folder, files | {"queue": "".join(queued(n, DAGNodeName=f"n{n}", **hold) for n in nodes)}))
    assert one("data", "select count(owner) from dag_diagnoses") == 30
    assert "to ann: HTCondor: 30 held jobs\n" in cli("notices").stdout
    mail = email.message_from_bytes(Path("data/outbox/ann.eml").read_bytes(), policy=email.policy.default)
    assert mail.get_content().count("condor_release") == 1 and mail.get_content().count("ClusterId ==") == 30


def test_the_lake_says_what_was_sent_even_if_the_warehouse_does_not(server):
    failures("ann")
    shutil.copytree("data", "before")
    cli("notices", "--send")
    shutil.copytree("data/lake/notices", "before/lake/notices")
    assert cli("notices", "--send", "--data", "before").stdout == "No mail is due.\n"
    next(Path("before/lake/notices").iterdir()).write_text("[{")
    assert "who has been told what" in cli("notices", "--send", "--data", "before", status=1).stderr
    assert len(server.mails) == 1


def test_an_ad_cannot_direct_a_mail_or_write_its_lines(server):
    strange = ["x@evil.example", "a, x@evil.example", "../../x", "-oQ/tmp", "x%evil.example", "|sh"]
    failures(*strange, "cy@EXAMPLE.org", NotifyUser="x@evil.example")
    name = "a\x1b[2J\rBcc: x@evil.example\u2028ü"
    queue = queued(
        99, JobStatus=5, JobBatchName=name, HoldReasonCode=4, AcctGroupUser="bob", NotifyUser="x@evil.example"
    )
    ingest("data", write(Path("in").resolve(), {"queue": queue}))
    assert cli("notices", "--send").stderr.count("warning: no mail for") == len(strange)
    mails = taken(server)
    assert sorted(mails) == ["ann", "cy"] and len(list(Path("data").rglob("*.eml"))) == 2
    assert not any("evil" in value for mail in mails.values() for value in mail.values())
    assert "a\\x1b[2J\\rBcc: x@evil.example" in mails["ann"].get_content()


def test_the_machines_sendmail(tmp_path):
    program = write(tmp_path / "bin", {"sendmail": f'#!/bin/sh\necho "$@" >> {tmp_path}/to; cat > {tmp_path}/mail\n'})
    (program / "sendmail").chmod(0o755)
    Path("condorlake.toml").write_text('[notices]\naddresses = { pilot = "team@example.net" }\n')
    failures("ann", "pilot")
    cli("notices", "--send", env={"PATH": f"{program}:/usr/bin:/bin"})
    assert (tmp_path / "to").read_text() == "-i -- ann\n-i -- team@example.net\n"
    assert (tmp_path / "mail").read_bytes() == Path("data/outbox/pilot.eml").read_bytes()


def test_many_topics_make_one_mail():
    queue = "".join(queued(n, JobStatus=5, HoldReasonCode=4, JobBatchName=f"b{n}") for n in range(1, 13))
    ingest("data", write(Path("in").resolve(), {"queue": queue}))
    cli("notices")
    mail = email.message_from_bytes(Path("data/outbox/ann.eml").read_bytes(), policy=email.policy.default)
    assert mail["Subject"] == "HTCondor: 12 held jobs" and mail.get_content().count("condor_release") == 5
    assert all(f"b{n}, on ap1" in mail.get_content() for n in range(1, 13))


def test_a_password_is_not_sent_in_the_clear_or_shown(server):
    settings = Path("condorlake.toml")
    settings.write_text(settings.read_text().replace("smtp://", "smtp://pool:hunter2@"))
    failures("ann")
    said = cli("notices", "--send", status=1).stderr
    assert "STARTTLS" in said and "hunter2" not in said and not server.mails


def test_the_letter_of_diagnose_has_jobs_that_can_never_match():
    ingest("data", write_night(0))
    assert "3 idle jobs, such as 23.0, cannot start" in cli("diagnose", "--owner", "cy").stdout


def test_the_mails_of_release_1_2_are_read():
    failures("ann")
    shutil.copytree(FIXTURES / "journal" / "notices", "data/lake/notices")
    cli("rebuild")
    assert rows("data", "select owner, topic, batch, jobs from notices") == [("ann", "held", "assembly", 12)]
