"""Between mmec's own messages and its gestures and regions."""

from array import array

import numpy as np
from geometry_msgs.msg import Point
from std_msgs.msg import Header

from mmec import msg
from mmec.geometry import Array, Box
from mmec.media.encodings import decode_depth, decode_image, decode_intrinsics
from mmec.media.stream import Frame
from mmec.nodes.common.convert import image_message, info_message, roi_box, roi_message, seconds
from mmec.pointing.gesture import UNSEEN, Gesture
from mmec.regions.region import Region


def gesture_message(gesture: Gesture) -> msg.Gesture:
    return msg.Gesture(
        score=float(gesture.score),
        tip=gesture.tip.astype(np.float32),
        ray=gesture.ray.astype(np.float32),
        spread=float(gesture.spread_rad),
        finger_ray=gesture.finger_ray.astype(np.float32),
        eye_ray=gesture.eye_ray.astype(np.float32),
        hand_length=float(gesture.hand_px),
        person=array("f", gesture.person.ravel()),
        joints=array("f", gesture.joints.ravel()),
        limbs=array("f", gesture.limbs.ravel()),
    )


def gesture_of(message: msg.Gesture) -> Gesture:
    return Gesture(
        message.score,
        message.tip.astype(float),
        message.ray.astype(float),
        message.spread,
        message.finger_ray.astype(float),
        message.eye_ray.astype(float),
        message.hand_length,
        np.reshape(message.person, (-1, 2)),
        np.reshape(message.joints or UNSEEN, (-1, 3)),
        np.reshape(message.limbs, (-1, 5)),
    )


def region_message(region: Region, point: Array | None) -> msg.Region:
    x, y, z = (0.0, 0.0, 0.0) if point is None else point.tolist()
    return msg.Region(
        roi=roi_message(region.box),
        anchor=np.array(region.anchor, dtype=np.float32),
        prior=region.prior,
        feature=array("f", region.feature.astype(np.float32).tobytes()),
        has_point=point is not None,
        point=Point(x=x, y=y, z=z),
    )


def region_of(message: msg.Region) -> Region:
    x, y = message.anchor.tolist()
    return Region(
        roi_box(message.roi), (x, y), message.prior, np.array(message.feature, np.float32)
    )


def sample_message(header: Header, frame: Frame, gesture: Gesture | None = None) -> msg.HoldSample:
    message = msg.HoldSample(image=image_message(header, frame.image))
    message.camera_info = info_message(header, frame.size, frame.intrinsics)
    if frame.depth is not None:
        message.depth = image_message(header, frame.depth)
    if gesture:
        message.gesture = gesture_message(gesture)
    return message


def frame_of(sample: msg.HoldSample) -> Frame:
    depth = decode_depth(sample.depth) if sample.depth.width else None
    stamp_s = seconds(sample.image.header.stamp)
    return Frame(decode_image(sample.image), stamp_s, depth, decode_intrinsics(sample.camera_info))


def segment_message(segment: Region) -> msg.Segment:
    return msg.Segment(
        box=np.array(segment.box, np.float32),
        anchor=np.array(segment.anchor, np.float32),
        mask=array("B", segment.mask.tobytes()),
        columns=segment.mask.shape[1],
        objectness=segment.objectness,
        name=segment.name,
        guess=segment.guess,
    )


def segment_of(message: msg.Segment) -> Region:
    mask = np.reshape(message.mask, (-1, message.columns)) > 0
    x, y = message.anchor.tolist()
    box = Box(*message.box.tolist())
    return Region(
        box,
        (x, y),
        mask=mask,
        objectness=message.objectness,
        name=message.name,
        guess=message.guess,
    )
