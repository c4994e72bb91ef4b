"""Make the process that Prefect starts for each scheduled run end when the `schedule` command does."""

import atexit
import importlib.util
import multiprocessing
import os
import signal
import sys

from condorlake import stopping

_PARENT = "CONDORLAKE_SCHEDULE_PID"
_GRACE_SECONDS = 1.5  # less than that of `schedule`, which can then wait for the exit


def end_with_this_process() -> None:
    """Call in the process that serves the flow."""
    os.environ[_PARENT] = str(os.getpid())
    # Prefect offers no hook at the start of a run's process. But it uses multiprocessing's "spawn", which first runs
    # the parent's main module under the name __mp_main__. So this module poses as the main one.
    sys.modules["__main__"].__spec__ = importlib.util.find_spec(__name__)
    stopping.on_stop(_end_children)


def _end_children() -> None:
    for child in multiprocessing.active_children():
        child.terminate()
        child.join()


if __name__ == "__mp_main__":
    stopping.watch_signals(grace_seconds=_GRACE_SECONDS)
    stopping.watch_parent(int(os.environ[_PARENT]), lambda: os.kill(os.getpid(), signal.SIGTERM))
    atexit.register(stopping.exit_if_requested)
