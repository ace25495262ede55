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

# `make test` runs two workers. One takes the tests that wait for clocks and other processes, in
# this order: the demo comes first, since it prepares the models. The other computes in their gaps.
LIVE = (
    *("graph/test_commands", "graph/", "console/", "doctor/", "laser/", "launch_file/"),
    *("evaluation/test_labeller", "media/test_cameras", "memory/test_store"),
    *("pointing/test_sideways", "recording/test_node", "reference/test_node"),
    *("runtime/test_cache", "runtime/test_priority", "space/test_end_to_end"),
    *("voice/test_devices", "voice/test_node"),
)


def _turn(item):
    return next((n for n, start in enumerate(LIVE) if f"tests/{start}" in item.nodeid), None)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: len(LIVE) if _turn(item) is None else _turn(item))
    for item in items:
        item.add_marker(pytest.mark.xdist_group("computing" if _turn(item) is None else "live"))


def pytest_runtest_setup(item):
    if _turn(item) is None and "PYTEST_XDIST_WORKER" in os.environ:
        os.setpriority(os.PRIO_PROCESS, 0, 19)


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
