"""Remedies for plain jobs, which are those for a DAG's nodes. Reasons are HTCondor's, or such as sites write."""

import os
import pwd
import time

import pytest

from condorlake.config import Settings
from tests.databases import database
from tests.helpers import (
    T0,
    Raw,
    cli,
    dagman_out,
    dicts,
    event,
    execute,
    finished,
    ingest,
    node_job,
    one,
    queued,
    rows,
    submit,
    write,
)


def fired(expression, name="system macro SYSTEM_PERIODIC_HOLD"):
    return f"The {name} expression '{expression}' evaluated to TRUE"


RAN = "time() - JobCurrentStartDate"
ANY_LIMIT = f"(JobStatus == 2 && {RAN} > 3600) || MemoryUsage > RequestMemory || (JobStatus == 1 && time() - QDate > 9)"
INPUT = "Transfer input files failure at access point ap while sending files to execution point e. Details: "
OUTPUT = "Transfer output files failure at execution point e while sending files to access point ap. Details: "
GONE = "reading from file /scratch/out of memory: (errno 2) No such file or directory"
OVER = {"MemoryUsage": 2500}

# Each job asked for 2,048 MiB of memory and 1 GiB of disk, used 900 and 10 MiB, and ran for 4,000 s.
# The hold's code and reason, what else its ad says, the remedy, and words of the advice.
HOLDS = [
    (34, "Job has gone over cgroup memory limit of 2048 megabytes. Peak usage: 2500 megabytes.", {}, "raise_memory", "2,500 MiB of 2,048 MiB"),
    (34, "Job has encountered an out-of-memory event.", OVER, "raise_memory", "RequestMemory 3200 && condor_release"),
    (34, "Job has exceeded allocated disk (1.00 GB). Consider increasing the value of request_disk.", {"HoldReasonSubCode": 104}, "raise_disk", "request_disk = 2048MB"),
    (34, "Job has exceeded allocated disk (1.00 GB).", {"HoldReasonSubCode": 104}, "raise_disk", "RequestDisk 2097152 && condor_release"),
    (0, "Worker node is out of memory", {}, "retry", ""),
    (21, "Error from slot1@disk1.example.org: runtime exceeded maximum (3600 seconds)", {}, "raise_time", "administrators"),
    (21, "Error from slot1@e: CPU usage exceeded request_cpus", {"CpusUsage": 3.7, "RequestCpus": 1}, "raise_cpus", "RequestCpus 4 "),
    (26, "Job used 3000 MB of memory but requested 2048 MB", {}, "raise_memory", "3,000 MiB"),
    (26, "Job used 90 MB of memory but requested 2048 MB", {}, "unknown", ""),
    (26, "Memory usage too low for the request", {}, "lower_memory", "request_memory = 1152MB"),
    (26, "Memory request too low", {}, "raise_memory", "request_memory = 4096MB"),
    (26, "RequestMemory exceeds the maximum of this pool", {}, "lower_memory", ""),
    (26, "GPU memory limit exceeded", {}, "unknown", ""),
    (26, "Job exceeded its memory or wall time limit", {}, "unknown", ""),
    (26, "Home disk quota exceeded", {}, "free_space", ""),
    (26, "Job was idle for longer than the time limit", {}, "unknown", ""),
    (26, "The program over_memory_limit.py is banned", OVER, "unknown", ""),
    (26, "Job in status 2 put on hold by SYSTEM_PERIODIC_HOLD due to memory usage 2560000.", OVER, "raise_memory", ""),
    (26, "Job put on hold: wall time exceeded", {}, "raise_time", "It ran for 1 h 7 min."),
    (26, fired(ANY_LIMIT), {}, "raise_time", "The limit is 1 h."),
    (26, fired(ANY_LIMIT), OVER | {"JobCurrentStartDate": T0 + 3900}, "raise_memory", ""),
    (26, fired(ANY_LIMIT), OVER, "unknown", ""),
    (26, fired("ResidentSetSize > 2000000"), OVER, "raise_memory", "A larger request does not lift that limit"),
    (26, fired("MemoryUsage < RequestMemory / 2"), {}, "lower_memory", ""),
    (26, fired(f"{RAN} > MaxWallTimeMins * 60"), {}, "raise_time", "MaxWallTimeMins 134 "),
    (26, fired("RemoteWallClockTime > 3600 && RemoteUserCpu / RemoteWallClockTime < 0.1"), {}, "unknown", ""),
    (26, fired('Cmd == "MemoryUsage > 1"'), OVER, "unknown", ""),
    (3, fired(f"({RAN}) > (60 * 60)", "job attribute PeriodicHold"), {}, "raise_time", f"PeriodicHold '({RAN}) > (7200)'"),
    (3, "Enough", {"PeriodicHold": Raw("DiskUsage > RequestDisk")}, "raise_disk", ""),
    (46, "The job exceeded allowed job duration of 1+00:00:00", {}, "raise_time", "AllowedJobDuration 172800"),
    (13, INPUT + GONE, OVER, "provide_input", "/scratch/out of memory did not exist"),
    (13, INPUT + "https://data.example.org/memory.tar: server returned 404", {}, "provide_input", "URL"),
    (13, INPUT + "https://data.example.org/404/memory.tar: server returned 503", {}, "retry", ""),
    (12, OUTPUT + GONE, {"ExitCode": 0}, "write_output", ""),
    (12, OUTPUT + GONE, {"ExitSignal": 11}, "fix_program", "died on signal 11"),
    (12, OUTPUT + "writing to file /home/a/r: (errno 122) Disk quota exceeded", {}, "free_space", ""),
    (1, "via condor_hold (by user ann)", OVER, "resume", "condor_release"),
    (13, "Error from e: STARTER at 192.0.2.2 failed to send file(s) to <192.0.2.1:9618>: error reading from /x/r: (errno 2) No such file or directory", {"ExitCode": 3}, "fix_program", "exited with code 3"),
    (12, "Error from e: SHADOW at 192.0.2.1 failed to send file(s) to <192.0.2.2:4>: error reading from /home/a/in: (errno 2) No such file or directory; STARTER failed to receive file(s)", {}, "provide_input", "/home/a/in"),
    (12, "Error from e: STARTER at 192.0.2.2 failed to write to file /scratch/in: (errno 28) No space left on device", {}, "retry", "host's disk was full"),
    (12, "Error from e: STARTER at 192.0.2.2 failed to write to file /scratch/in: (errno 28) No space left on device", {"DiskUsage": 1 << 20}, "raise_disk", ""),
    (12, OUTPUT + "writing to file /home/a/r: (errno 28) No space left on device", {}, "free_space", "condor_release"),
    (12, OUTPUT + GONE, {"ExitCode": 139}, "fix_program", "SIGSEGV"),
    (12, OUTPUT + "reading from file /scratch/403 timeout quota exceeded: (errno 2) No such file or directory", {"ExitCode": 0}, "write_output", ""),
    (13, INPUT + "reading from file /tmp/x509up_u1000: (errno 2) No such file or directory", {}, "renew_credentials", ""),
    (13, INPUT + "reading from file /home/a/expired/token: (errno 2) No such file or directory", {}, "provide_input", ""),
    (13, INPUT + "reading from file /mnt/in: (errno 107) Transport endpoint is not connected", {}, "retry", ""),
    (13, INPUT + "curl_plugin: Could not resolve host: data.example.org ( URL file = https://data.example.org/a )", {}, "retry", ""),
    (13, INPUT + "FILETRANSFER:1:plugin for type htps not found!", {}, "unknown", "no plugin"),
    (13, INPUT + "failed to get a token for osdf:///a/b", {}, "renew_credentials", ""),
    (13, INPUT + "stash_plugin said something new", {}, "unknown", ""),
    (6, "Failed to execute '/a/run' with arguments --timeout 403 disk quota exceeded: (errno=13: 'Permission denied')", {}, "fix_program", ""),
    (35, "Unable to find image 'a/b:1' locally; Error response from daemon: manifest for a/b:1 not found: manifest unknown", {}, "fix_image", ""),
    (35, "Unable to find image 'a/b:1' locally; Error response from daemon: toomanyrequests: pull rate limit", {}, "retry", ""),
    (35, "no matching manifest for linux/amd64 in the manifest list entries", {}, "fix_image", "another kind of CPU"),
    (35, "Something that Docker never said before", {}, "unknown", ""),
    (45, "Singularity test failed: FATAL: the image's architecture (arm64) could not run on the host's (amd64)", {}, "fix_image", ""),
    (25, "Invalid cron settings", {}, "fix_submit", "condor_rm -name ap1"),
    (26, "Wir stoppen nach 66 min", {}, "raise_time", "The limit is 1 h 6 min."),
    (26, "Wir stoppen nach 9 h", {}, "unknown", ""),
    (26, "Sorry", {"MaxWallTimeMins": 65}, "raise_time", "MaxWallTimeMins 130 "),
    (26, "Sorry", {"MaxRuntime": 86400}, "unknown", ""),
    (26, "Too much wall time", {"MaxRuntime": 86400}, "raise_time", "administrators"),
    (26, "Too much wall time", {"MaxRuntime": Raw("65 * 60")}, "raise_time", "`+MaxRuntime = 7800`"),
    (26, "Too much memory", {"MaxRuntime": 3900}, "raise_memory", ""),
    (26, "Stopped after 24 hours", {"LastJobStatus": 1, "LastRemoteWallClockTime": 86410}, "raise_time", "for 1 d."),
    (26, "The user's proxy has expired", {}, "renew_credentials", ""),
    (26, "Uses more cores than it asked for", {}, "raise_cpus", "keeps its old settings"),
    (26, "CPU efficiency below 10% for more than 2 hours", {}, "unknown", ""),
    (26, "Restarted too many times", {"NumJobStarts": 3000}, "unknown", "started 3,000 times"),
    (26, "RequestCpus exceeds the largest machine", {}, "fix_submit", ""),
    (26, fired("CpusUsage > 2 * RequestCpus"), {"CpusUsage": 8.05, "RequestCpus": 1}, "raise_cpus", "request_cpus = 8`"),
    (1, "Not before Monday (by user ann)", {}, "resume", ""),
    (1, "Floods the file server (by user root)", {}, "unknown", ""),
    (26, "Held due to memory usage 9000000", {"MemoryUsage": None}, "raise_memory", ""),
    (26, "Over its memory or disk request", {"DiskUsage": 1 << 21}, "raise_disk", ""),
    (26, "A short GPU job ran too long", {}, "raise_time", ""),
    (6, "Failed to execute '/a/run': the site's helper gave status 203", {}, "unknown", ""),
    (6, "Failed to execute '/usr/libexec/user_job_wrapper.sh': (errno=2: 'No such file or directory')", {}, "unknown", ""),
    (0, "Job disconnected too long: JobLeaseDuration (2400 seconds) expired", {}, "retry", ""),
    (1, "I want to check the memory limit first (by user ann)", {}, "resume", ""),
    (1, "Excessive disk I/O. Do not release (by user root)", {}, "unknown", ""),
    (1, "Over its memory request (by user condor)", OVER, "raise_memory", ""),
    (26, "The group exceeded its monthly CPU hours", {}, "unknown", ""),
    (26, "Has not used the GPU within the time limit", {}, "unknown", ""),
    (26, "No heartbeat for longer than the time limit of 12 hours", {"NumJobStarts": 1}, "unknown", ""),
    (34, "Job has encountered an out-of-memory event.", {"RequestMemory": 0, "MemoryUsage": None}, "raise_memory", "Raise request_memory"),
    (9999, "Over the memory limit", {}, "unknown", ""),
]  # fmt: skip


def held(cluster, code, reason, more):
    asked = {"RequestMemory": 2048, "RequestDisk": 1 << 20, "MemoryUsage": 900, "DiskUsage": 10240}
    times = {"JobCurrentStartDate": T0, "EnteredCurrentStatus": T0 + 4000, "ServerTime": T0 + 5000}
    return queued(cluster, JobStatus=5, HoldReasonCode=code, HoldReason=reason, **asked | times | more)


@pytest.fixture(scope="module")
def holds(tmp_path_factory):
    queue = "".join(held(at, *hold[:3]) for at, hold in enumerate(HOLDS, 1))
    with database(write(tmp_path_factory.mktemp("holds"), {"queue": queue})) as db:
        return dicts(db, "from job_diagnoses order by cluster_id")


@pytest.mark.parametrize("at", range(len(HOLDS)), ids=[hold[1][-50:] for hold in HOLDS])
def test_a_hold(holds, at):
    assert len(holds) == len(HOLDS)
    assert holds[at]["remedy"] == HOLDS[at][3]
    assert HOLDS[at][4] in holds[at]["advice"]
    assert holds[at]["known_at"].timestamp() == T0 + 5000


def test_only_a_wrong_setting_is_cause_to_remove_a_job(holds):
    assert [row["hold_code"] for row in holds if "condor_rm" in row["advice"]] == [25]


def test_a_kill_is_for_memory_only_if_the_figures_say_so(load):
    killed = {"ExitBySignal": True, "ExitSignal": 9, "ExitCode": None, "RequestMemory": 2048}
    db = load(history=finished(1, MemoryUsage=2040, **killed) + finished(2, MemoryUsage=30, **killed) + finished(3))
    assert rows(db, "select cluster_id, remedy from job_diagnoses order by 1") == [(1, "raise_memory"), (2, "unknown")]


def test_a_job_that_its_log_shows_released_is_not_held(load):
    hold = event(12, 1, 50, "Job was held.", "\tvia condor_hold (by user ann)", "\tCode 1 Subcode 0")
    log, release = submit(1, 0) + execute(1, 9) + hold, event(13, 1, 4000, "Job was released.")
    assert one(load(log=log), "select cause, next_command from job_diagnoses") == (
        "held",
        "condor_release -name ap1 -constraint 'JobStatus == 5 && ClusterId == 1 && ProcId == 0 && HoldReasonCode == 1'",
    )
    assert rows(load(log=log + release, queue=queued(1, JobStatus=5)), "from job_diagnoses") == []


def test_what_is_set_already_is_not_asked_for(load):
    reason = "Job has gone over cgroup memory limit of 2048 megabytes. Peak usage: 2500 megabytes."
    out = dagman_out(
        *node_job("A", 1)[:2],
        "Event: ULOG_JOB_HELD for HTCondor Node A (1.0.0)",
        f"Hold reason: {reason}",
        "Event: ULOG_JOB_ABORTED for HTCondor Node A (1.0.0)",
    )
    files = {"x.dag": "JOB A s", "x.dag.dagman.out": out}
    query = "select advice from dag_diagnoses"
    assert "`request_memory = 3200MB` in s," in one(load(files, s="request_memory = 2 GB\nqueue"), query)
    assert "request_memory =" not in one(load(files, s="request_memory = 4 GB\nqueue"), query)
    by_vars = files | {"x.dag": 'JOB A s\nVARS A request_memory="2048"'}
    assert "in the VARS line of node A" in one(load(by_vars, s="queue"), query)


def test_a_command_quotes_what_users_named(load):
    db = load({"it's; $(x)/x.dag": "JOB A s", "it's; $(x)/x.dag.dagman.out": dagman_out(*node_job("A", 1, 1))})
    assert one(db, "select next_command from dag_diagnoses").endswith(
        "/it'\\''s; $(x)' && condor_submit_dag -update_submit x.dag"
    )


@pytest.mark.parametrize("code", [-1073741819, 3221225477])
def test_an_exit_code_of_any_size_or_sign(load, code):
    db = load({"x.dagman.out": dagman_out(*node_job("A", 1, code))})
    assert one(db, "select cause, exit_code from dag_diagnoses") == ("job_exit", code)


def test_a_signature_keeps_the_server_and_its_status(load):
    message = "Error from slot1_{0}@e{0}.example.org: GET https://{1}/run{0}/f.tar failed: HTTP/1.1 {2}"
    faults = [("cache1.example.org:8443", 404), ("cache1.example.org:8443", 503), ("cache2.example.org:8443", 503)]
    db = load()
    signatures = [{one(db, "select signature(?)", message.format(n, *fault)) for n in (1, 22)} for fault in faults]
    assert [len(own) for own in signatures] == [1, 1, 1]
    assert len(set.union(*signatures)) == 3


def harvest(folder):
    ingest("data", folder, settings=Settings(timezone="UTC", follow=True))


def failed_here(folder, cluster, err, ago=0, **more):
    now = int(time.time()) - ago
    own = {"Owner": pwd.getpwuid(os.geteuid()).pw_name, "Iwd": str(folder), "Err": err, "Out": "/dev/null"}
    return finished(cluster, ExitCode=2, JobCurrentStartDate=now - 100, EnteredCurrentStatus=now, **own | more)


def test_a_plain_jobs_error_file(tmp_path):
    files = {"said": "Error: no table\npassword=hunter2\n", "empty": "", "later": "another's", "both": "whose?"}
    folder = write(tmp_path / "jobs", files)
    os.mkfifo(folder / "fifo")
    errors = ["said", "empty", "absent", "fifo", "/dev/null", "both", "both"]
    history = "".join(failed_here(folder, at, err) for at, err in enumerate(errors, 1))
    harvest(write(tmp_path / "spool", {"history": history + failed_here(folder, 8, "later", ago=900)}))
    expected = ["no table\npassword=***", "is empty", "is missing", "cannot be read", "sets no error"]
    expected += ["Other jobs write", "Other jobs write", "has been used again"]
    found = rows("data", "select evidence from job_diagnoses order by cluster_id")
    assert [words for words, (evidence,) in zip(expected, found, strict=True) if words not in evidence] == []
    (folder / "said").unlink()
    cli("rebuild")
    assert rows("data", "select evidence from job_diagnoses order by cluster_id") == found
    assert "| Error: no table" in cli("job", "1.0").stdout
    assert "| Error: no table" in cli("diagnose", "--owner", pwd.getpwuid(os.geteuid()).pw_name).stdout


def test_output_is_read_only_on_a_schedds_word_and_from_the_owners_files(tmp_path):
    folder = write(tmp_path / "jobs", {"err": "PRIVATE"})
    dump = failed_here(folder, 1, "err").rpartition("***")[0] + "\n"
    harvest(write(tmp_path / "spool", {"dump": dump, "history": failed_here(folder, 2, "err", Owner="daemon")}))
    first, second = rows("data", "select evidence from job_diagnoses order by cluster_id")
    assert first[0].endswith("err was not read.") and "err cannot be read." in second[0]


def test_the_name_in_a_nodes_ad_is_preferred(tmp_path):
    files = {"x.dag": "JOB A s", "s": "error = $ENV(TAG).err\nqueue", "blue.err": "Error: the real one"}
    files |= {"x.dag.dagman.out": dagman_out(*node_job("A", 1, 2)), "x.dag.nodes.log": submit(1, 0, "A")}
    folder = write(tmp_path / "run", files)
    harvest(folder)
    assert "cannot be worked out" in one("data", "select evidence from dag_diagnoses")
    harvest(write(tmp_path / "spool", {"history": failed_here(folder, 1, "blue.err")}))
    assert one("data", "select evidence from dag_diagnoses") == "Error: the real one"
