"""Time a command, and print a row of the benchmark's table."""

import os
import resource
import select
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

ENVIRONMENT = os.environ | {
    "CONDOR_CONFIG": "ONLY_ENV",
    "TZ": "UTC",
    "PYTHONDONTWRITEBYTECODE": "",  # an installed copy has its byte code
    "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
}


@dataclass(frozen=True)
class Measured:
    seconds: float
    peak_mb: float
    output: str
    cpu_seconds: float = 0


def _cpu_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def timed(*command, env=None, cwd=None, status=0):
    """One run: its wall time, and the most memory that it and its children held."""
    with tempfile.TemporaryFile("w+") as output:
        began, spent, peak = time.perf_counter(), _cpu_seconds(), 0
        process = psutil.Popen(list(map(str, command)), stdout=output, env=ENVIRONMENT | (env or {}), cwd=cwd)
        ended = os.pidfd_open(process.pid)
        while not select.select([ended], [], [], 0.1)[0]:
            with suppress(psutil.NoSuchProcess):
                # Until a new child has started its own program, it shows its parent's memory as its own.
                children = [
                    own
                    for own in process.children(recursive=True)
                    if own.cmdline() != psutil.Process(own.ppid()).cmdline()
                ]
                peak = max(peak, sum(member.memory_info().rss for member in (process, *children)))
        seconds = time.perf_counter() - began
        os.close(ended)
        assert process.wait() == status, command
        output.seek(0)
        return Measured(seconds, peak / 1e6, output.read(), _cpu_seconds() - spent)


def median_of(runs, measure):
    return sorted((measure() for _ in range(runs)), key=lambda measured: measured.seconds)[runs // 2]


def report(measure, target, is_met, result):
    print(f"| {measure} | {target} | {result} | {'met' if is_met else 'missed'} |", flush=True)


def faster(measure, times, ours, theirs):
    report(
        measure,
        f"{times:g}x the rate",
        theirs / ours >= times,
        f"{theirs / ours:.1f}x ({ours:.2f} s against {theirs:.1f} s)",
    )


def at_most(measure, times, ours, base):
    report(
        measure,
        f"at most {times:g}x the time",
        ours / base <= times,
        f"{ours / base:.2f}x ({ours:.2f} s against {base:.2f} s)",
    )


def under(measure, most, seconds):
    report(measure, f"{most:g} s", seconds <= most, f"{seconds:.2f} s")


def within_memory(measure, peak_mb):
    report(measure, "under 2,000 MB", peak_mb < 2000, f"{peak_mb:,.0f} MB")
