"""A setting in a parameter file takes effect or is refused. None is silently ignored."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmec.dialog.settings import DialogSettings
from mmec.errors import SettingError
from mmec.graph import defaults
from mmec.graph.description import describe
from mmec.graph.nodes import parameters
from mmec.graph.params_file import meant, offline_params
from mmec.media.settings import DEMO_FOLDER
from mmec.runtime.settings import RuntimeSettings


def section(node, *lines):
    return f"{node}:\n  ros__parameters:\n" + "".join(f"    {line}\n" for line in lines)


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "params.yaml").write_bytes(text.encode(encoding))
        return tmp_path / "params.yaml"

    return save


def graph(file, **arguments):
    return describe({"params_file": str(file), **arguments}, {})


FINE = section("dialog", "timeout_s: 5")
BOMB = "a0: &a0 {x: }\n" + "".join(
    f"a{n + 1}: &a{n + 1} {{p: *a{n}, q: *a{n}, r: *a{n}}}\n" for n in range(30)
)
REFUSED = [
    (section("dialog", "timout_s: 5"), "line 3: .*Did you mean 'timeout_s'"),
    (section("dialog", "timeout_s: 0"), "from 0.5 to 600"),
    (section("dialog", "timeout_s: .nan"), "float"),
    (section("dialog", "timeout_s: nan"), "from 0.5 to 600"),
    (section("dialog", "timeout_s:"), "float"),
    (section("dialog", "timeout_s: [1]"), "not a list"),
    (section("dialog", "timeout_s: ["), "not valid YAML"),
    (section("dialog", "beam_s: 1"), "belongs under 'laser'"),
    *(
        (FINE + section(node, "beam_s: 1"), "line 4: Unknown node .*Did you mean 'laser'")
        for node in ("Laser", "/**/LASER", "lazer", "laser_node", "mmec_laser", "pointer", "mmec")
    ),
    (FINE + section("Laser", "camera: fixed", "beem_s: 1"), "Did you mean 'laser'"),
    (section("laser", "beam_s: 1") + section("/laser", "fov_deg: 50"), "line 4: .* line 1"),
    (section("laser", "beam_s: 1") + "  ros__parameters: {fov_deg: 50}", "only one would count"),
    (section("laser", "beam_s: 1", "beam_s: 9"), "line 4: 'beam_s' also stands in line 3"),
    (section("laser", "beam_s: 1") + defaults.config(), "'beam_s' also stands in line 3"),
    (section("/**", "beam_s: 1") + defaults.config(), "'beam_s' also stands in line 3"),
    *(
        (FINE + section("/**", line), "line 6: .*Did you mean 'pan_max_deg'")
        for line in (
            *("pan_max_dge: 9", "PAN_MAX_DEG: 9", "pan-max-deg: 9", "panMaxDeg: 9", "pan_max: 9"),
            *("max_pan_deg: 9", "pan_max_rad: 1", "laser.pan_max_deg: 9", "laser: {pan_max: 9}"),
        )
    ),
    (FINE + "laser:\n  beam_s: 1\n", "line 5: 'laser/beam_s' is out of place"),
    (FINE + "laser:\n  ros_parameters:\n    beam_s: 1\n", "out of place"),
    (FINE + "laser:\nros__parameters:\n  beam_s: 1\n", "out of place"),
    (section("amcl", "alpha1: 0.2"), "sets nothing"),
    ("[" * 5000, "nested too deeply"),
    ("a: &a {b: *a}", "nested too deeply"),
    (BOMB, "more than 20,000 keys"),
    ("#" * (2 << 20), "over 1 MiB"),
]


@pytest.mark.parametrize(("text", "message"), REFUSED, ids=range(len(REFUSED)))
def test_the_graph_and_the_commands_refuse_alike(saved, text, message):
    for read in graph, offline_params:
        with pytest.raises(SettingError, match=message):
            read(saved(text))


@pytest.mark.parametrize(
    "text", [section("pointing", "head: maestro"), section("laser", "live_camera: true")]
)
def test_a_parameter_that_follows_from_another_cannot_contradict_it(saved, text):
    with pytest.raises(SettingError, match="follows from"):
        graph(saved(text))


@pytest.mark.parametrize("pattern", ["/mmec/laser", "/robot/**"])
def test_a_section_in_another_namespace_is_refused(saved, pattern):
    with pytest.raises(SettingError, match="outside mmec's namespace"):
        graph(saved(FINE + section(pattern, "beam_s: 1")))


@given(st.sampled_from([name for name in parameters("laser") if len(name) > 4]), st.data())
def test_any_one_slip_in_a_laser_setting_is_noticed(name, data):
    at = data.draw(st.integers(0, len(name) - 2))
    slips = "", "q", name[at] * 2, name[at].upper()
    slip = name[:at] + data.draw(st.sampled_from(slips)) + name[at + 1 :]
    assert meant(slip, parameters("laser"))


def test_a_whole_robots_file_is_taken_with_a_note_on_the_rest(saved):
    text = section("/**", "robot_name: tb4", "base_frame: base", "FollowPath.threads: 4")
    text += section("/camera/camera", "enable_depth: true") + section("camera_node", "fps: 9")
    text += section("/r2/laser", "beam_s: 9") + section("/r1/laser", "beam_s: 2")
    result = graph(saved(text), namespace="r1")
    assert result.nodes["laser"]["beam_s"] == 2
    assert all(name in result.notes[0] for name in ("robot_name", "camera_node", "/r2/laser"))


def test_an_empty_file_gets_a_note(saved):
    assert "sets nothing" in graph(saved("")).notes[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_parameters_as_editors_save_them(saved, encoding):
    text = "\n" + section("/**", "", "timeout_s: 1e1", "head: maestro", "pan_max_deg: 030")
    nodes = graph(saved(text.replace("\n", "\r\n"), encoding), head="none").nodes
    assert nodes["dialog"]["timeout_s"] == 10
    assert (nodes["laser"]["head"], nodes["laser"]["pan_max_deg"]) == ("none", 30)


def test_a_merge_key_gives_way_to_the_sections_own_values(saved):
    text = "regions:\n  ros__parameters: &base {threads: 3, device: cpu}\n"
    nodes = graph(saved(text + section("correction", "<<: *base", "threads: 1"))).nodes
    assert nodes["correction"] == {"threads": 1, "device": "cpu"}


@pytest.mark.parametrize("source", ["demo", "topic", "/dev/video0", str(DEMO_FOLDER / "bag")])
def test_a_changed_copy_of_the_config_does_what_its_changes_do(saved, source):
    arguments = {"source": source, "voice": "true", "console": "true", "head": "sim"}
    copy = graph(saved(defaults.config().replace("beam_s: 4.0", "beam_s: 2.0")), **arguments)
    assert copy == graph(saved(section("laser", "beam_s: 2")), **arguments)
    assert copy.nodes["laser"]["beam_s"] == 2


def test_offline_commands_get_settings_from_a_robots_file(saved):
    text = section("/r1/dialog", "timeout_s: 5") + section("/**/regions", "threads: 3")
    params = offline_params(saved(text))
    assert params.over(DialogSettings(max_tries=2)) == DialogSettings(max_tries=2, timeout_s=5)
    assert params.over(RuntimeSettings(), "regions").threads == 3
    assert params.over(RuntimeSettings(), "correction") == RuntimeSettings()
    assert offline_params(None).over(DialogSettings()) == DialogSettings()
