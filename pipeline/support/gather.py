"""Put a job's support bundle together: from the pool and the job's files, else from the lake."""

import io
import posixpath
import pwd
import tempfile
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import duckdb
import pyarrow as pa

from .. import scratch
from ..config import Settings
from ..errors import Failure, SourceError, UsageError
from ..lake import privacy
from ..lake.store import Lake
from ..parsers import limits
from ..parsers.ads import records as ad_records
from ..parsers.ads.columns import Ads
from ..parsers.masks import Masks
from ..parsers.text import decode
from ..reports import diagnosis_layout, jobs, layouts, sections
from ..reports.terminal import Page
from ..sources.files import access, follow
from ..sources.files.discover import Place
from ..sources.pool.questions import ask
from ..warehouse.connection import Connection, open_for_reports
from ..warehouse.schema import sql_files
from . import host, live_job
from .bundle import DEADLINE_SECONDS, Bundle, Unavailable

_OUTPUT_BYTES = limits.MIB


@dataclass(frozen=True)
class Order:
    output: Path
    job_id: str | None
    schedd: str | None
    pool: str | None
    scratch: Path | None
    window: host.Window


class _Ad:
    def __init__(self, text: str) -> None:
        self.text = text
        self._ads = Ads(pa.array([text]))

    def get(self, *names: str) -> str:
        return next(filter(None, (self._ads.text(name.lower())[0].as_py() for name in names)), "")

    def place(self, path: str) -> Place:
        try:
            return Place(posixpath.join(self.get("Iwd"), path), pwd.getpwnam(self.get("OsUser", "Owner")).pw_uid)
        except KeyError:
            raise Unavailable("the job's owner has no account here, so its files are not read") from None

    def tail(self, attribute: str) -> str:
        if self.get(attribute) in ("", "/dev/null"):
            raise Unavailable("the job keeps none")
        place = self.place(self.get(attribute))
        return decode(access.read_tail(place.path, place.owner, _OUTPUT_BYTES))


class _Known(NamedTuple):
    """A warehouse that has the job."""

    db: Connection
    parameters: sections.Parameters


def _texts(known: _Known, query: str) -> str:
    text = "".join(row[0] for row in known.db.execute(sql_files.query(query), known.parameters).fetchall())
    if not text:
        raise Unavailable("it holds none")
    return text


def _stored_ad(known: _Known, masks: Masks) -> _Ad:
    """The settings may have changed since the ad was stored."""
    return _Ad(ad_records.mask_again(pa.array([_texts(known, "job_ad_text")]), masks)[0].as_py())


def _laid_out(known: _Known, only_diagnosis: bool = False) -> str:
    found = sections.fetch(known.db, "job", parameters=known.parameters)
    if only_diagnosis and not (found["diagnosis"].rows or found["cause"].rows):
        raise Unavailable("the job is not known to be held, removed or failed")
    page = Page(file := io.StringIO(), piped_width=160)
    if only_diagnosis:
        diagnosis_layout.diagnosis(page, found)
    else:
        layouts.show(page, "job", found)
    return file.getvalue()


def _quotes_the_job(known: _Known) -> bool:
    found = sections.fetch(known.db, "job", wanted=["diagnosis", "cause"], parameters=known.parameters)
    return any(row["evidence_path"] for section in found.values() for row in section.rows)


def _from_files(stack: ExitStack, ad: _Ad, folder: Path, settings: Settings) -> _Known | None:
    """A warehouse of just this job's ad, logs and DAG, as they are now."""
    (folder / "ad").write_text(ad.text + "\n", "utf-8")
    places = [Place(str(folder / "ad"))]
    with suppress(Unavailable):
        places += [
            ad.place(path) for path in follow.files_of(ad.get("Iwd"), ad.get("UserLog"), ad.get("DAGManNodesLog"))
        ]
    db = stack.enter_context(scratch.of_files(places, settings, None, folder))[0]
    with suppress(jobs.UnknownJob):
        return _Known(db, jobs.choose(db, ad.get("GlobalJobId") or f"{ad.get('ClusterId')}.{ad.get('ProcId')}", None))
    return None


def _add_job(bundle: Bundle, order: Order, job_id: str, data: Path, settings: Settings, stack: ExitStack) -> _Ad | None:
    live, is_surely_gone = None, False
    try:
        live = live_job.find(job_id, order.schedd, order.pool)
    except Unavailable as error:
        bundle.missing["job/ad.txt"], is_surely_gone = f"the pool: {error}", isinstance(error, live_job.NotInPool)
    ad = None
    if live:
        bundle.learn_secrets(live.environment, whatever_the_name=True)
        ad = _Ad(ad_records.split(live.text.encode() + b"\n", bundle.masks).texts[0].as_py())

    databases = {}
    try:
        db = stack.enter_context(open_for_reports(data))
        warehouse = _Known(db, jobs.choose(db, (ad and ad.get("GlobalJobId")) or job_id, order.schedd))
        databases["the lake"] = warehouse
        with suppress(Unavailable):
            ad = ad or _stored_ad(warehouse, bundle.masks)
    except UsageError:
        raise
    except (Failure, duckdb.Error) as error:
        if is_surely_gone:
            raise Failure(f"job {job_id} is in no queue or history of the pool, and not in the lake") from None
        if not ad:
            bundle.missing["job/ad.txt"] += f"; the lake: {error}"

    if ad:
        origin = f"the {'queue' if live.is_queued else 'history'} of {live.schedd}" if live else "the lake"
        bundle.add("job/ad.txt", origin, partial(str, ad.text), holds_ads=True)
        for name, attribute in (("stdout", "Out"), ("stderr", "Err")):
            bundle.add(f"job/{name}.txt", f"the end of the job's {attribute}", partial(ad.tail, attribute))
        if current := _from_files(stack, ad, bundle.folder.parent, settings):
            databases = {"the job's own files": current, **databases}
    if live and ad:
        where = ("-name", live.schedd, *(("-pool", order.pool) if order.pool else ()))
        short_id = "{}.{}".format(*jobs.parse_id(job_id))
        bundle.add_command(
            "job/queue.txt", *(("condor_q", "-nobatch") if live.is_queued else ("condor_history",)), *where, short_id
        )
        if live.is_queued:
            bundle.add_command("job/analysis.txt", "condor_q", *where, "-better-analyze", short_id)
        bundle.add("job/analysis.txt", "the Python bindings", partial(live_job.count_matches, ad.text, order.pool))
    else:
        bundle.missing["job/analysis.txt"] = "the job was not found in a live pool"
    for origin, known in databases.items():
        bundle.add("job/queue.txt", origin, partial(_texts, known, "job_queue_line"))
        bundle.add("job/events.log", origin, partial(_texts, known, "job_event_texts"), holds_ads=True)
    # A job that has ended has no newer state, and its files may be gone since the lake read them.
    is_queued = bool(live and live.is_queued)
    for origin, known in sorted(databases.items(), key=lambda own: not is_queued and not _quotes_the_job(own[1])):
        bundle.add("job/diagnosis.txt", origin, partial(_laid_out, known, only_diagnosis=True))
    # The lake knows the job's past as well as its logs.
    for origin, known in reversed(databases.items()):
        bundle.add("job/story.txt", origin, partial(_laid_out, known))
    return ad


def _masks(data: Path, settings: Settings) -> Masks:
    try:
        return privacy.in_force(Lake(data / "lake"), settings).masks
    except PermissionError:  # another account's lake, from which nothing is taken either
        return privacy.in_force(None, settings).masks


def gather(order: Order, data: Path, settings: Settings) -> Bundle:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="condorlake-", dir=order.scratch)))
        bundle = Bundle(folder / "bundle", _masks(data, settings))
        try:
            parameters = ask("HTCondor's configuration", DEADLINE_SECONDS, None, "parameters")["parameters"]
        except SourceError as error:
            parameters, bundle.missing["host/condor-config.txt"] = {}, str(error)
        bundle.learn_secrets(parameters)
        if order.job_id:
            ad = _add_job(bundle, order, order.job_id, data, settings, stack)
            host.add_local_logs(bundle, parameters, order.window)
            host.add_execute_logs(
                bundle, ad.get("RemoteHost", "LastRemoteHost") if ad else None, order.pool, order.window
            )
        host.add_profile(bundle, parameters)
        bundle.pack(order.output)
    return bundle
