"""Between mmec's own messages and its gestures and regions."""

from array import array

import numpy as np
from geometry_msgs.msg import Point

from mmec import msg
from mmec.geometry import Array
from mmec.nodes.convert import roi_box, roi_message
from mmec.pointing.gesture import Gesture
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
