import json
import os
import shutil
import signal
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests import databases, helpers
from tests.pool import Pool

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# A shell starts a background command with Ctrl-C ignored, which the commands that tests interrupt would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("live") and not os.environ.get("CONDORLAKE_TEST_POOL"):
            item.add_marker(pytest.mark.skip(reason="needs a real pool; .ci/run starts one"))


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    """No test meets the developer's condorlake.toml, or leaves the process's umask changed."""
    monkeypatch.chdir(tmp_path)
    umask = os.umask(0o022)
    yield
    os.umask(umask)


@pytest.fixture(scope="session")
def shared():
    folder = (helpers.ROOT.parent / "shared").resolve()
    if not (folder / "corpus").is_dir():
        pytest.skip("the recordings and the public corpus in ../shared are absent")
    return folder


@pytest.fixture(scope="session")
def truth():
    return json.loads((helpers.FIXTURES / "sample-truth.json").read_text())


@pytest.fixture(scope="session")
def sample_data(tmp_path_factory):
    """The data folder of the sample. Tests only read it."""
    data = tmp_path_factory.mktemp("sample") / "data"
    helpers.cli("ingest", "--config", helpers.SAMPLE / "condorlake.toml", "--data", data)
    return data


@pytest.fixture
def load(tmp_path):
    """load(name=text, ...) writes files and gives a database of just those."""
    with ExitStack() as stack:

        def of_files(files=None, settings=helpers.UTC, modified=None, **more):
            folder = tmp_path / f"input{len(list(tmp_path.glob('input*')))}"
            helpers.write(folder, (files or {}) | more, modified)
            return stack.enter_context(databases.database(folder, settings=settings))

        yield of_files


@pytest.fixture(scope="session")
def pool():
    return Pool(Path(os.environ["CONDORLAKE_TEST_POOL"]))


@pytest.fixture
def new_pool():
    """new_pool(settings) starts a pool that the test may break."""
    with ExitStack() as stack:

        def start(local_settings="", days_ago=None):
            started = Pool.start(local_settings, days_ago)
            stack.callback(shutil.rmtree, started.folder, ignore_errors=True)
            stack.callback(started.stop)
            return started

        yield start
