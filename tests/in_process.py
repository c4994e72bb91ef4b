"""Run the command line in this process, which saves starting Python and loading DuckDB and Arrow each time."""

import logging
import os
import subprocess
import sys
import tempfile
import threading
import time
import warnings
from contextlib import ExitStack, contextmanager

import pytest
import tzlocal

from condorlake import cli, stopping
from condorlake.reports.morning import last_run

_HIDDEN_BY_DEFAULT = (DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning)


def run(arguments, env, cwd=None, input=""):
    """Gives what subprocess.run would, and leaves this process as it was."""
    with ExitStack() as stack:
        stdin, stdout, stderr = (stack.enter_context(tempfile.TemporaryFile("w+", encoding="utf-8")) for _ in range(3))
        stdin.write(input)
        stdin.seek(0)
        with (
            _surroundings(arguments, env, cwd),
            _redirected("stdin", 0, stdin, "r"),
            _redirected("stdout", 1, stdout, "w"),
            _redirected("stderr", 2, stderr, "w", errors="backslashreplace", buffering=1),
            _messages_as_in_a_new_process(),
            pytest.raises(SystemExit) as ended,
        ):
            cli.run_and_exit()
        if ended.value.code == stopping.INTERRUPTED:
            raise KeyboardInterrupt  # it was meant for pytest
        stdout.seek(0)
        stderr.seek(0)
        return subprocess.CompletedProcess(arguments, ended.value.code, stdout.read(), stderr.read())


def _read_time_zone():
    time.tzset()
    tzlocal.reload_localzone()


@contextmanager
def _surroundings(arguments, env, cwd):
    with ExitStack() as stack:
        os.umask(umask := os.umask(0o077))
        stack.callback(os.umask, umask)
        stack.callback(_read_time_zone)
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        # The signals stay pytest's. A test that sends one starts a real process.
        patch.setattr(stopping, "watch_signals", lambda message: None)
        # A run that the test itself has begun must count as that of another process.
        patch.setattr(last_run, "_own_starts", set())
        patch.setattr(sys, "argv", ["condorlake", *arguments])
        patch.chdir(cwd or ".")
        for name, value in env.items():
            patch.setenv(name, value)
        _read_time_zone()
        yield


@contextmanager
def _redirected(name, descriptor, file, mode, **options):
    """The descriptor is redirected too, so that what native code and child processes write is caught."""
    with ExitStack() as stack:
        stack.callback(os.close, saved := os.dup(descriptor))
        stack.callback(os.dup2, saved, descriptor)
        os.dup2(file.fileno(), descriptor)
        stream = stack.enter_context(open(descriptor, mode, encoding="utf-8", closefd=False, **options))
        stack.callback(setattr, sys, name, getattr(sys, name))
        setattr(sys, name, stream)
        yield


@contextmanager
def _messages_as_in_a_new_process():
    """Log records, warnings and the errors of threads go to stderr, where pytest would keep them to itself."""
    with ExitStack() as stack:
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        for log in map(logging.getLogger, (None, "condorlake", "condorlake.progress")):
            patch.setattr(log, "handlers", [])
            patch.setattr(log, "propagate", True)
            stack.callback(log.setLevel, log.level)
        patch.setattr(threading, "excepthook", threading.__excepthook__)
        patch.setattr(sys, "unraisablehook", sys.__unraisablehook__)
        stack.enter_context(warnings.catch_warnings())
        warnings.resetwarnings()
        for category in _HIDDEN_BY_DEFAULT:
            warnings.simplefilter("ignore", category)
        warnings.showwarning = lambda *warning: sys.stderr.write(warnings.formatwarning(*warning[:4]))
        yield
