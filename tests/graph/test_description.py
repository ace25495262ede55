import subprocess
import sys
from pathlib import Path

import pytest

from mmec.errors import SettingError, resembles
from mmec.graph import defaults
from mmec.graph.description import ARGUMENTS, describe
from mmec.graph.environment import isolated

ROOT = Path(__file__).parents[2]
PROFILE = "FASTRTPS_DEFAULT_PROFILES_FILE"


def test_the_config_and_its_page_are_up_to_date():
    assert (ROOT / "config" / "mmec.yaml").read_text() == defaults.config(), "run make defaults"
    assert (ROOT / "docs" / "parameters.md").read_text() == defaults.page(), "run make defaults"


def test_only_the_demo_has_a_head_by_default():
    assert describe({}, {}).nodes["laser"]["head"] == "sim"
    topic = describe({"source": "topic"}, {})
    assert topic.nodes["laser"]["head"] == "none" and "camera" not in topic.nodes


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"soruce": "demo"}, "Did you mean 'source'"),
        ({"head": "mastro"}, "maestro"),
        ({"source": "nothing.mp4"}, "nothing.mp4"),
        ({"image": "/cam/image"}, "source:=topic"),
        ({"nodes": "camera,lazer"}, "Did you mean 'laser'"),
        ({"beam_s": "1"}, "params_file"),
        ({"learn": "never"}, "true or false"),
        ({"namespace": "my robot"}, "namespace"),
    ],
)
def test_a_bad_argument_is_refused_with_its_cure(arguments, message):
    with pytest.raises(SettingError, match=message):
        describe(arguments, {})


def test_arguments_reach_their_nodes_with_their_types():
    nodes = describe({"learn": "False", "target_frame": "map", "image_up": "left"}, {}).nodes
    assert (nodes["dialog"]["learn"], nodes["dialog"]["target_frame"]) == (False, "map")
    assert nodes["pointing"]["image_up"] == nodes["laser"]["image_up"] == "left"


def test_traffic_stays_on_loopback_unless_others_are_needed_or_the_user_chose():
    assert describe({}, {}).environment[PROFILE].endswith("loopback.xml")
    assert describe({"source": "topic"}, {}).environment[PROFILE].endswith("lan.xml")
    for own in ({PROFILE: "mine.xml"}, {"ROS_STATIC_PEERS": "10.0.0.2"}):
        assert PROFILE not in describe({}, own).environment
    own = {"RMW_IMPLEMENTATION": "rmw_cyclonedds_cpp", "CYCLONEDDS_URI": "mine.xml"}
    cyclone = describe({}, own).environment
    assert "RMW_IMPLEMENTATION" not in cyclone and PROFILE not in cyclone


@pytest.mark.parametrize(
    ("rmw", "reach"),
    [("rmw_zenoh_cpp", "LOCALHOST"), ("rmw_cyclonedds_cpp", "SUBNET"), ("rmw_connextdds", "")],
)
def test_a_middleware_that_cannot_stay_on_loopback_needs_leave(rmw, reach):
    current = {"RMW_IMPLEMENTATION": rmw, "ROS_AUTOMATIC_DISCOVERY_RANGE": reach}
    with pytest.raises(SettingError, match="network:=lan"):
        describe({}, current)
    assert PROFILE not in describe({"network": "lan"}, current).environment
    assert isolated(current, 1)[PROFILE].endswith("loopback.xml")
    assert "RMW_IMPLEMENTATION" not in isolated(current, 1)


def test_only_a_set_up_that_the_middleware_reads_replaces_loopback():
    stale = describe({}, {"CYCLONEDDS_URI": "old.xml", "RMW_IMPLEMENTATION": ""})
    assert stale.environment[PROFILE].endswith("loopback.xml") and not stale.notes
    assert PROFILE in describe({}, {PROFILE: "mine.xml"}).notes[0]


@pytest.mark.parametrize(
    ("modules", "unwanted"),
    [
        ("nodes.camera nodes.laser", "torch transformers openvino"),
        ("nodes.pointing nodes.regions nodes.correction nodes.dialog", "torch transformers"),
        ("pipeline.pipeline", "rclpy torch"),
    ],
)
def test_parts_run_without_the_libraries_that_they_do_not_need(modules, unwanted):
    code = f"import sys; sys.modules.update(dict.fromkeys({unwanted.split()}))\n"
    code += "".join(f"import mmec.{module}\n" for module in modules.split())
    subprocess.run([sys.executable, "-P", "-c", code], check=True)


def test_slips_resemble_an_argument_and_other_stacks_names_do_not():
    assert all(resembles(name, ARGUMENTS) for name in ("haed", "prot", "soruce", "param_file"))
    others = "use_namespace", "camera_id", "camera_info_url", "model", "use_rviz", "serial_port"
    assert not any(resembles(name, ARGUMENTS) for name in others)
