"""How the alarms do on made-up pools: the figures of docs/alarms.md.

    python -m tests.benchmarks.mornings [--pools 4] [--mornings 25] [--first-seed 100]

Each pool is given 29 days, and is then ingested morning after morning. Every morning is also lived a second time, on a
copy of the pool and of its data folder, with faults planted.
"""

import argparse
import copy
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from tests.helpers import T0, dicts, ingest, write
from tests.pool_generator import DAY, FAULTS, Pool, compare


def _morning(pool, files, data):
    ingest(data, write(files, pool.next_day(), modified=pool.now))
    return dicts(data, "select urgency, kind, what, detail from attention")


def _faults(morning):
    """Every fault at once, but on each fifth morning a stall, which would leave the others no jobs to strike."""
    return ["stalled"] if morning % 5 == 4 else [fault for fault in FAULTS if fault != "stalled"]


def _live(seed, mornings, folder, counts):
    pool = Pool(seed, T0 - 29 * DAY)
    for _ in range(29):
        write(folder / "past", pool.next_day(), modified=pool.now)
    ingest(folder / "data", folder / "past")
    for morning in range(mornings):
        twin, twins_data = copy.deepcopy(pool), shutil.copytree(folder / "data", folder / "twin")
        places = twin.plant(_faults(morning))
        missed, surplus = compare(places, _morning(twin, folder / f"faulty{morning}", twins_data))
        shutil.rmtree(twins_data)
        alarms = [row for row in _morning(pool, folder / f"healthy{morning}", folder / "data") if row["urgency"] < 3]
        counts.update(["mornings", *(f"planted {fault}" for fault in places), *(f"missed {fault}" for fault in missed)])
        counts.update({f"healthy mornings with urgency {row['urgency']}" for row in alarms})
        counts.update(f"surplus rows of urgency {row['urgency']} on faulty mornings" for row in surplus)
        print(
            seed, morning, {fault: places[fault] for fault in missed}, "surplus", surplus, "healthy", alarms, flush=True
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pools", type=int, default=4)
    parser.add_argument("--mornings", type=int, default=25)
    parser.add_argument("--first-seed", type=int, default=100)
    given, counts = parser.parse_args(), Counter()
    for seed in range(given.first_seed, given.first_seed + given.pools):
        with tempfile.TemporaryDirectory() as folder:
            _live(seed, given.mornings, Path(folder).resolve(), counts)
    for name, count in sorted(counts.items()):
        print(f"{count:5d} {name}")


if __name__ == "__main__":
    main()
