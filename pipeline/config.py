"""The settings file."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec
import tzlocal

from .errors import UsageError

DEFAULT_FILE = Path("condorlake.toml")

Positive = Annotated[float, msgspec.Meta(gt=0, le=1e6)]
Year = Annotated[int, msgspec.Meta(ge=1988, le=2200)]


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A table of the file. A misspelt key is an error."""


class Source(Section, frozen=True):
    path: str
    timezone: str | None = None
    year: Year | None = None
    optional: bool = False


class Pool(Section, frozen=True):
    name: str | None = None
    collector: str | None = None
    include: tuple[str, ...] | None = None  # None: every schedd that the collector knows
    exclude: tuple[str, ...] = ()
    deadline_seconds: Positive = 300
    retries: Annotated[int, msgspec.Meta(ge=0, le=10)] = 2

    @property
    def label(self) -> str:
        """The pool's name as a source, used where a file source has its path."""
        return f"collector:{self.name or self.collector or 'default'}"

    def takes(self, schedd: str) -> bool:
        return schedd not in self.exclude and (self.include is None or schedd in self.include)


class Attributes(Section, frozen=True):
    site: tuple[str, ...] = (
        "MachineAttrGLIDEIN_CMSSite0",
        "MATCH_GLIDEIN_CMSSite",
        "MATCH_EXP_JOBGLIDEIN_CMSSite",
        "MATCH_EXP_JOB_GLIDEIN_CMSSite",
        "MachineAttrGLIDEIN_Site0",
        "MATCH_GLIDEIN_Site",
        "MATCH_EXP_JOBGLIDEIN_Site",
        "MATCH_EXP_JOB_GLIDEIN_Site",
        "MachineAttrGLIDEIN_ResourceName0",
        "MATCH_GLIDEIN_ResourceName",
        "MATCH_EXP_JOBGLIDEIN_ResourceName",
        "GridResource",
        "RemoteHost",
        "LastRemoteHost",
    )
    machine_site: tuple[str, ...] = ("GLIDEIN_CMSSite", "GLIDEIN_Site", "GLIDEIN_ResourceName", "Machine")
    desired_sites: tuple[str, ...] = ("DESIRED_Sites", "GridResource")
    job_type: tuple[str, ...] = ("CMS_JobType", "JobUniverse")
    workflow: tuple[str, ...] = ("WMAgent_SubTaskName", "CRAB_ReqName", "JobBatchName", "Cmd")
    acct_group: tuple[str, ...] | None = None  # None: the group that the negotiator charges
    acct_user: tuple[str, ...] | None = None  # None: the user whom the negotiator charges
    project: tuple[str, ...] = ("ProjectName",)
    drop: tuple[str, ...] | None = None  # None: what the lake remembers


class Column(Section, frozen=True):
    attribute: str
    type: Literal["text", "integer", "real", "boolean", "time"] = "text"
    description: str | None = None


class Alerts(Section, frozen=True):
    long_running_hours: Positive = 48
    max_starts: Annotated[int, msgspec.Meta(ge=0, le=1_000_000)] = 3
    long_walltime_hours: Positive = 46
    long_idle_hours: Positive = 24
    stale_hours: Positive = 36
    stalled_hours: Positive = 6
    min_machines_share: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.5
    failure_min_attempts: Annotated[int, msgspec.Meta(ge=1, le=1_000_000_000)] = 20
    failure_rate_rise: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.1
    quick_seconds: Positive = 60
    black_hole_jobs: Annotated[int, msgspec.Meta(ge=1, le=1_000_000_000)] = 10
    many_held_jobs: Annotated[int, msgspec.Meta(ge=1, le=1_000_000_000)] = 10
    has_other_slots: bool = False


class Warehouse(Section, frozen=True):
    keep_days: Positive | None = None
    memory_mb: Annotated[int, msgspec.Meta(ge=256)] = 900
    views: str | None = None


class Export(Section, frozen=True):
    pseudonymise: bool | None = None  # None: what the lake remembers


class Schedule(Section, frozen=True):
    cron: str = "30 2 * * *"
    sample_cron: str = "*/15 * * * *"  # empty for no samples


class Notify(Section, frozen=True):
    urls: tuple[str, ...] = ()  # Apprise's
    urgency: Annotated[int, msgspec.Meta(ge=1, le=3)] = 2  # alarms that are less urgent are not sent

    def __repr__(self) -> str:
        """The URLs hold secrets, and settings may be printed with an error."""
        return f"Notify({len(self.urls)} urls, urgency={self.urgency})"


class Dask(Section, frozen=True):
    address: str


class Settings(Section, frozen=True):
    timezone: str | None = None
    year: Year | None = None
    follow: bool = False
    umask: Annotated[int, msgspec.Meta(ge=0, le=0o077)] = 0o077
    pool: Pool | tuple[Pool, ...] | None = None
    sources: tuple[Source, ...] = msgspec.field(default=(), name="source")
    attributes: Attributes = Attributes()
    columns: dict[str, Column] = {}
    alerts: Alerts = Alerts()
    warehouse: Warehouse = Warehouse()
    export: Export = Export()
    schedule: Schedule = Schedule()
    notify: Notify = Notify()
    dask: Dask | None = None
    file: str | None = None  # the file that these were read from; not itself a setting

    @property
    def pools(self) -> tuple[Pool, ...]:
        return (self.pool,) if isinstance(self.pool, Pool) else self.pool or ()


def machine_zone() -> str:
    try:
        return tzlocal.get_localzone_name() or "UTC"
    except (LookupError, ValueError) as error:
        raise UsageError(f"this machine's time zone is unclear ({error}); set timezone") from None


def check_zone(name: str, where: str) -> str:
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise UsageError(f'{where}: unknown time zone "{name}"; use an IANA name such as America/Chicago') from None
    return name


def load(file: Path | None) -> Settings:
    """Read `file`, else ./condorlake.toml if it is there, else give the defaults."""
    if file is None and not DEFAULT_FILE.exists():
        return Settings()
    file = file or DEFAULT_FILE
    try:
        settings = msgspec.convert(tomllib.loads(file.read_text(encoding="utf-8-sig")), Settings)
        if settings.file:
            raise msgspec.ValidationError("unknown setting `file`")
    except OSError as error:
        raise UsageError(f"{file}: {error.strerror}; `condorlake init` writes a settings file") from None
    except (UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise UsageError(f"{file}: not TOML in UTF-8: {error}") from None
    except msgspec.ValidationError as error:
        reason = str(error).replace("`$.", "`").replace("Object contains unknown field", "unknown setting")
        raise UsageError(f"{file}: {reason}; see docs/settings.md") from None

    for zone in (settings.timezone, *(source.timezone for source in settings.sources)):
        if zone is not None:
            check_zone(zone, str(file))
    if len({pool.label for pool in settings.pools}) < len(settings.pools):
        raise UsageError(f"{file}: two pools have the same name or collector; give each its own")
    for name in settings.columns:
        if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
            raise UsageError(f'{file}: column name "{name}" must be lower-case letters, digits and _')

    def absolute(path: str) -> str:
        return str((file.parent / Path(path).expanduser()).resolve())

    views = settings.warehouse.views
    replace = msgspec.structs.replace
    return replace(
        settings,
        file=str(file.resolve()),
        sources=tuple(replace(source, path=absolute(source.path)) for source in settings.sources),
        warehouse=replace(settings.warehouse, views=views and absolute(views)),
    )
