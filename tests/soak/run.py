"""Live through some days on a real pool, run `nightly` each night, and check every morning. Needs root.

Two data folders watch the same pool: one with the settings that `init` writes, and one over the network alone.
CONDOR_POOL_SUITE picks the version of HTCondor; see .ci/condor-pool.
"""

import argparse
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from tests.helpers import COMMAND, wait_until
from tests.inboxes import inboxes, settings_for
from tests.morning import opening
from tests.pool import Pool
from tests.soak import mornings
from tests.soak.days import DAY, POOL_SETTINGS, Life, calendar
from tests.soak.story import Story

_STOPS = {"killed": signal.SIGKILL, "terminated": signal.SIGTERM}


class Watcher:
    """A folder with settings and a data folder, as an operator has."""

    def __init__(self, pool, folder, addresses):
        self.pool, self.folder, self.data = pool, folder, folder / "data"
        self.addresses, self.story = addresses, Story()
        folder.mkdir(parents=True)
        self.env = os.environ | pool.env | {"PREFECT_HOME": str(folder / "prefect")}

    def start(self, *arguments):
        piped = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen([*COMMAND, *arguments], cwd=self.folder, env=self.env, **piped)

    def run(self, *arguments, status=0):
        said = (process := self.start(*arguments)).communicate()[0]
        return said, [] if process.returncode == status else [f"{arguments[0]} exited {process.returncode}: {said}"]

    def alarmed(self, words):
        said, wrong = self.run("attention", "--check", status=1)
        return wrong + ([] if words in said else [f'attention does not say "{words}": {said}'])

    def stopped_night(self, number):
        """The run gets the signal once it has begun to write to the lake."""
        index = self.data / "lake" / "index.json"
        before, process = index.read_bytes(), self.start("nightly")
        wait_until(lambda: index.read_bytes() != before, "the run to begin", pause=0.02)
        process.send_signal(number)
        process.communicate()
        wrong = self.alarmed("The last run failed")
        if number == signal.SIGTERM and "The last run failed" not in (said := opening(self.data / "report.html")):
            wrong.append(f"page: {said}")
        return wrong

    def night(self, life):
        before = mornings.condor_q(self.pool)
        wrong = self.run("nightly")[1]
        if before != mornings.condor_q(self.pool):
            wrong.append("the queue changed during the run, so the soak itself is at fault")
        wrong += mornings.queue(self.data, before) + mornings.outcomes(self.data, life.jobs.all)
        [(seen_at,)] = mornings.rows(self.data, "select epoch(max(snapshot_at)) from snapshots")
        if life.jobs.now() - seen_at > 900:
            wrong.append("the snapshots are not tonight's")
        wrong += mornings.hours(self.data, life.jobs.all, seen_at)
        wrong += mornings.demand(self.data, life) + self.statements(life, seen_at)
        wrong += mornings.verdict(self.data, due := mornings.due_alarms(life))
        said, failed = self.run("attention", "--new", "--format", "json")
        return wrong + failed + self.story.night(life, due, json.loads(said), self.addresses)

    def statements(self, life, seen_at):
        """Of this month, and in its first days also of the month before."""
        wrong = []
        for month in {time.strftime("%Y-%m", time.gmtime(seen_at - days * DAY)) for days in (0, 4)}:
            said, failed = self.run("statement", "--month", month, "--format", "json")
            wrong += failed or mornings.statement(json.JSONDecoder().raw_decode(said)[0], life.jobs.all, seen_at)
        return wrong

    def incidents(self, life):
        return self.story.incidents(life, self.data)

    def rebuild(self):
        before = mornings.public_rows(self.data)
        wrong = self.run("rebuild")[1]
        after = mornings.public_rows(self.data)
        return wrong + [f"rebuild: {name} has other rows" for name in before if before[name] != after[name]]


def soak(output, nights, seed, say=print, prefect_url=None):
    """Gives what was wrong. Each morning's pages are kept in `output`.

    With `prefect_url`, the second data folder uses that server. The first always uses an embedded one.
    """
    pool, findings = Pool.start(POOL_SETTINGS, days_ago=nights + 2), []
    servers = ExitStack()
    try:
        life = Life(pool, seed)
        watchers = [Watcher(pool, output / name, servers.enter_context(inboxes())) for name in ("init", "network")]
        if prefect_url:
            watchers[1].env["PREFECT_API_URL"] = prefect_url
        findings += watchers[0].run("init")[1]
        (output / "network" / "condorlake.toml").write_text('timezone = "UTC"\n[pool]\n')
        for watcher in watchers:
            with (watcher.folder / "condorlake.toml").open("a") as file:
                file.write(settings_for(*(inbox.url for inbox in watcher.addresses)))

        def on_both(when, check, *arguments):
            pool.skip(0)  # gives the pool's time to the files that it has written
            with ThreadPoolExecutor() as threads:
                results = list(threads.map(lambda watcher: check(watcher, *arguments), watchers))
            for watcher, wrong in zip(watchers, results, strict=True):
                for line in wrong:
                    findings.append(f"{when}, {watcher.folder.name}: {line}")
                    say(findings[-1])

        was_skipped = False
        for night, special in enumerate(calendar(nights, random.Random(seed)), 1):
            life.day(special)
            when, stop = f"night {night}", next((_STOPS[name] for name in special & _STOPS.keys()), None)
            say(f"{when} {sorted(special)}: {sum(len(job.attempts) for job in life.jobs.all)} attempts so far")
            if was_skipped:
                on_both(when, Watcher.alarmed, "stale")
            if was_skipped := "skipped" in special:
                continue
            on_both(when, Watcher.stopped_night, stop) if stop else on_both(when, Watcher.night, life)
            for watcher in watchers:
                shutil.copy(watcher.data / "report.html", watcher.folder / f"morning-{night:02d}.html")
        on_both("at the end", Watcher.incidents, life)
        on_both("at the end", Watcher.rebuild)
    finally:
        servers.close()
        pool.stop()
        shutil.copytree(pool.folder / "log", output / "pool-logs", ignore=shutil.ignore_patterns(".*"))
        shutil.rmtree(pool.folder, ignore_errors=True)
    return findings


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="a folder that does not exist yet")
    parser.add_argument("--nights", type=int, default=30)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    say = partial(print, f"{options.output.name}:", flush=True)
    findings = soak(options.output.resolve(), options.nights, options.seed, say)
    say(f"{len(findings)} things were wrong. The pages and data folders are in {options.output}.")
    sys.exit(bool(findings))


if __name__ == "__main__":
    main()
