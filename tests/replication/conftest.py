"""A folder as the store, and with TENURE_WEED also SeaweedFS, on loopback alone."""

import os

import pytest
from servers import Proxy, Seaweed, Setting


@pytest.fixture(scope="session")
def seaweed(tmp_path_factory):
    if "TENURE_WEED" not in os.environ:
        pytest.skip("scripts/test-s3 runs this")
    server = Seaweed(os.environ["TENURE_WEED"], tmp_path_factory.mktemp("seaweed"))
    yield server
    server.kill()


@pytest.fixture
def s3(seaweed, tmp_path):
    proxy = Proxy(seaweed.port)
    found = Setting(tmp_path, f"s3://{Seaweed.BUCKET}/{tmp_path.name}/a b+c&é", proxy, seaweed)
    yield found
    found.stop_all()
    proxy.close()


@pytest.fixture(params=["folder", "s3"])
def setting(request, tmp_path):
    found = request.getfixturevalue("s3") if request.param == "s3" else Setting(tmp_path, str(tmp_path / "store"))
    yield found
    found.stop_all()
