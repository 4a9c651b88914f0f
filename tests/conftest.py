import os

import pytest
from hypothesis import HealthCheck, settings

from subopt_integrations import LocalEmbedder

# The same few examples on every run. To search further: SUBOPT_EXAMPLES=5000 pytest -k properties
settings.register_profile(
    "seeded",
    max_examples=int(os.environ.get("SUBOPT_EXAMPLES", 60)),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def local():
    return LocalEmbedder()
