import itertools
import os
from pathlib import Path

import pytest
from hypothesis import settings

from mmec.graph.environment import isolated

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# No test, and no process that a test starts, leaves loopback.
_domains = itertools.cycle(range(20 + os.getpid() % 8 * 10, 30 + os.getpid() % 8 * 10))
_environment = isolated(os.environ, next(_domains))
os.environ.clear()
os.environ.update(_environment)


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real photos, clips and bags in ../shared/data are not here")
    return folder


@pytest.fixture
def ros_env():
    """An environment for ROS processes, with a domain of its own."""
    return os.environ | {"ROS_DOMAIN_ID": str(next(_domains))}
