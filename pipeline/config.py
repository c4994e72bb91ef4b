"""The settings file."""

import re
import tomllib
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal, get_args
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec
import tzlocal

from .errors import UsageError

DEFAULT_FILE = Path("condorlake.toml")

Positive = Annotated[float, msgspec.Meta(gt=0, le=1e6)]
Year = Annotated[int, msgspec.Meta(ge=1988, le=2200)]
_Code = Annotated[int, msgspec.Meta(ge=-(2**31), lt=2**31)]
_Name = Annotated[str, msgspec.Meta(pattern=r"^\S(.*\S)?\Z")]
Remedy = Literal[
    "raise_memory", "lower_memory", "raise_disk", "raise_time", "raise_cpus", "provide_input", "write_output",
    "fix_program", "fix_script", "fix_submit", "fix_dag", "fix_requirements", "fix_image", "free_space",
    "renew_credentials", "retry", "wait", "resume", "unknown",
]  # fmt: skip

# The parts of a mail address. They leave out every character by which an address can route mail or run a program.
MAILBOX, DOMAIN = r"[A-Za-z0-9_][A-Za-z0-9_.+-]{0,63}", r"[A-Za-z0-9][A-Za-z0-9.-]{0,180}"
MACHINE = r"[A-Za-z0-9][A-Za-z0-9._-]{0,252}"
_Address = Annotated[str, msgspec.Meta(pattern=rf"^{MAILBOX}@{DOMAIN}\Z")]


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
    gpu_model: tuple[str, ...] = (
        "MachineAttrGPUs_DeviceName0",
        "MachineAttrCUDADeviceName0",
        "GPUs_DeviceName",
        "CUDADeviceName",
    )
    # For these three, None is what the lake remembers.
    drop: tuple[str, ...] | None = None
    mask: tuple[_Name, ...] | None = None
    keep: tuple[_Name, ...] | None = None

    @property
    def without_masks(self) -> "Attributes":
        return msgspec.structs.replace(self, drop=None, mask=None, keep=None)

    @property
    def are_usual(self) -> bool:
        """Whether each column is filled from the default attributes."""
        return self.without_masks == Attributes()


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


class Forget(Section, frozen=True):
    after_days: Annotated[float, msgspec.Meta(ge=1, le=1e6)] | None = None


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


class Rule(Section, frozen=True):
    """A site's own diagnosis. It holds for a failure that meets all of its conditions."""

    remedy: Remedy
    advice: Annotated[str, msgspec.Meta(pattern=r"\S")]
    name: str | None = None  # only for error messages
    pattern: str | None = None
    code: _Code | None = None
    subcode: _Code | None = None
    exit_code: _Code | None = None
    link: Annotated[str, msgspec.Meta(pattern=r"^https?://\S+$")] | None = None


class Rate(Section, frozen=True):
    """Prices from a day on. Those that are left out are 0."""

    from_day: date = msgspec.field(name="from")
    core_hour: Decimal | None = None
    gpu_hour: Decimal | None = None
    memory_gib_hour: Decimal | None = None
    group: _Name | None = None
    gpu_model: _Name | None = None

    def __post_init__(self) -> None:
        # A name that is pasted from a web page may have no-break spaces.
        msgspec.structs.force_setattr(self, "gpu_model", self.gpu_model and " ".join(self.gpu_model.split()))

    @property
    def prices(self) -> dict[str, Decimal | None]:
        return {"core_hour": self.core_hour, "gpu_hour": self.gpu_hour, "memory_gib_hour": self.memory_gib_hour}


class Notices(Section, frozen=True):
    domains: tuple[Annotated[str, msgspec.Meta(pattern=rf"^{DOMAIN}\Z")], ...] = ()  # the first is added to names
    addresses: dict[str, _Address] = {}  # by owner
    exempt: tuple[str, ...] = ()
    sender: _Address | None = None
    signature: str = "The administrators of your HTCondor pool"
    smtp: str | None = None  # a URL; None for this machine's sendmail

    def __repr__(self) -> str:
        """The URL may hold a password, and settings may be printed with an error."""
        return f"Notices(domains={self.domains})"


class Dask(Section, frozen=True):
    address: str


class Settings(Section, frozen=True):
    timezone: str | None = None
    year: Year | None = None
    follow: bool = False
    machine: Annotated[str, msgspec.Meta(pattern=rf"^{MACHINE}\Z")] | None = None  # None: the host's name
    umask: Annotated[int, msgspec.Meta(ge=0, le=0o077)] | None = None  # None: as the data folder remembers it
    pool: Pool | tuple[Pool, ...] | None = None
    sources: tuple[Source, ...] = msgspec.field(default=(), name="source")
    attributes: Attributes = Attributes()
    columns: dict[str, Column] = {}
    alerts: Alerts = Alerts()
    warehouse: Warehouse = Warehouse()
    forget: Forget = Forget()
    export: Export = Export()
    schedule: Schedule = Schedule()
    notify: Notify = Notify()
    notices: Notices = Notices()
    rules: tuple[Rule, ...] = msgspec.field(default=(), name="rule")
    rates: tuple[Rate, ...] = msgspec.field(default=(), name="rate")
    currency: _Name | None = None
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


def _check_rule(written: dict[str, Any], place: int, file: Path) -> None:
    name = written.get("name") or written.get("pattern")
    where = f"{file}: rule {place}" + (f' ("{name}")' if name else "")
    try:
        rule = msgspec.convert(written, Rule)
    except msgspec.ValidationError as error:
        choices = f" (one of {', '.join(get_args(Remedy))})" if "remedy`" in str(error) else ""
        raise UsageError(f"{where}: {_in_our_words(error)}{choices}; see docs/settings.md") from None
    if (rule.pattern, rule.code, rule.exit_code) == (None, None, None):
        raise UsageError(f"{where}: it would fit every failure; give it a pattern, a code or an exit_code")
    if rule.pattern is not None:
        import duckdb  # which will run the pattern, and whose regular expressions are not Python's

        try:
            with duckdb.connect() as db:
                fits_all = db.execute("select regexp_matches('', '(?im)' || ?)", [rule.pattern]).fetchall()[0][0]
        except duckdb.Error as error:
            reason = str(error).partition("Error: ")[2].partition("\n")[0]
            raise UsageError(f"{where}: its pattern is not a regular expression of RE2: {reason}") from None
        if fits_all:
            raise UsageError(f"{where}: its pattern fits the empty text, and so would fit every failure")


def _check_rates(rates: tuple[Rate, ...], file: Path) -> None:
    places: dict[tuple[date, str, str], int] = {}
    for place, rate in enumerate(rates, 1):
        prices = {name: price for name, price in rate.prices.items() if price is not None}
        if not prices:
            raise UsageError(f"{file}: rate {place} has no price; give it core_hour, gpu_hour or memory_gib_hour")
        for name, price in prices.items():
            if not (price.is_finite() and 0 <= price < 10**9 and price == round(price, 8)):
                raise UsageError(f"{file}: rate {place}: {name} must be from 0 to a billion, with at most 8 decimals")
        first = places.setdefault((rate.from_day, (rate.group or "").lower(), (rate.gpu_model or "").lower()), place)
        if first != place:
            raise UsageError(
                f"{file}: rates {first} and {place} conflict, since both begin on {rate.from_day} and are for the same"
                " group and GPU model; make them one rate"
            )


def _check_smtp(notices: Notices, file: Path) -> None:
    if notices.smtp is None:
        return
    try:
        url = urlsplit(notices.smtp)
        is_usable = url.scheme in ("smtp", "smtps") and url.hostname and url.port != 0
    except ValueError:
        is_usable = False
    if not is_usable:
        raise UsageError(f"{file}: notices.smtp is not of the form smtp://HOST:PORT or smtps://USER:PASSWORD@HOST")
    if not notices.domains:
        raise UsageError(f'{file}: notices.smtp needs notices.domains, such as ["example.org"], to make addresses')


def _in_our_words(error: msgspec.ValidationError) -> str:
    return str(error).replace("`$.", "`").replace("Object contains unknown field", "unknown setting")


def load(file: Path | None) -> Settings:
    """Read `file`, else ./condorlake.toml if it is there, else give the defaults."""
    if file is None and not DEFAULT_FILE.exists():
        return Settings()
    file = file or DEFAULT_FILE
    try:
        written = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        for place, rule in enumerate(rules if isinstance(rules := written.get("rule"), list) else [], 1):
            if isinstance(rule, dict):
                _check_rule(rule, place, file)
        settings = msgspec.convert(written, Settings)
        if settings.file:
            raise msgspec.ValidationError("unknown setting `file`")
    except OSError as error:
        raise UsageError(f"{file}: {error.strerror}; `condorlake init` writes a settings file") from None
    except (UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise UsageError(f"{file}: not TOML in UTF-8: {error}") from None
    except msgspec.ValidationError as error:
        raise UsageError(f"{file}: {_in_our_words(error)}; see docs/settings.md") from None

    _check_smtp(settings.notices, file)
    _check_rates(settings.rates, file)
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
