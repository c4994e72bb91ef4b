"""End this process within seconds of Ctrl-C, SIGTERM or a hang-up, whatever it is doing.

The main thread gets a KeyboardInterrupt and a short time to unwind, which removes scratch files. It may be stuck
in native code or waiting for other threads, so a watchdog thread then exits without it. That loses nothing, because
a run publishes only by renaming finished files.
"""

import os
import select
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

INTERRUPTED = 130

_GRACE_SECONDS = 2
_POLL_SECONDS = 0.1
_ERASE_LINE_AND_SHOW_CURSOR = "\r\x1b[2K\x1b[?25h"


@dataclass
class _Stop:
    message: str = ""
    exit_status: int = INTERRUPTED
    actions: list[Callable[[], object]] = field(default_factory=list)
    is_requested: bool = False
    is_unwinding: bool = False
    unwound: threading.Event = field(default_factory=threading.Event)


_stop = _Stop()


def watch_signals(message: str = "", grace_seconds: float = _GRACE_SECONDS) -> None:
    """Call once, from the main thread. `message` is all that a stopped process says on stderr."""
    # A signal that is ignored already stays so: that is how nohup protects a command.
    signals = {signal.SIGTERM} | {
        number for number in (signal.SIGINT, signal.SIGHUP) if signal.getsignal(number) != signal.SIG_IGN
    }
    _stop.message = message
    # Python writes each signal's number here at once, even while Prefect has replaced our handler with its own.
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
    arguments = (reader, signals, os.dup(2), grace_seconds)
    threading.Thread(target=_watchdog, args=arguments, name="watchdog", daemon=True).start()
    for number in signals:
        signal.signal(number, _interrupt)


def watch_parent(parent_pid: int, action: Callable[[], object]) -> None:
    """Call `action` in a thread once the parent process has gone, even by SIGKILL."""

    def watch() -> None:
        while os.getppid() == parent_pid:
            time.sleep(_POLL_SECONDS)
        action()

    threading.Thread(target=watch, name="parent watch", daemon=True).start()


def is_requested() -> bool:
    """Whether a signal has asked the process to stop. Threads other than the main one get no KeyboardInterrupt."""
    return _stop.is_requested


def on_stop(action: Callable[[], object]) -> None:
    """Run `action` in a thread of its own when a stop is requested. The exit waits for it until the grace time ends."""
    _stop.actions.append(action)


def count_as_success() -> None:
    """From now on a stop is silent and exits 0, for a service that has no other way to end."""
    _stop.message, _stop.exit_status = "", 0


def exit_if_requested() -> None:
    """Call from the main thread once it has cleaned up. Python's own exit would wait for every other thread."""
    if _stop.is_requested:
        _stop.is_unwinding = True
        _stop.unwound.set()
        threading.Event().wait()  # the watchdog exits


def _note_request() -> None:
    _stop.is_requested = True
    # Silence stderr: libraries that are interrupted print stack traces, from any thread.
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


def _interrupt(number: int, frame: object) -> None:
    # A second signal must not cut the removal of scratch files short.
    if not _stop.is_unwinding:
        _stop.is_unwinding = True
        _note_request()
        raise KeyboardInterrupt


def _watchdog(reader: int, signals: set[int], stderr: int, grace_seconds: float) -> None:
    while os.read(reader, 1)[0] not in signals:
        pass
    try:
        deadline = time.monotonic() + grace_seconds
        _note_request()
        threads = [threading.Thread(target=action, daemon=True) for action in _stop.actions]
        for thread in threads:
            thread.start()
        for wait in (_stop.unwound.wait, *(thread.join for thread in threads)):
            wait(max(deadline - time.monotonic(), 0))
        _print_stop_message(stderr)
    finally:
        os._exit(_stop.exit_status)


def _print_stop_message(stderr: int) -> None:
    if not _stop.message:
        return
    # The progress spinner hides the cursor, and may not have been able to undo that.
    has_cursor = os.isatty(stderr) and os.environ.get("TERM") != "dumb"
    # Writing to a full pipe would block.
    if select.select([], [stderr], [], _POLL_SECONDS)[1]:
        reset = _ERASE_LINE_AND_SHOW_CURSOR if has_cursor else ""
        os.write(stderr, f"{reset}{_stop.message}\n".encode())
