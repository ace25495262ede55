"""What the launch file decides without `launch`, which `tests/launch_file` needs."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from mmec.errors import SettingError
from mmec.graph.description import describe
from mmec.graph.inclusion import own_arguments

LAUNCH_FILE = Path(__file__).parents[2] / "launch" / "laser_robot.launch.py"
STOCK = """
import sys

class Stock:
    def find_spec(name, path=None, target=None):
        if name.split(".")[0] not in {*sys.stdlib_module_names, "mmec", "numpy", "yaml"}:
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, Stock)
"""


def test_the_launch_file_needs_only_what_a_stock_install_has(tmp_path):
    (tmp_path / "clip.mp4").touch()
    code = STOCK + "\n".join(re.findall("^from mmec.*", LAUNCH_FILE.read_text(), re.MULTILINE))
    code += f"""
for source in "demo", "topic", "/dev/video0", "clip.mp4":
    arguments = dict(source=source, voice="true", console="true", record="study")
    arguments["params_file"] = {str(LAUNCH_FILE.parents[1] / "config" / "mmec.yaml")!r}
    assert {{"voice", "console"}} < describe(arguments, {{}}).nodes.keys()
"""
    subprocess.run([sys.executable, "-P", "-c", code], cwd=tmp_path, check=True)


def test_a_robots_own_arguments_stay_its_own():
    robots = {"params_file": "nav2.yaml", "param_file": "x", "camera": "oakd", "depth": "true"}
    robots |= {"port": "/dev/lidar", "use_sim_time": "true", "emulate_tty": "true"}
    arguments, notes = own_arguments(robots | {"source": "topic"}, ["source", "emulate_tty"])
    assert arguments == {"source": "topic", "use_sim_time": "true"} and "port" in notes[0]
    with pytest.raises(SettingError, match="does not pass"):
        own_arguments({"source": "topic"}, [])


def test_sim_time_that_is_set_for_all_nodes_keeps_lessons_out_of_the_store():
    visible = {"source": "topic", "global_params": ["robot.yaml", ("use_sim_time", True)]}
    graph = describe(own_arguments(visible, ["source"])[0], {})
    assert graph.nodes["reference"]["store"] == "temporary"


@pytest.mark.parametrize(
    ("pushed", "given", "passed", "full"),
    [
        ("", "r1", False, "/r1"),
        ("/r1", "r1", False, "/r1"),
        ("/r1", "r1", True, "/r1"),
        ("/r1/head", "r1", False, "/r1/head"),
        ("/r1", "", True, "/r1"),
        ("/r1", "mmec", True, "/r1/mmec"),
        ("/r1", "/shared", True, "/shared"),
    ],
)
def test_a_pushed_namespace_counts_once(pushed, given, passed, full):
    visible = {"ros_namespace": pushed, "namespace": given}
    assert describe(own_arguments(visible, ["namespace"] * passed)[0], {}).namespace == full
