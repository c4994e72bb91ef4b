"""Start the flows, once or on a schedule.

Prefect reads its settings when it is imported, so it is imported inside functions, after the environment is set.
"""

import asyncio
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import UUID

import xxhash

from condorlake import stopping
from condorlake.config import DEFAULT_FILE, Settings, machine_zone
from condorlake.errors import Failure, UsageError
from condorlake.permissions import modes, owner

from . import embedded_server, scheduled_process

if TYPE_CHECKING:
    from prefect import Flow
    from prefect.client.orchestration import SyncPrefectClient

    from .nightly import Ending

_HOW_TO_START = (
    "start one with `PREFECT_SERVER_ANALYTICS_ENABLED=false prefect server start --background`,"
    " then `export PREFECT_API_URL=http://127.0.0.1:4200/api`"
)
# Keep Prefect's logs off the console, where failures appear as our own one-line errors. The server still gets them.
_QUIET = {"PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL", "PREFECT_SERVER_EPHEMERAL_ENABLED": "false"}
_BACKGROUND_SECONDS = 120
_INTERRUPTED = "The run was interrupted."


def _api_url() -> str | None:
    os.environ.update(_QUIET | os.environ)
    from prefect.settings import get_current_settings

    return get_current_settings().api.url


def _check_server(url: str) -> None:
    from prefect import get_client
    from prefect.settings import get_current_settings

    # `prefect server start --background` writes this, and returns long before the server listens.
    started = get_current_settings().home / "server.pid"
    with get_client(sync_client=True) as client:
        while error := client.api_healthcheck():
            if not started.exists() or time.time() > started.stat().st_mtime + _BACKGROUND_SECONDS:
                raise Failure(f"the Prefect server at {url} does not answer ({error}); {_HOW_TO_START}")
            time.sleep(1)


@contextmanager
def _embedded_server(folder: Path) -> Iterator[None]:
    from prefect import settings
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogHandler

    with embedded_server.running(folder) as url, settings.temporary_settings({settings.PREFECT_API_URL: url}):
        try:
            yield
        finally:
            if not stopping.is_requested():
                APILogHandler().flush()
                EventsWorker.drain_all()


def _reporting_stops(flow: "Flow[..., Any]") -> "Flow[..., Any]":
    """The flow, with a hook that tells the server at once when its run is stopped.

    Prefect does so only after all tasks have ended. The process may exit before that, leaving the run as Running.
    """
    return flow.with_options(on_running=[*flow.on_running_hooks, _report_if_stopped])


def _report_if_stopped(flow: object, flow_run: Any, state: object) -> None:
    _tell_server_on_stop(partial(_mark_ended, flow_run.id))


def _tell_server_on_stop(request: Callable[["SyncPrefectClient"], None]) -> None:
    from prefect import get_client, settings
    from prefect.exceptions import PrefectHTTPStatusError

    def tell() -> None:
        # A server on SQLite turns one of two simultaneous writes away, and Prefect would retry only seconds later.
        with (
            settings.temporary_settings({settings.PREFECT_CLIENT_MAX_RETRIES: 0}),
            get_client(sync_client=True) as client,
        ):
            while True:
                try:
                    return request(client)
                except PrefectHTTPStatusError as error:
                    if error.response.status_code != HTTPStatus.SERVICE_UNAVAILABLE:
                        raise
                time.sleep(0.1)

    stopping.on_stop(tell)


def _mark_ended(run_id: UUID, client: "SyncPrefectClient") -> None:
    from prefect.states import Cancelled, Crashed

    state = client.read_flow_run(run_id).state
    if state and (state.is_running() or state.is_cancelling()):
        ending = Crashed if state.is_running() else Cancelled
        client.set_flow_run_state(run_id, ending(message=_INTERRUPTED), force=True)


def _pause_schedule(deployment: str, client: "SyncPrefectClient") -> None:
    """Pause the deployment, or its runs would pile up. Prefect does so too, but only after waiting for a run to end."""
    from prefect.client.schemas.filters import FlowRunFilter
    from prefect.states import Crashed

    deployment_id = client.read_deployment_by_name(deployment).id
    client.pause_deployment(deployment_id)
    # A run whose process was still starting would stay Pending, and hold the only slot against the next run.
    pending = {"deployment_id": {"any_": [deployment_id]}, "state": {"type": {"any_": ["PENDING"]}}}
    for run in client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(pending)):
        client.set_flow_run_state(run.id, Crashed(message=_INTERRUPTED), force=True)


def _parameters(data: Path, config: Path | None) -> dict[str, str | None]:
    file = config or (DEFAULT_FILE if DEFAULT_FILE.exists() else None)
    return {"data": str(data), "config": str(file.absolute()) if file else None}


def run_once(data: Path, config: Path | None, settings: Settings) -> "Ending":
    owner.require_fit_to_write(data)
    os.umask(modes.in_force(data, settings.umask))
    with ExitStack() as stack:
        if url := _api_url():
            _check_server(url)
        else:
            stack.enter_context(_embedded_server(data / "prefect"))
        from .nightly import Ending, nightly

        flow = _reporting_stops(nightly) if url else nightly
        state = flow(**_parameters(data, config), return_state=True)
        ending = getattr(state.data, "result", state.data)
        if not isinstance(ending, Ending):
            raise Failure(f"the flow ended as {state.name}: {state.message}")
        return ending


def serve(
    data: Path, config: Path | None, settings: Settings, cron: str | None, zone: str | None, say: Callable[[str], None]
) -> None:
    owner.require_fit_to_write(data)
    url = _api_url()
    from prefect.client.schemas.objects import ConcurrencyLimitConfig, ConcurrencyLimitStrategy
    from prefect.exceptions import TerminationSignal
    from prefect.runner import Runner
    from prefect.schedules import Cron
    from prefect.types.entrypoint import EntrypointType

    from .nightly import nightly
    from .sample import sample

    zone = zone or settings.timezone or machine_zone()
    crons: list[tuple[Flow[..., Any], str]] = [(nightly, cron or settings.schedule.cron)]
    if settings.schedule.sample_cron and (settings.pools or not settings.sources):
        crons.append((sample, settings.schedule.sample_cron))
    for _, when in crons:
        try:
            Cron(when, timezone=zone)
        except ValueError:
            raise UsageError(f'"{when}" is not a cron expression; "30 2 * * *" is half past two each night') from None
    if not url:
        raise UsageError(f"a schedule needs a Prefect server, and PREFECT_API_URL is not set; {_HOW_TO_START}")
    _check_server(url)
    name = f"{data.name}-{xxhash.xxh3_64_hexdigest(os.fsencode(data))[:6]}"
    stopping.count_as_success()
    served = " and ".join(f'{flow.name}/{name} at "{when}"' for flow, when in crons)
    say(f"Serving {served} in {zone}, through {url}. Ctrl-C stops it.")
    sys.stdout.flush()
    # Prefect's runner makes tempdir/runner_storage, which in a shared /tmp only its first user could write to.
    with tempfile.TemporaryDirectory(prefix="condorlake-") as private:
        tempfile.tempdir = private
        stopping.on_stop(partial(shutil.rmtree, private, ignore_errors=True))
        for flow, _ in crons:
            _tell_server_on_stop(partial(_pause_schedule, f"{flow.name}/{name}"))
        scheduled_process.end_with_this_process()
        one_at_a_time = ConcurrencyLimitConfig(limit=1, collision_strategy=ConcurrencyLimitStrategy.CANCEL_NEW)
        # Not prefect.serve(): it starts each run as a new program, which scheduled_process cannot tie to this one.
        runner = Runner(name=name, pause_on_shutdown=True, limit=len(crons))
        for flow, when in crons:
            runner.add_flow(
                _reporting_stops(flow),
                name=name,
                schedule=Cron(when, timezone=zone),
                parameters=_parameters(data, config),
                concurrency_limit=one_at_a_time,
                entrypoint_type=EntrypointType.MODULE_PATH,
            )
        with suppress(KeyboardInterrupt, TerminationSignal):
            asyncio.run(runner.start())
