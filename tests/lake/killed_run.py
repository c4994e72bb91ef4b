"""Run ingest and export, and die by SIGKILL on the way: `killed_run.py DATA INPUT [CALL DELAY]`.

Without CALL it lives, and prints the module of each call that was made in the product.
"""

import os
import signal
import sys
import threading
from pathlib import Path

from condorlake import export
from tests.helpers import UTC, ingest

data, folder, *death = sys.argv[1:]
calls = []


def count(frame, event, _):
    module = frame.f_globals.get("__name__", "")
    if event == "call" and module.startswith("condorlake."):
        calls.append(module)
        if death and len(calls) == int(death[0]):
            # A delay lets it die inside DuckDB or Arrow too.
            if not float(death[1]):
                os.kill(os.getpid(), signal.SIGKILL)
            threading.Timer(float(death[1]), os.kill, (os.getpid(), signal.SIGKILL)).start()


threading.setprofile(count)
sys.setprofile(count)
ingest(data, folder)
export.export(Path(data), UTC, selection=export.Selection(("jobs", "events", "dag_runs")))
sys.setprofile(None)
print(*calls)
