import re
import shutil
import struct
from pathlib import Path
from unittest.mock import Mock

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mmec.errors import InputError
from mmec.media import video
from mmec.media.bag import open_bag
from mmec.media.sources import frames, read
from mmec.media.stream import Excerpt, Utterance
from support.demo import BAG, CASE

MCAP = next(BAG.glob("*.mcap"))
MESSAGES = {
    "file_compression": 775,
    "mcap_images": 194,
    "mcap_talker_zstd_chunks": 20,
    "mcap_v8_services": 10,
    "message_compression": 1127,
    "sqlite3_images": 3,
    "sqlite3_old_talker": 20,
    "sqlite3_split": 6074,
    "sqlite3_talker_with_definitions": 20,
}


def marked_picture():
    """Wider than high, and white in its top left corner."""
    image = np.zeros((48, 64, 3), np.uint8)
    image[:16, :16] = 255
    return image


def assert_turned_clockwise(path):
    image = next(frames(path)).image
    assert image.shape == (64, 48, 3)
    assert image[4, -4].min() > 200 and image[4, 4].max() < 50


def test_a_phone_photo_is_read_as_it_is_displayed(tmp_path):
    exif = b"Exif\0\0MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 0x112, 3, 1, 6, 0, 0)
    jpeg = cv2.imencode(".jpg", marked_picture())[1].tobytes()
    path = tmp_path / "mon café.JPG"
    path.write_bytes(jpeg[:2] + b"\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif + jpeg[2:])
    assert_turned_clockwise(path)


def write_video(path, count):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), 10, (64, 48))
    for _ in range(count):
        writer.write(marked_picture())
    writer.release()
    return bytearray(path.read_bytes())


def test_a_phone_video_is_read_as_it_is_displayed(tmp_path):
    path = tmp_path / "ma vidéo.mp4"
    data = write_video(path, 3)
    matrix = data.rindex(b"tkhd") + 44
    struct.pack_into(">6i", data, matrix, 0, 1 << 16, 0, -1 << 16, 0, 0)
    path.write_bytes(data)
    assert_turned_clockwise(path)


def test_frames_of_a_variable_rate_video_keep_their_own_times(tmp_path):
    path = tmp_path / "video.mp4"
    data = write_video(path, 6)
    table = data.rindex(b"stts")
    ticks = struct.unpack_from(">I", data, table + 16)[0]
    data[table + 8 : table + 20] = struct.pack(">5I", 2, 3, ticks // 2, 3, ticks * 3 // 2)
    for atom in (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stts"):
        size = data.rindex(atom) - 4
        struct.pack_into(">I", data, size, struct.unpack_from(">I", data, size)[0] + 8)
    path.write_bytes(data)
    stamps = [frame.stamp_s for frame in frames(path)]
    assert stamps == pytest.approx([0, 0.05, 0.1, 0.15, 0.3, 0.45])


def test_a_bag_gives_frames_with_depth_and_utterances_in_order():
    items = list(read(BAG))
    assert [item.stamp_s for item in items] == sorted(item.stamp_s for item in items)
    said = [item.text for item in items if isinstance(item, Utterance)]
    assert said[:2] == [CASE["u1"], CASE["u2"]]
    assert items[0].intrinsics and items[0].depth.shape == items[0].image.shape[:2]


@pytest.mark.parametrize("name", MESSAGES)
def test_every_message_of_other_projects_bags_is_read(shared_data, name):
    with open_bag(shared_data / "bags" / name) as readers:
        assert sum(1 for reader in readers for _ in reader.messages()) == MESSAGES[name]


def test_a_bag_with_several_cameras_or_none_lists_its_topics(shared_data):
    with pytest.raises(InputError, match="/compressed_image, /image"):
        next(read(shared_data / "bags" / "mcap_images"))
    assert next(read(shared_data / "bags" / "mcap_images", Excerpt(image_topic="image"))).size
    with pytest.raises(InputError, match=r"no image topic.*/topic"):
        next(read(shared_data / "bags" / "sqlite3_old_talker"))


def test_a_recording_that_was_cut_short_gives_what_it_holds(tmp_path):
    stamps = [frame.stamp_s for frame in frames(BAG)]
    data = MCAP.read_bytes()
    (tmp_path / "bag_1.mcap").touch()
    (tmp_path / "bag_0.mcap").write_bytes(data[:-20])
    assert [frame.stamp_s for frame in frames(tmp_path)] == stamps
    (tmp_path / "bag_0.mcap").write_bytes(data[: len(data) * 2 // 3])
    kept = [frame.stamp_s for frame in frames(tmp_path)]
    assert len(kept) > len(stamps) / 4 and kept == stamps[: len(kept)]


@settings(max_examples=20)
@given(st.floats(0, 1), st.binary(min_size=1, max_size=40), st.booleans())
def test_a_damaged_bag_gives_frames_or_a_clear_error(tmp_path_factory, place, junk, cut):
    data = MCAP.read_bytes()
    at = int(place**4 * len(data))
    path = tmp_path_factory.getbasetemp() / "damaged.mcap"
    path.write_bytes(data[:at] + junk + (b"" if cut else data[at + len(junk) :]))
    try:
        assert next(frames(path)).size == (640, 480)
    except InputError as error:
        assert str(path) in str(error)


@pytest.mark.parametrize("name", ["missing.jpg", "empty.mp4", "empty.mcap", "notes.jpg", "folder"])
def test_a_file_that_is_no_recording_is_named(tmp_path, name):
    for empty in ("empty.mp4", "empty.mcap"):
        (tmp_path / empty).touch()
    shutil.copy(__file__, tmp_path / "notes.jpg")
    (tmp_path / "folder").mkdir()
    with pytest.raises(InputError, match=name):
        next(read(tmp_path / name))


def test_an_iphones_tiled_photo_is_read_as_it_is_displayed():
    """The file is `marked_picture()`, stored in tiles with a quarter turn."""
    assert_turned_clockwise(Path(__file__).with_name("turned.heic"))


@pytest.mark.parametrize(("queued_s", "age_s"), [(0.4, 0.4), (0.0, 0.0), (-1e6, 0.2), (1e6, 0.2)])
def test_a_device_frame_is_stamped_when_it_was_taken(monkeypatch, queued_s, age_s):
    def get(key):
        return {cv2.CAP_PROP_POS_MSEC: 1000 * (5e6 - queued_s), cv2.CAP_PROP_FPS: 10}[key]

    device = Mock(get=get, retrieve=lambda: (True, marked_picture()))
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: device)
    monkeypatch.setattr(video, "time", Mock(monotonic=lambda: 5e6, time=lambda: 100.0))
    assert next(video.read_device("mock", 64, 48, 10)).stamp_s == pytest.approx(100 - age_s)


def test_a_damaged_stretch_of_a_bag_costs_only_its_own_frames(tmp_path, caplog):
    stamps = [frame.stamp_s for frame in frames(BAG)]
    data = bytearray(MCAP.read_bytes())
    chunks = [match.start() for match in re.finditer(rb"\x28\xb5\x2f\xfd", data)]  # zstd's mark
    data[chunks[len(chunks) // 2]] = 0
    (tmp_path / "bag.mcap").write_bytes(data)
    kept = [frame.stamp_s for frame in frames(tmp_path)]
    assert set(kept) < set(stamps) and len(kept) > len(stamps) / 2
    assert (kept[0], kept[-1]) == (stamps[0], stamps[-1])
    assert sum("damaged part" in message for message in caplog.messages) == 1


def test_depth_at_a_low_rate_is_no_cause_for_a_warning(tmp_path, caplog):
    shutil.copy(MCAP, tmp_path)
    seen = list(frames(tmp_path))
    assert all(frame.depth is not None for frame in seen) and not caplog.messages
