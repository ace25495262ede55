import tracemalloc

import numpy as np
import pytest
from rosbags import rosbag1
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from mmec.errors import InputError
from mmec.geometry import Box
from mmec.media import assembly, packets
from mmec.media.sources import events, frames, read
from mmec.media.stream import Excerpt, Frame, RobotChoice, Utterance
from mmec.media.transforms import TransformTree
from support.cameras import (
    ALIGNED,
    CARD,
    COLOUR,
    INFO,
    OPTICAL,
    ROS,
    START_S,
    find_card,
    h264,
    header,
    info,
    new,
    packed,
    raw,
    render,
    rgbd,
    series,
    tf,
    tick,
    write_bag,
)

# As an earlier release defined them: a bag is read by its own definitions.
for name, fields in {
    "Utterance": "string text\nbool is_final",
    "Reference": "string command\nstring phrase\nsensor_msgs/RegionOfInterest roi",
}.items():
    ROS.register(get_types_from_msg(f"std_msgs/Header header\n{fields}", f"mmec/msg/{name}"))
PLAIN = render()


def at(**messages):
    """A topic with messages at some ticks: at(t3=...)."""
    return lambda t: messages.get(f"t{tick(t)}")


def test_words_and_choices_keep_their_own_times_on_the_frames_clock(tmp_path):
    def choice(head, *roi):
        roi = new("sensor_msgs/RegionOfInterest", *roi, False)
        return new("mmec/Reference", head, "fetch it", "", roi)

    behind_s = 500  # The robot's clock is not the recorder's.
    seen = header(START_S + 0.2 - behind_s)
    topics = {
        COLOUR: raw(PLAIN[0], late_s=behind_s),
        "/robot/utterance_stamped": at(
            t4=new("mmec/Utterance", seen, "no", False),
            t5=new("mmec/Utterance", seen, "no, this one", True),
            t6=new("mmec/Utterance", header(0), "yes", True),
        ),
        "/robot/robot_choice": at(
            t7=choice(seen, 10, 20, 40, 30), t8=choice(header(0), 0, 0, 0, 0)
        ),
    }
    bag = write_bag(tmp_path / "bag", topics)
    near = lambda stamp_s: pytest.approx(stamp_s, abs=1e-3)  # noqa: E731
    assert [each for each in events(bag) if not isinstance(each, Frame)] == [
        Utterance("no, this one", near(0.5), near(0.2)),
        Utterance("yes", near(0.6)),
        RobotChoice(near(0.7), Box(10, 20, 40, 60), "fetch it", near(0.2)),
        RobotChoice(near(0.8), None, "fetch it"),
    ]
    assert not any(isinstance(each, RobotChoice) for each in read(bag))


def test_a_frame_has_the_pose_of_its_own_stamp_although_tf_is_recorded_later(tmp_path):
    driving = tf("odom", "base", lambda t: (t - START_S, 0, 0), late_s=0.25)
    mounted = at(t0=tf("base", OPTICAL, (0, 0, 1))(0))
    topics = {COLOUR: raw(PLAIN[0]), "/tf": driving, "/tf_static": mounted}
    bag, tree = write_bag(tmp_path / "bag", topics, frames=40), TransformTree()
    for frame in events(bag, Excerpt(start_s=2.5, end_s=3.0), tree):
        assert frame.pose_frame == "odom"
        assert frame.pose[:3, 3] == pytest.approx((frame.stamp_s, 0, 1), abs=1e-4)
        assert frame.mount.matrix_to("base", frame.frame_id, frame.header_ns, tree)[2, 3] == 1
    assert frame.stamp_s == pytest.approx(3.0)
    assert list(frames(bag))[-1].pose is None


def test_an_excerpt_has_the_camera_info_and_the_key_frame_from_before_it(tmp_path):
    units = h264([PLAIN[0]] * 40, key_every=100)
    topics = {
        COLOUR + "/compressed": series([packed(unit, "h264") for unit in units]),
        INFO: at(t0=info()(START_S)),
        ALIGNED: raw(PLAIN[1]),
    }
    (frame,) = frames(write_bag(tmp_path / "bag", topics, 40), Excerpt(start_s=3.0, end_s=3.05))
    assert find_card(frame) == pytest.approx(CARD, abs=0.012)


def test_late_depth_is_dropped_only_where_something_moved(tmp_path, caplog):
    colours = [PLAIN[0].copy() for _ in range(12)]
    colours[-1][20:60, 20:60] = 255
    case = rgbd(PLAIN, depth=raw(PLAIN[1], late_s=0.7))
    case.topics[COLOUR] = series([raw(colour) for colour in colours])
    frame = list(frames(write_bag(tmp_path / "bag", case.topics)))[-1]
    assert find_card(frame) == pytest.approx(CARD, abs=0.012) and frame.locate((40, 40)) is None
    assert "what moves has no 3D point" in caplog.text


def test_ambiguous_depth_is_warned_of_and_can_be_named(tmp_path, caplog):
    depths = {"/camera/depth/image": raw(PLAIN[1]), "/camera/depth/image_raw": raw(PLAIN[1] * 2)}
    bag = write_bag(tmp_path / "bag", {COLOUR: raw(PLAIN[0]), INFO: info()} | depths)
    assert next(frames(bag)).depth is None and "name the depth topic" in caplog.text
    frame = next(frames(bag, Excerpt(depth_topic="camera/depth/image")))
    assert find_card(frame) == pytest.approx(CARD, abs=0.012)
    with pytest.raises(InputError, match="has no /dept"):
        next(frames(bag, Excerpt(depth_topic="dept")))


def test_a_bag_whose_frames_are_all_damaged_says_why(tmp_path):
    with pytest.raises(InputError, match="does not fit"):
        next(frames(write_bag(tmp_path / "bag", {COLOUR: raw(PLAIN[0], cut=9)})))


def test_a_ros_1_bag_gives_frames_points_and_words(tmp_path):
    ros1 = get_typestore(Stores.ROS1_NOETIC)

    def old(message):
        if not hasattr(message, "__msgtype__"):
            return message
        kind = ros1.types[message.__msgtype__]
        names = [name for name in kind.__dataclass_fields__ if name != "__msgtype__"]
        return kind(*(old(getattr(message, name.lower(), 0)) for name in names))

    topics = rgbd(PLAIN).topics | {"utterance": lambda _: new("std_msgs/String", "yes")}
    with rosbag1.Writer(tmp_path / "old.bag") as writer:
        for topic, source in topics.items():
            message = old(source(START_S))
            link = writer.add_connection(topic, message.__msgtype__, typestore=ros1)
            writer.write(link, 10**9, ros1.serialize_ros1(message, message.__msgtype__))
    frame, said = read(tmp_path / "old.bag")
    assert find_card(frame) == pytest.approx(CARD, abs=0.012) and said.text == "yes"


def test_only_what_is_used_is_decoded(tmp_path, monkeypatch):
    decoded = []
    for module, name in (packets, "decode_image"), (assembly, "decode_depth"):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda m, f=real: decoded.append(m.encoding) or f(m))
    seen = list(frames(write_bag(tmp_path / "bag", rgbd(PLAIN).topics, 20), Excerpt(rate_hz=5)))
    assert seen[3].depth is seen[3].depth is not None
    assert decoded == ["bgr8"] * 10 + ["16UC1"]


def test_memory_does_not_grow_along_a_bag(tmp_path):
    small = np.zeros((48, 64, 3), "u1"), np.ones((48, 64), "u2")
    topics = rgbd(small, more={"/tf": tf("odom", OPTICAL)}).topics
    stream = frames(write_bag(tmp_path / "bag", topics, frames=1500), Excerpt(rate_hz=1))
    tracemalloc.start()
    used = [tracemalloc.get_traced_memory()[0] for _ in stream]
    tracemalloc.stop()
    assert len(used) > 140 and max(used[110:]) < max(used[60:100]) + 200_000


def test_an_excerpt_judges_old_depth_by_the_pictures_before_it(tmp_path):
    case = rgbd(PLAIN, depth=at(t4=raw(PLAIN[1])(START_S + 0.4)))
    moved = render(shift=(-0.3, 0, 0), wall_px=-50)[0]
    case.topics[COLOUR] = series([raw(PLAIN[0])] * 10 + [raw(moved)] * 2)
    bag = write_bag(tmp_path / "bag", case.topics)
    assert find_card(next(frames(bag, Excerpt(start_s=0.9)))) == pytest.approx(CARD, abs=0.012)
    assert next(frames(bag, Excerpt(start_s=1.0))).depth is None
