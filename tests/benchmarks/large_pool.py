"""Time and memory against a real pool that is large: `python -m tests.benchmarks.large_pool [PART...]`, as root."""

import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from pathlib import Path

from tests.benchmarks import workload
from tests.benchmarks.timing import ENVIRONMENT, timed
from tests.helpers import COMMAND, one, write
from tests.pool import SCHEDDS, Pool

QUIET = "SCHEDD_INTERVAL = 600\nNEGOTIATOR_INTERVAL = 6000\nCLASSAD_LIFETIME = 86400\n"
# Copies of the pool's own slot ad, as so many machines in sixty sites that are each partly in use.
ADVERTISE = """
import random, sys, classad2, htcondor2
collector, text = htcondor2.Collector(), None
for number in range(int(sys.argv[1])):
    text = text or str(collector.query(htcondor2.AdType.Startd)[0])
    ad, host = classad2.ClassAd(text), f"node{number}.site{number % 60}.example.org"
    ad.update({"Name": f"slot1@{host}", "Machine": host, "GLIDEIN_CMSSite": f"T2_XX_Site{number % 60}"})
    ad.update({"Cpus": random.randrange(17), "Memory": random.randrange(16384), "Disk": random.randrange(10**8)})
    collector.advertise([ad], "UPDATE_STARTD_AD")
"""


@contextmanager
def own_pool(settings=""):
    pool = Pool.start(QUIET + settings)
    try:
        yield pool
    finally:
        pool.stop()
        shutil.rmtree(pool.folder)


def harvest(pool, work, *arguments, status=0):
    return timed(*COMMAND, *arguments, env=pool.env, cwd=work, status=status)


def show(what, measured):
    print(f"{what}: {measured.seconds:.0f} s, {measured.peak_mb:.0f} MB", flush=True)


def backlog(work, jobs):
    """A first harvest of a schedd that has so many jobs in its history."""
    with own_pool() as pool:
        workload.write_history(pool.folder / "spool" / "history", jobs)
        write(work, {"condorlake.toml": f'[pool]\ninclude = ["{SCHEDDS[0]}"]\n'})
        measured = harvest(pool, work, "ingest")
        assert one(work / "data", "select count(*) from jobs") == jobs
        return measured


def history(work, jobs=200_000):
    """The schedd is frozen once a first page is in the lake."""
    with own_pool() as pool:
        workload.write_history(pool.folder / "spool" / "history", jobs)
        (work / "condorlake.toml").write_text(
            f'[pool]\ninclude = ["{SCHEDDS[0]}"]\ndeadline_seconds = 150\nretries = 0'
        )
        schedd = pool.schedd_process(SCHEDDS[0])

        def freeze():
            while not any(file.stat().st_size > 2e6 for file in work.glob("data/lake/ads/*")):
                time.sleep(0.5)
            schedd.send_signal(signal.SIGSTOP)

        threading.Thread(target=freeze, daemon=True).start()
        try:
            first = harvest(pool, work, "ingest", status=3)
        finally:
            schedd.send_signal(signal.SIGCONT)
        show(f"Until the time-out, {one(work / 'data', 'select count(*) from jobs'):,} jobs", first)
        show(f"The rest of {jobs:,}", harvest(pool, work, "ingest"))
        read = "select count(*), (select sum(records) from internal.streams where form = 'history_reply') from jobs"
        assert one(work / "data", read) == (jobs, jobs)
        assert one(work / "data", "select count(*) from ingest_issues where kind = 'gap'") == 0


def queue(work, jobs=500_000):
    with own_pool("MAX_JOBS_PER_SUBMISSION = 1000000\nMAX_JOBS_PER_OWNER = 1000000\n") as pool:
        for _ in range(10):
            pool.submit("", "log =", "hold = true", "arguments = $(Process)", count=jobs // 10)
        show(f"A queue of {jobs:,}", harvest(pool, work, "ingest", "--pool"))
        assert one(work / "data", "select count(*) from queue") == jobs


def advertise(pool, machines):
    subprocess.run([sys.executable, "-c", ADVERTISE, str(machines)], env=ENVIRONMENT | pool.env, check=True)


def slots(work, count=50_000):
    with own_pool() as pool:
        advertise(pool, count)
        show(f"{count:,} slots", harvest(pool, work, "ingest", "--pool"))
        assert one(work / "data", "select count(*) from slots") == count + 1


def samples(work, machines=5000, taken=96):
    """A day of samples, one for each quarter of an hour. What is free on each machine changes between them."""

    def stored():
        return sum(file.stat().st_size for file in (work / "data").rglob("*") if file.is_file())

    with own_pool() as pool:
        harvest(pool, work, "ingest", "--pool")
        before = stored()
        for _ in range(taken):
            advertise(pool, machines)
            last = harvest(pool, work, "sample")
        waiting = stored() - before
        show(f"A sample of {machines:,} machines", last)
        harvest(pool, work, "ingest")
        assert one(work / "data", "select count(distinct sampled_at) from pool_samples") == taken + 1
        print(f"A day: {waiting / 1e6:.1f} MB waiting, {(stored() - before) / 1e6:.1f} MB loaded")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (history, queue, slots, samples)}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory(prefix="condorlake-benchmark-") as folder:
            parts[name](Path(folder))
