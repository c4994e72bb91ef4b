"""The CPU seconds of each stage of a first load, as JSON: `python -m tests.benchmarks.stages FILE DATA`.

The stages take turns here, so that each one's time can be told from the others'.
"""

import json
import sys
import time
from collections import Counter
from pathlib import Path

from condorlake import run
from condorlake.config import Settings
from condorlake.sources.files.discover import Place
from condorlake.sources.harvest import Request
from condorlake.warehouse.increments import kept
from condorlake.warehouse.increments.head_start import HeadStart

READ, TABLES, SUMS = "Read, mask, store and type", "Tables and ledger", "Sums and alarms"
_STAGES = {
    "plan": READ,
    "read_pool": READ,
    "read_files": READ,
    "commit": READ,
    "load": TABLES,
    "check": TABLES,
    "publish": TABLES,
}


def measure(file, data):
    seconds, update = Counter(), kept.update

    def step(function, *arguments):
        began, result = time.process_time(), function(*arguments)
        seconds[_STAGES.get(function.__name__, SUMS)] += time.process_time() - began
        return result

    def sums(*arguments):
        """They are part of the step `load`."""
        before = seconds[SUMS]
        step(update, *arguments)
        seconds[TABLES] -= seconds[SUMS] - before

    kept.update, HeadStart.offer = sums, lambda self, state: None
    run.run(data, Settings(timezone="UTC"), Request("ingest", (Place(str(file)),)), step)
    return seconds


if __name__ == "__main__":
    print(json.dumps(measure(*(Path(own).resolve() for own in sys.argv[1:]))))
