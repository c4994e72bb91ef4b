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
    collector: str | None = None
    exclude: tuple[str, ...] = ()
    deadline_seconds: Positive = 300
    retries: Annotated[int, msgspec.Meta(ge=0, le=10)] = 2


class Attributes(Section, frozen=True):
    site: tuple[str, ...] = (
        "MachineAttrGLIDEIN_CMSSite0",
        "MATCH_GLIDEIN_CMSSite",
        "MachineAttrGLIDEIN_Site0",
        "MATCH_GLIDEIN_Site",
        "MachineAttrGLIDEIN_ResourceName0",
        "GridResource",
        "RemoteHost",
        "LastRemoteHost",
    )
    machine_site: tuple[str, ...] = ("GLIDEIN_CMSSite", "GLIDEIN_Site", "GLIDEIN_ResourceName", "Machine")
    desired_sites: tuple[str, ...] = ("DESIRED_Sites", "GridResource")
    job_type: tuple[str, ...] = ("CMS_JobType", "JobUniverse")
    workflow: tuple[str, ...] = ("WMAgent_SubTaskName", "CRAB_ReqName", "JobBatchName", "Cmd")
    drop: tuple[str, ...] = ()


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


class Warehouse(Section, frozen=True):
    keep_days: Positive | None = None
    memory_mb: Annotated[int, msgspec.Meta(ge=256)] = 900
    views: str | None = None


class Export(Section, frozen=True):
    pseudonymise: bool = False


class Schedule(Section, frozen=True):
    cron: str = "30 2 * * *"


class Dask(Section, frozen=True):
    address: str


class Settings(Section, frozen=True):
    timezone: str | None = None
    year: Year | None = None
    follow: bool = False
    umask: Annotated[int, msgspec.Meta(ge=0, le=0o077)] = 0o077
    pool: Pool | None = None
    sources: tuple[Source, ...] = msgspec.field(default=(), name="source")
    attributes: Attributes = Attributes()
    columns: dict[str, Column] = {}
    alerts: Alerts = Alerts()
    warehouse: Warehouse = Warehouse()
    export: Export = Export()
    schedule: Schedule = Schedule()
    dask: Dask | None = None

    def choices(self) -> tuple[dict[str, tuple[str, ...]], dict[str, tuple[str, str]]]:
        """For the parsers: the attributes of each label, and the type and attribute of each extra column."""
        labels = {name: value for name, value in msgspec.structs.asdict(self.attributes).items() if name != "drop"}
        return labels, {name: (column.type, column.attribute) for name, column in self.columns.items()}

    def clock(self, path: str) -> tuple[str | None, int | None]:
        """The time zone and year set for a file: by the innermost source that holds it, else globally."""
        zone, year = self.timezone, self.year
        for source in sorted(self.sources, key=lambda source: len(source.path)):
            # A dot follows the name in a file's rotations.
            if path == source.path or path.startswith((source.path + "/", source.path + ".")):
                zone, year = source.timezone or zone, source.year or year
        return zone, year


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
    for name in settings.columns:
        if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
            raise UsageError(f'{file}: column name "{name}" must be lower-case letters, digits and _')

    def absolute(path: str) -> str:
        return str((file.parent / Path(path).expanduser()).resolve())

    views = settings.warehouse.views
    replace = msgspec.structs.replace
    return replace(
        settings,
        sources=tuple(replace(source, path=absolute(source.path)) for source in settings.sources),
        warehouse=replace(settings.warehouse, views=views and absolute(views)),
    )
