"""The names are those in each driver's source."""

import pytest

from mmec.errors import InputError
from mmec.media.topics import INFO_TYPE, find_image, find_topics

IMAGE, COMPRESSED = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
# A folder; the colour and its depth; and the driver's other images.
DRIVERS = {
    "realsense": (
        "/camera/camera",
        "color/image_raw aligned_depth_to_color/image_raw",
        "depth/image_rect_raw infra1/image_rect_raw aligned_depth_to_infra1/image_raw",
    ),
    "realsense, not aligned": ("/d435", "color/image_raw depth/image_rect_raw", ""),
    "zed 4": (
        "/zed/zed_node",
        "rgb/image_rect_color depth/depth_registered",
        "rgb_raw/image_raw_color rgb_gray/image_rect_gray left/image_rect_color "
        "right/image_rect_color stereo/image_rect_color confidence/confidence_map",
    ),
    "zed 5": (
        "/zed/zed_node",
        "rgb/color/rect/image depth/depth_registered",
        "rgb/color/raw/image rgb/gray/rect/image left/color/rect/image disparity/image "
        "stereo/color/rect/image roi_mask/image",
    ),
    "oak-d": ("/oak", "rgb/image_rect stereo/image_raw", "rgb/image_raw rgb/preview/image_raw"),
    "orbbec": ("/gemini", "color/image_raw depth/image_raw", "left_ir/image_raw ir/image_raw"),
    "azure kinect": (
        "",
        "rgb/image_raw depth_to_rgb/image_raw",
        "depth/image_raw rgb_to_depth/image_raw ir/image_raw body_index_map/image_raw",
    ),
    "a name with depth in it": ("/depth_camera", "color/image_raw depth/image_raw", ""),
    "folders the other way round": ("", "camera/front/image depth_registered/front/image", ""),
}


def types_of(folder, *names):
    """As `ros2 bag record -a` has them."""
    types = {}
    for name in " ".join(names).split():
        topic = f"{folder}/{name}"
        types |= {topic: IMAGE, f"{topic.rpartition('/')[0]}/camera_info": INFO_TYPE}
        types |= {
            f"{topic}/{each}": COMPRESSED for each in ("compressed", "compressedDepth", "zstd")
        }
    return types


@pytest.mark.parametrize("name", DRIVERS)
def test_a_drivers_colour_and_depth_are_found_alone_and_among_all_others(name):
    folder, pair, others = DRIVERS[name]
    colour, depth = (f"{folder}/{each}" for each in pair.split())
    alone = types_of(folder, pair, others)
    assert find_image(alone) == f"{colour}/compressed"
    together = {topic: kind for each in DRIVERS.values() for topic, kind in types_of(*each).items()}
    for types in alone, together:
        found = find_topics(types, f"{colour}/compressed")
        assert (found.depth, found.lack) == (depth, "")
        assert found.info == f"{colour.rpartition('/')[0]}/camera_info"


def test_another_cameras_depth_is_never_taken():
    types = types_of("", "head/color/image_raw wrist/color/image_raw wrist/depth/image_raw")
    found = find_topics(types, "/head/color/image_raw")
    assert not found.depth and "no depth topic" in str(found)
    with pytest.raises(InputError, match=r"Name one.*/head.*/wrist"):
        find_image(types)


def test_ambiguous_depth_must_be_named():
    types = types_of("/camera", "rgb/image_raw depth/image depth/image_raw")
    assert "/camera/depth/image, /camera/depth/image_raw" in (
        find_topics(types, "/camera/rgb/image_raw").lack
    )
    found = find_topics(types, "/camera/rgb/image_raw", depth="/camera/depth/image")
    assert (found.depth, found.lack) == ("/camera/depth/image", "")
    assert not find_topics(types, "/camera/rgb/image_raw", depth="none").depth
