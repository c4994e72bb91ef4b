"""How long the alarms take when one host has failed very many attempts: the figures of docs/alarms.md.

python -m tests.benchmarks.black_hole [ATTEMPTS ...]
"""

import sys
import time

from tests.databases import at, warehouse_of
from tests.helpers import rows

VIEWS = ["black_hole_alarm", "failure_rate_alarm", "outage_alarm", "host_health"]


def _attempt(number, host, outcome, ended):
    """Five owners have a cluster each."""
    job = {"job": number, "schedd": "ap1", "cluster_id": number % 5, "proc_id": number, "owner": f"user{number % 5}"}
    times = {"started_at": at(ended - 5), "dated_at": at(ended - 5), "ended_at": at(ended)}
    return job | times | {"execute_host": host, "site": "A", "outcome": outcome, "is_estimate": False}


def main():
    for count in map(int, sys.argv[1:] or [55_000, 165_000]):
        attempts = [_attempt(n, "hole", "failed", -80_000 * n // count) for n in range(count)]
        attempts += [_attempt(count + n, f"node{n % 19}", "succeeded", -80 * n) for n in range(1000)]
        with warehouse_of(attempts=attempts, newest_records=[{"newest_at": at(0)}]) as db:
            for view in VIEWS:
                began = time.perf_counter()
                found = rows(db, f"select r::varchar from internal.{view} r")
                print(f"{count} attempts, {view}: {time.perf_counter() - began:.2f} s, {len(found)} rows", flush=True)


if __name__ == "__main__":
    main()
