"""How the alarms do on the jobs of four real clusters: the figures of docs/alarms.md.

    python -m tests.benchmarks.traces [--traces mason lpc] [--plants none outage host site] [--seeds 3 4 5]

It needs the tables in ../shared/traces, which are not part of this project. Each is written as HTCondor history and
ingested once, as it is and for each seed of each kind of planted fault. A morning is judged by setting `until` to it.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from condorlake.warehouse.connection import narrow, open_for_reports
from tests.helpers import ROOT, dicts, ingest

SHARED = ROOT.parent / "shared"
# Only one trace has hosts, and only one has sites.
PLANTS = {"mason": ["outage", "host"], "lpc": ["outage", "site"], "thunder": ["outage"], "cm5": ["outage"]}
RULES = ["outage_alarm", "past_outage_alarm", "black_hole_alarm", "failure_rate_alarm"]


@contextmanager
def _warehouse(trace, *options):
    """Yields a connection, and what the tool says about the mornings and the planted faults."""
    with tempfile.TemporaryDirectory() as folder:
        files, data = Path(folder, "files"), Path(folder, "data")
        tool = [sys.executable, SHARED / "tools" / "trace-to-history", SHARED / "traces" / f"{trace}.jsonl.gz", files]
        made = json.loads(subprocess.run([*tool, *options], check=True, capture_output=True).stdout)
        ingest(data, files)
        with open_for_reports(data) as db:
            yield db, made


def _alarms(db, morning, views):
    until = datetime.fromtimestamp(morning, UTC)
    narrow(db, since=until - timedelta(days=8), until=until)
    for shared in ("found_outages", "night_hosts"):  # as the morning's reports do, for speed
        db.execute(f"create or replace temp table {shared} as from internal.{shared}")
    return [row for view in views for row in dicts(db, f"from {view} where urgency < 3")]


def _show(trace, morning, note, alarms):
    for row in alarms or [{"urgency": "-", "what": "no row", "detail": ""}]:
        print(trace, datetime.fromtimestamp(morning, UTC).date(), note, row["urgency"], row["what"], "|", row["detail"])


def _as_it_was(trace, counts):
    with _warehouse(trace) as (db, made):
        for morning in made["mornings"]:
            # The tool's files are years old by the real clock, so the harvest alarm says nothing about them.
            alarms = [row for row in _alarms(db, morning, ["attention"]) if row["kind"] not in ("stalled", "harvest")]
            alarms = [row for row in alarms if row["urgency"] == 1 or row["kind"] == "failure_rate"]
            counts[trace, "mornings", "all"] += 1
            counts[trace, "mornings", "urgent"] += any(row["urgency"] == 1 for row in alarms)
            counts[trace, "mornings", "with a past outage"] += any("outage" in row["what"] for row in alarms)
            counts[trace, "mornings", "with failures of urgency 2"] += any(row["urgency"] == 2 for row in alarms)
            if alarms:
                _show(trace, morning, "as it was:", alarms)


def _planted(trace, kind, seed, counts):
    with _warehouse(trace, "--plant", kind, "--seed", str(seed)) as (db, made):
        for fault in (fault for fault in made["planted"] if fault["jobs"]):
            is_large = fault["jobs"] >= 20 and fault["owners"] >= 3
            subject = ("outage", "pool") if kind == "outage" else (None, f"{kind} {fault['where']}")
            alarms = _alarms(db, fault["morning"], RULES)
            urgent = [
                (row["kind"] if kind == "outage" else None, row["subject"]) for row in alarms if row["urgency"] == 1
            ]
            for size in ["all", "large"] if is_large else ["all"]:
                counts[trace, f"{kind}s, {size}", "planted"] += 1
                counts[trace, f"{kind}s, {size}", "found"] += subject in urgent
                counts[trace, f"{kind}s, {size}", "with another urgent row"] += bool(set(urgent) - {subject})
            if urgent != [subject]:
                _show(trace, fault["morning"], f"{kind} {fault['where']}, {fault['jobs']}/{fault['owners']}:", alarms)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--traces", nargs="+", choices=PLANTS, default=list(PLANTS))
    parser.add_argument("--plants", nargs="+", default=["none", "outage", "host", "site"])
    parser.add_argument("--seeds", nargs="+", type=int, default=[3, 4, 5])
    given, counts = parser.parse_args(), Counter()
    if not (SHARED / "traces").is_dir():
        sys.exit(f"{SHARED / 'traces'} is absent")
    for trace in given.traces:
        if "none" in given.plants:
            _as_it_was(trace, counts)
        for kind in (kind for kind in PLANTS[trace] if kind in given.plants):
            for seed in given.seeds:
                _planted(trace, kind, seed, counts)
    print("\nLarge means 20 jobs and 3 owners or more. Urgent leaves out stalls.")
    for (trace, group, name), count in counts.items():
        print(f"{count:5d} {trace}: {group}: {name}")


if __name__ == "__main__":
    main()
