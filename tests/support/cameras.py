"""A red card before a wall, as real cameras and drivers would publish it.

Pictures are drawn with OpenCV's forward projection, which mmec does not use. Each case is a few
topics, and says whether the card's centre must be found or which warning must be given.
"""

import struct
from dataclasses import dataclass, field
from fractions import Fraction

import av
import cv2
import numpy as np
from rosbags import rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from mmec.geometry import Box

ROS = get_typestore(Stores.ROS2_JAZZY)
for _name, _fields in {
    "foxglove_msgs/msg/CompressedVideo": "builtin_interfaces/Time timestamp\nstring frame_id\n"
    "uint8[] data\nstring format",
    "ffmpeg_image_transport_msgs/msg/FFMPEGPacket": "std_msgs/Header header\nint32 width\n"
    "int32 height\nstring encoding\nuint64 pts\nuint8 flags\nbool is_bigendian\nuint8[] data",
}.items():
    ROS.register(get_types_from_msg(_fields, _name))

CARD = np.array([0.62, 0.36, 1.5])
SIZE, K = (320, 240), (230.0, 232.0, 156.0, 123.0)
COLOUR, INFO = "/camera/color/image_raw", "/camera/color/camera_info"
ALIGNED = "/camera/aligned_depth_to_color/image_raw"
OPTICAL = "color_optical"
FRAMES, PERIOD_S, START_S = 12, 0.1, 1000.0
BARREL = (-0.3, 0.1, 0.004, -0.003, -0.01)
RATIONAL = (0.33, -0.04, 0.001, 0.002, -0.0015, 0.66, -0.01, -0.009)
FISHEYE = (0.05, -0.02, 0.01, -0.002)
_WALL = cv2.resize(np.random.default_rng(0).integers(60, 200, (12, 16), np.uint8), (640, 480))


def matrix(k):
    return np.array([[k[0], 0, k[2]], [0, k[1], k[3]], [0, 0, 1.0]])


def render(k=K, d=(), size=SIZE, turn=(0, 0, 0), shift=(0, 0, 0), card=CARD, wall_px=0):
    """Colour and millimetres, from a camera in which a point x lies at turn * x + shift."""
    turn, shift = np.array(turn, float), np.array(shift, float)
    corners = card + 0.08 * np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
    project = cv2.fisheye.projectPoints if len(d) == 4 else cv2.projectPoints
    outline = project(corners[:, None], turn, shift, matrix(k), np.array(d, float))[0]
    mask = cv2.fillPoly(np.zeros(size[::-1], "u1"), [(16 * outline - 8).astype("i4")], 1, shift=4)
    wall = np.roll(cv2.resize(_WALL, size), wall_px, axis=1)
    colour = cv2.cvtColor(wall, cv2.COLOR_GRAY2BGR)
    colour[mask > 0] = 0, 0, 255
    z = (cv2.Rodrigues(turn)[0] @ card + shift)[2]
    return colour, np.where(mask, round(1000 * z), 3000).astype("u2")


def find_card(frame):
    """The card's centre in the camera's own frame, or None."""
    mask = (frame.image[..., 2] > 180) & (frame.image[..., 1] < 50)
    x, y, width, height = cv2.boundingRect(mask.astype("u1"))
    box = Box(x, y, x + width, y + height)
    point = frame.locate(box.center, box, box.cut(mask))
    return None if point is None else frame.mount.own_point(point)


def new(kind, *fields, **named):
    return ROS.types[kind.replace("/", "/msg/")](*fields, **named)


def stamp(stamp_s):
    return new("builtin_interfaces/Time", *divmod(round(stamp_s * 1e9), 10**9))


def header(stamp_s, frame=OPTICAL):
    return new("std_msgs/Header", stamp(stamp_s), frame)


# A topic is a function from a stamp to its message.


def raw(pixels, frame=OPTICAL, late_s=0.0, cut=None):
    encoding = {"uint8": "bgr8", "uint16": "16UC1", "float32": "32FC1"}[pixels.dtype.name]
    fields = *pixels.shape[:2], encoding, 0, pixels[0].nbytes
    data = np.frombuffer(pixels.tobytes(), "u1")[:cut]
    return lambda t: new("sensor_msgs/Image", header(t - late_s, frame), *fields, data)


def packed(data, form):
    return lambda t: new("sensor_msgs/CompressedImage", header(t), form, np.frombuffer(data, "u1"))


def encoded(suffix, pixels):
    return cv2.imencode(suffix, pixels)[1].tobytes()


def info(k=K, d=(0,) * 5, size=SIZE, p=None, tx=0, r=(0, 0, 0), binning=0, roi=(0,) * 5, **more):
    models = {4: "equidistant", 5: "plumb_bob", 8: "rational_polynomial"}
    projection = np.column_stack([matrix(p or k), (tx, 0, 0)])
    fields = size[1], size[0], more.get("model", models[len(d)]), np.array(d, float)
    fields += matrix(k).ravel(), cv2.Rodrigues(np.array(r, float))[0].ravel(), projection.ravel()
    fields += binning, binning, new("sensor_msgs/RegionOfInterest", *roi)
    return lambda t: new("sensor_msgs/CameraInfo", header(t, more.get("frame", OPTICAL)), *fields)


def tf(parent, child, position=(0, 0, 0), turn=(0, 0, 0), late_s=0.0):
    """`position` and `turn`, a rotation vector, are the child's; either may be a function."""

    def message(t):
        at, vector = (each(t - late_s) if callable(each) else each for each in (position, turn))
        angle = np.linalg.norm(vector)
        quaternion = *np.multiply(vector, np.sin(angle / 2) / (angle or 1)), np.cos(angle / 2)
        pose = new("geometry_msgs/Vector3", *at), new("geometry_msgs/Quaternion", *quaternion)
        link = header(t - late_s, parent), child, new("geometry_msgs/Transform", *pose)
        return new("tf2_msgs/TFMessage", [new("geometry_msgs/TransformStamped", *link)])

    return message


def tick(stamp_s):
    return round((stamp_s - START_S) / PERIOD_S)


def series(topics):
    """One of `topics` after the other, round and round."""
    return lambda t: topics[tick(t) % len(topics)](t)


def rvl(depth):
    nibbles, last = [], 0

    def put(number):
        while number > 7:
            nibbles.append(number & 7 | 8)
            number >>= 3
        nibbles.append(number)

    values, at = depth.ravel().tolist(), 0
    while at < len(values):
        start = next((i for i in range(at, len(values)) if values[i]), len(values))
        end = next((i for i in range(start, len(values)) if not values[i]), len(values))
        put(start - at), put(end - start)
        for value in values[start:end]:
            put((value - last) << 1 ^ (value - last) >> 31)
            last = value
        at = end
    words = np.reshape(nibbles + [0] * (-len(nibbles) % 8), (-1, 8)) << np.arange(28, -1, -4)
    size = struct.pack("<II", *depth.shape[::-1])
    return bytes(12) + size + words.sum(axis=1).astype("<u4").tobytes()


def h264(pictures, key_every=4):
    encoder = av.CodecContext.create("libx264", "w")
    encoder.height, encoder.width = pictures[0].shape[:2]
    encoder.pix_fmt, encoder.time_base = "yuv420p", Fraction(1, 10)
    encoder.options = {"tune": "zerolatency", "preset": "ultrafast", "g": str(key_every)}
    frames = [av.VideoFrame.from_ndarray(picture, "bgr24") for picture in pictures]
    return [bytes(packet) for frame in frames for packet in encoder.encode(frame)]


@dataclass
class Case:
    """Without `found`, there must be no point. `warning` is a part of the only warning."""

    topics: dict
    image: str = COLOUR
    found: bool = True
    warning: str = ""
    card: np.ndarray = field(default_factory=CARD.copy)
    turns: int = 0


def rgbd(pictures, camera=None, depth=None, suffix="", more=None, **expected):
    topics = {INFO: camera or info(), COLOUR: raw(pictures[0])}
    return Case(topics | {ALIGNED + suffix: depth or raw(pictures[1])} | (more or {}), **expected)


def _camera_infos(plain):
    twice = tuple(2 * each for each in K)
    window = (twice[0], twice[1], twice[2] + 60, twice[3] + 40)
    straight, tilt = (205.0, 207.0, 150.0, 119.0), (0.02, -0.04, 0.01)
    rectified = rgbd(
        render(straight), info(d=BARREL, p=straight, r=tilt), image=COLOUR[:-3] + "rect"
    )
    rectified.topics[rectified.image] = rectified.topics.pop(COLOUR)
    return {
        "binning": rgbd(plain, info(twice, size=(640, 480), binning=2)),
        "scaled": rgbd(plain, info(twice, size=(640, 480))),
        "cropped": rgbd(plain, info(window, size=(800, 600), binning=2, roi=(60, 40, 480, 640, 0))),
        "unknown_crop": rgbd(plain, info(size=(640, 360)), found=False, warning="crop is unknown"),
        "uncalibrated": rgbd(plain, info((0,) * 4), found=False, warning="not calibrated"),
        "plumb_bob": rgbd(render(d=BARREL), info(d=BARREL, p=straight)),
        "rational": rgbd(render(d=RATIONAL), info(d=RATIONAL)),
        "fisheye": rgbd(render(d=FISHEYE), info(d=FISHEYE)),
        "unknown_lens": rgbd(plain, info(d=BARREL, model="omni"), found=False, warning="'omni'"),
        "rectified": rectified,
        "stereo_raw": rgbd(
            render(d=BARREL, turn=np.negative(tilt)), info(d=BARREL, p=straight, r=tilt)
        ),
        "stereo_second": rgbd(render(shift=(-0.1, 0, 0)), info(tx=-0.1 * K[0])),
    }


def _depths(plain):
    colour, depth = plain
    wide, turn, position = (160.0, 160.0, 212.0, 120.0), (0, 0.03, 0), (0.06, 0.01, 0)
    back = np.negative(turn)
    own = render(wide, size=(424, 240), turn=back, shift=-cv2.Rodrigues(back)[0] @ position)[1]
    sensor = {
        INFO: info(),
        COLOUR: raw(colour),
        "/camera/depth/image_rect_raw": raw(own, "depth_optical"),
        "/camera/depth/camera_info": info(wide, size=(424, 240), frame="depth_optical"),
        "/tf_static": tf(OPTICAL, "depth_optical", position, turn),
    }
    no_tf = sensor | {"/camera/depth/image_rect_raw": raw(own, "lost"), "/tf_static": None}
    metres = depth.astype("f4") / 1000
    rows, columns = np.nonzero(depth < 3000)
    cv2.circle(metres, (round(columns.mean()), round(rows.mean())), 6, float("nan"), -1)
    png = packed(bytes(12) + encoded(".png", depth), "16UC1; compressedDepth png")
    jpeg = packed(encoded(".jpg", depth.clip(0, 255).astype("u1")), "16UC1; jpeg compressed ")
    holes = depth * (np.random.default_rng(0).random(depth.shape) > 0.1)
    panned = [render(shift=(-0.04 * i, 0, 0), wall_px=-7 * i) for i in range(FRAMES)]
    late = [raw(panned[i - 7][1], late_s=0.7) for i in range(FRAMES)]
    lost = {"found": False}
    return {
        "registered": Case(sensor),
        "no_tf": Case({k: v for k, v in no_tf.items() if v}, **lost, warning="aligned depth"),
        "other_frame": rgbd(plain, depth=raw(depth, "lost"), **lost, warning="aligned depth"),
        "other_shape": rgbd(plain, depth=raw(own), **lost, warning="424x240"),
        "half_size": rgbd(plain, depth=raw(depth[::2, ::2].copy())),
        "hole": rgbd(plain, depth=raw(metres)),
        "jpeg_depth": rgbd(plain, depth=jpeg, suffix="/compressed", **lost, warning="8 bits"),
        "rvl": rgbd(
            plain, None, packed(rvl(holes), "16UC1; compressedDepth rvl"), "/compressedDepth"
        ),
        "record_all": rgbd(
            plain,
            more={
                COLOUR + "/compressed": packed(encoded(".jpg", colour), "rgb8; jpeg compressed"),
                ALIGNED + "/compressed": jpeg,
                ALIGNED + "/compressedDepth": png,
            },
        ),
        "late_still": rgbd(plain, depth=raw(depth, late_s=0.7)),
        "late_moving": rgbd(
            plain,
            depth=series(late),
            more={COLOUR: series([raw(each[0]) for each in panned])},
            **lost,
            warning="the view has moved",
        ),
        "other_clock": rgbd(plain, depth=raw(depth, late_s=900), **lost, warning="stamps"),
    }


def _images(plain):
    colour, depth = plain
    units = [np.frombuffer(unit, "u1") for unit in h264([colour] * FRAMES)]

    def video(topic, message):
        topics = {INFO: info(), ALIGNED: raw(depth)}
        return Case(topics | {topic: lambda t: message(t, units[tick(t) % FRAMES])}, topic)

    def packet(t, unit):
        fields = header(t), *SIZE, "h264;yuv420p;bgr8;bgr8", tick(t), 0, False, unit
        return new("ffmpeg_image_transport_msgs/FFMPEGPacket", *fields)

    # The optical axes in a level robot's are -y, -z and x. This camera lies on its right side.
    level = np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0.0]])
    lying = cv2.Rodrigues(level @ cv2.Rodrigues(np.array([0, 0, np.pi / 2]))[0])[0].ravel()
    pictures = render(d=BARREL)
    sideways = {
        INFO: info(d=BARREL, frame="lying"),
        COLOUR: raw(pictures[0], "lying"),
        ALIGNED: raw(pictures[1], "lying"),
        "/tf": tf("odom", "lying", (0, 0, 1.2), lying),
    }
    damaged = series([raw(colour, cut=4000 if i % 4 == 1 else None) for i in range(FRAMES)])
    return {
        "damaged_frame": rgbd(plain, more={COLOUR: damaged}, warning="does not fit"),
        "h264": video(COLOUR + "/compressed", lambda t, unit: packed(unit, "h264")(t)),
        "foxglove": video(
            COLOUR + "/foxglove",
            lambda t, unit: new("foxglove_msgs/CompressedVideo", stamp(t), OPTICAL, unit, "h264"),
        ),
        "ffmpeg": video(COLOUR + "/ffmpeg", packet),
        "sideways": Case(sideways, turns=1),
    }


def cases():
    plain = render()
    return {"plain": rgbd(plain)} | _camera_infos(plain) | _depths(plain) | _images(plain)


def write_bag(folder, topics, frames=FRAMES):
    """A topic may give None for a moment at which it has no message."""
    with rosbag2.Writer(folder, version=8, storage_plugin=rosbag2.StoragePlugin.MCAP) as writer:
        links = {}
        for index in range(frames):
            stamp_s = START_S + index * PERIOD_S
            for order, (topic, source) in enumerate(topics.items()):
                if (message := source(stamp_s)) is None:
                    continue
                kind = message.__msgtype__
                if topic not in links:
                    links[topic] = writer.add_connection(topic, kind, typestore=ROS)
                data = ROS.serialize_cdr(message, kind)
                writer.write(links[topic], round(stamp_s * 1e9) + order * 10**5, data)
    return folder
