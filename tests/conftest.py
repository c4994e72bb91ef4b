import json
import os
import shutil
import signal
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import filelock
import pytest
from hypothesis import HealthCheck, settings

from tests import databases, helpers, prefect_server
from tests.pool import Pool

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# A shell starts a background command with Ctrl-C ignored, which the commands that tests interrupt would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)

SESSION_FOLDER = "CONDORLAKE_TEST_SESSION"
SPEEDS = {"fast", "slow", "live"}


def pytest_configure(config):
    """The workers, and every program that a test starts, inherit this environment."""
    # Without byte code, each new process would compile the product again, and all that a test has installed.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False
    if hasattr(config, "workerinput"):
        return
    folder = Path(tempfile.mkdtemp(prefix="condorlake-tests-"))
    config.add_cleanup(lambda: shutil.rmtree(folder, ignore_errors=True))
    config.add_cleanup(lambda: prefect_server.stop(folder / "prefect"))
    # Only pip goes on using the developer's cache, so that a test of installing downloads nothing twice.
    os.environ.setdefault("PIP_CACHE_DIR", str(Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "pip")))
    os.environ.update({SESSION_FOLDER: str(folder), "XDG_CACHE_HOME": str(folder / "cache")})


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(items):
    for item in items:
        speeds = SPEEDS & {marker.name for marker in item.iter_markers()}
        if len(speeds) > 1:
            raise pytest.UsageError(f"{item.nodeid} is marked {' and '.join(sorted(speeds))}; choose one")
        if not speeds:
            item.add_marker(pytest.mark.fast)
        if "live" in speeds and not os.environ.get("CONDORLAKE_TEST_POOL"):
            item.add_marker(pytest.mark.skip(reason="needs a real pool; .ci/run starts one"))
    # A test with a time limit of its own is a long one. It starts first, so that no worker is left with it at the end.
    items.sort(key=lambda item: not item.get_closest_marker("timeout"))


def made_once(name, make):
    """The folder that make(folder) creates. The first worker to ask makes it, and the others wait for that."""
    folder = Path(os.environ[SESSION_FOLDER], name)
    with filelock.FileLock(folder.with_suffix(".lock")):
        if not (made := folder.with_suffix(".made")).exists():
            shutil.rmtree(folder, ignore_errors=True)
            make(folder)
            made.touch()
    return folder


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
    """The data folder of the sample. Tests only read it, but an export leaves notes there, so each worker has a copy."""
    settings = helpers.SAMPLE / "condorlake.toml"
    made = made_once("sample", lambda data: helpers.cli("ingest", "--config", settings, "--data", data))
    return shutil.copytree(made, tmp_path_factory.mktemp("sample") / "data")


@pytest.fixture(scope="session")
def prefect_url():
    """The API of the session's Prefect server. It also holds the runs of other tests, and no test may disturb it."""
    return prefect_server.url_of(made_once("prefect", prefect_server.start))


@pytest.fixture
def on_shared_prefect(prefect_url, tmp_path, monkeypatch):
    """`nightly` and `schedule` use the session's server, which saves starting an embedded one for each run."""
    monkeypatch.setenv("PREFECT_API_URL", prefect_url)
    monkeypatch.setenv("PREFECT_HOME", str(tmp_path / "prefect"))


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
