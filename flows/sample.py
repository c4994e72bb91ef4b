"""The flow that samples a pool's machines and fair shares between nights."""

from pathlib import Path

from prefect import flow
from prefect.states import Completed, Failed, State

from condorlake import config as configuration
from condorlake import data_folder
from condorlake.errors import Failure
from condorlake.reports.formats import escape_controls
from condorlake.sources.pool import sampling


@flow(name="condorlake-sample", persist_result=False)
def sample(data: str = "data", config: str | None = None) -> State:
    """Ask each collector, and leave its answer in the lake for the next run to load."""
    try:
        settings = configuration.load(Path(config) if config else None)
        data_folder.prepare(folder := Path(data).resolve(), settings)
        taken, failures = sampling.sample(folder, settings)
    except (Failure, OSError) as error:
        taken, failures = [], [str(error)]
    return (Failed if failures else Completed)(message=escape_controls("\n".join(failures + taken)))
