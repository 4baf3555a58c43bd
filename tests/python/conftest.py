import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", max_examples=60, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("short", settings.get_profile("quick"), max_examples=15)
settings.register_profile("long", settings.get_profile("quick"), max_examples=1000, derandomize=False)
settings.load_profile(os.environ.get("TENURE_HYPOTHESIS", "quick"))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "file.tenure"
