"""Four nights of what `make soak` lives through thirty of."""

import pytest

from tests.soak.run import soak

pytestmark = pytest.mark.live


@pytest.mark.timeout(1800)
def test_four_nights_on_a_real_pool(tmp_path, prefect_url):
    assert soak(tmp_path / "soak", nights=4, seed=1, prefect_url=prefect_url) == []
