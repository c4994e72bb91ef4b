"""Add to a support bundle a description of this machine, and the logs of HTCondor's daemons."""

import calendar
import getpass
import platform
import re
import shlex
import sys
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache, partial
from pathlib import Path
from zoneinfo import ZoneInfo

from .. import __version__
from ..parsers.dags import stamps
from ..parsers.text import decode
from ..sources.files import access, discover
from ..sources.pool.questions import ask
from .bundle import DEADLINE_SECONDS, MOST_BYTES, Bundle, Unavailable, run

# For each file, commands in order of preference.
_COMMANDS = {
    "uname": ["uname -a"],
    "os-release": ["cat /etc/os-release", "cat /etc/issue"],
    "uptime": ["uptime", "cat /proc/uptime"],
    "limits": ["cat /proc/self/limits"],
    "hosts": ["cat /etc/hosts"],
    "nsswitch": ["cat /etc/nsswitch.conf"],
    "network": ["ip address", "ifconfig -a", "cat /proc/net/dev"],
    "firewall": ["nft list ruleset", "iptables -L -n"],
    "processes": ["ps auxww --forest"],
    "disk": ["df -h"],
    "memory": ["free -m", "cat /proc/meminfo"],
    "condor-version": ["condor_version"],
    "condor-config-files": ["condor_config_val -config"],
    "condor-config": ["condor_config_val -verbose -dump"],
}
_LOCAL_LOGS = {"MASTER_LOG": "MasterLog", "SCHEDD_LOG": "SchedLog", "SHADOW_LOG": "ShadowLog"}


@dataclass(frozen=True)
class Window:
    """The period for which lines of daemon logs are wanted."""

    since: datetime | None
    until: datetime | None
    zone: str

    def _contains(self, written: datetime) -> bool:
        """A date without a year counts as inside the window if it would be in any year that the window touches."""
        last = self.until or datetime.now(UTC) + timedelta(days=1)
        first = self.since or last - timedelta(days=180)
        if written.year != stamps.NO_YEAR:
            at = written.replace(tzinfo=written.tzinfo or ZoneInfo(self.zone))
            return (not self.since or self.since <= at) and (not self.until or at <= self.until)
        years = (
            year for year in range(first.year, last.year + 1) if calendar.isleap(year) or f"{written:%m%d}" != "0229"
        )
        return any(first <= written.replace(year=year, tzinfo=ZoneInfo(self.zone)) <= last for year in years)

    def cut(self, log: str) -> str:
        """The lines of the log that are inside the window. A line without a time stamp goes with the line above it."""
        if not self.since and not self.until:
            return log
        kept, is_inside, stamp, pattern = [], False, None, re.compile(stamps.STAMP)
        for line in log.splitlines(keepends=True):
            if (found := pattern.match(line)) and found[0] != stamp:
                stamp = found[0]
                is_inside = self._contains(written) if (written := stamps.read(stamp)) else is_inside
            if is_inside:
                kept.append(line)
        return "".join(kept)


def _identity() -> str:
    return (
        f"User: {getpass.getuser()}\nHost: {platform.node()}\nTime: {datetime.now().astimezone().isoformat()}\n"
        f"Command: {shlex.join(sys.argv)}\ncondorlake {__version__} on Python {platform.python_version()}\n"
    )


def _parameter(parameters: dict[str, str], name: str) -> str:
    if name not in parameters:
        raise Unavailable(f"{name} is not in HTCondor's configuration here")
    return parameters[name]


def add_profile(bundle: Bundle, parameters: dict[str, str]) -> None:
    bundle.add("host/identity.txt", "this process", _identity)
    for name, commands in _COMMANDS.items():
        for command in commands:
            bundle.add_command(f"host/{name}.txt", *command.split())
    if parameters:
        listing = "".join(f"{name} = {value}\n" for name, value in sorted(parameters.items()))
        bundle.add("host/condor-config.txt", "the Python bindings", lambda: listing)
    bundle.add("host/condor-libraries.txt", "ldd $(SCHEDD)", lambda: run("ldd", "--", _parameter(parameters, "SCHEDD")))
    bundle.add("host/condor-log-folder.txt", "ls $(LOG)", lambda: run("ls", "-l", "--", _parameter(parameters, "LOG")))


def add_local_logs(bundle: Bundle, parameters: dict[str, str], window: Window) -> None:
    def read(path: str) -> str:
        return window.cut(decode(access.read_tail(path, None, MOST_BYTES)))

    for parameter, name in _LOCAL_LOGS.items():
        # A second schedd on this machine has its own settings, under its local name.
        logs = {path for key, path in parameters.items() if key.rpartition(".")[2] == parameter}
        if not logs:
            bundle.add(f"logs/{name}", parameter, partial(_parameter, parameters, parameter))
        for path in sorted({file for log in logs for file in (log, *discover.files_of_log(log))}):
            bundle.add(f"logs/{Path(path).name}", path, partial(read, path))


def add_execute_logs(bundle: Bundle, slot: str | None, pool: str | None, window: Window) -> None:
    def fetch(subsystem: str) -> str:
        # The job's owner can write this attribute, so it must look like a slot and nothing else.
        if not slot or not re.fullmatch(r"\w[\w.@-]*", slot):
            raise Unavailable("the job's ad names no execute machine")
        return window.cut(run("condor_fetchlog", *(("-pool", pool) if pool else ()), address() or machine, subsystem))

    @cache
    def address() -> str | None:
        """A master need not be named after its machine."""
        return ask("the collector", DEADLINE_SECONDS, None, "master", collector=pool, name=machine)["address"]

    own_name, _, machine = slot.partition("@") if slot and "@" in slot else ("", "", slot or "")
    logs = {"MasterLog": "MASTER", "StartLog": "STARTD", "StarterLog": f"STARTER.{own_name}".rstrip(".")}
    for name, subsystem in logs.items():
        bundle.add(f"execute/{name}", f"condor_fetchlog {machine} {subsystem}", partial(fetch, subsystem))
