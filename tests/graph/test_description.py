import subprocess
import sys
from pathlib import Path

import pytest

from mmec.errors import SettingError, resembles
from mmec.graph import defaults
from mmec.graph.description import ARGUMENTS, describe

ROOT = Path(__file__).parents[2]
PROFILE = "FASTRTPS_DEFAULT_PROFILES_FILE"


def with_params(tmp_path, data, **arguments):
    (tmp_path / "params.yaml").write_bytes(data if isinstance(data, bytes) else data.encode())
    return describe({"params_file": str(tmp_path / "params.yaml"), **arguments}, {})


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
        ({"namespace": "my robot"}, "namespace"),
    ],
)
def test_a_bad_argument_is_refused_with_its_cure(arguments, message):
    with pytest.raises(SettingError, match=message):
        describe(arguments, {})


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("timout_s: 5", "Did you mean 'timeout_s'"),
        ("timeout_s: 0", "from 0.5 to 600"),
        ("timeout_s: soon", "float"),
        ("timeout_s: [", "not valid YAML"),
    ],
)
def test_a_bad_parameter_is_refused_with_its_cure(tmp_path, line, message):
    with pytest.raises(SettingError, match=message):
        with_params(tmp_path, f"dialog:\n  ros__parameters:\n    {line}\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_parameters_as_editors_save_them(tmp_path, encoding):
    text = "\r\n/**:\r\n  ros__parameters:\r\n\r\n    timeout_s: 1\r\n    head: maestro\r\n"
    graph = with_params(tmp_path, text.encode(encoding), head="none")
    assert (graph.nodes["dialog"]["timeout_s"], graph.nodes["laser"]["head"]) == (1, "none")


def test_traffic_stays_on_loopback_unless_others_are_needed_or_the_user_chose():
    assert describe({}, {}).environment[PROFILE].endswith("loopback.xml")
    assert describe({"source": "topic"}, {}).environment[PROFILE].endswith("lan.xml")
    for own in ({PROFILE: "mine.xml"}, {"ROS_STATIC_PEERS": "10.0.0.2"}):
        assert PROFILE not in describe({}, own).environment
    cyclone = describe({}, {"RMW_IMPLEMENTATION": "rmw_cyclonedds_cpp"}).environment
    assert "RMW_IMPLEMENTATION" not in cyclone and PROFILE not in cyclone


@pytest.mark.parametrize(
    ("modules", "unwanted"),
    [
        # What the launch file imports runs in the system's Python.
        ("graph.description graph.processes", "cv2 pydantic openvino platformdirs filelock"),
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
