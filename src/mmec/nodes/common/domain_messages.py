"""Between mmec's own messages and its gestures and regions."""

from array import array
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from geometry_msgs.msg import Point
from sensor_msgs.msg import Image as ImageMessage

from mmec import msg
from mmec.geometry import Array
from mmec.media.mount import Mount, turn_axes
from mmec.media.stream import Frame
from mmec.nodes.common.convert import (
    frame_from,
    frame_header,
    image_message,
    info_message,
    jpeg_message,
    roi_box,
    roi_message,
)
from mmec.pointing.gesture import UNSEEN, Gesture
from mmec.regions.region import Region
from mmec.space.cuboid import Cuboid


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


def own_gesture(gesture: Gesture, mount: Mount) -> Gesture:
    """In the pixels of the camera's own image."""
    if not mount.turns:
        return gesture
    origin, turn = np.array(mount.own_pixel((0, 0))), turn_axes(mount.turns)[:2, :2]
    joints, limbs = gesture.joints.copy(), gesture.limbs.copy()
    for pixels in joints[:, :2], limbs[:, :2], limbs[:, 2:4]:
        pixels[:] = pixels @ turn + origin
    places = {name: getattr(gesture, name) @ turn + origin for name in ("tip", "person")}
    rays = {name: getattr(gesture, name) @ turn for name in ("ray", "finger_ray", "eye_ray")}
    return replace(gesture, joints=joints, limbs=limbs, **places, **rays)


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


def region_message(region: Region) -> msg.Region:
    solid = region.cuboid
    return msg.Region(
        roi=roi_message(region.box),
        anchor=np.array(region.anchor, dtype=np.float32),
        prior=float(region.prior),
        feature=array("f", region.feature.astype(np.float32).tobytes()),
        detection_id=region.detection_id,
        has_point=region.point is not None,
        point=point_message(region.point),
        id=region.id,
        mask=array("B", region.mask.tobytes()),
        columns=region.mask.shape[1],
        objectness=float(region.objectness),
        name=region.name,
        guess=region.guess,
        description=region.description,
        cuboid=array("d", [*solid.center, *solid.axes.ravel(), *solid.size] if solid else []),
    )


def region_of(message: msg.Region) -> Region:
    """From another program, it may have only a box, a prior and a feature."""
    x, y = message.anchor.tolist()
    solid, point = np.reshape(message.cuboid, (-1, 3)), message.point
    region = Region(
        roi_box(message.roi),
        (x, y),
        message.prior,
        np.array(message.feature, np.float32),
        name=message.name,
        guess=message.guess,
        id=message.id,
        detection_id=message.detection_id,
        description=message.description,
        point=np.array([point.x, point.y, point.z]) if message.has_point else None,
        cuboid=Cuboid(solid[0], solid[1:4], solid[4]) if len(solid) else None,
    )
    if not message.columns:
        return region
    mask = np.reshape(message.mask, (-1, message.columns)) > 0
    return replace(region, mask=mask, objectness=message.objectness)


def point_message(point: Array | None) -> Point:
    x, y, z = (0.0, 0.0, 0.0) if point is None else point.tolist()
    return Point(x=x, y=y, z=z)


def regions_message(
    frame: Frame, regions: Iterable[Region], gesture: Gesture | None = None, picture: bool = True
) -> msg.Regions:
    header = frame_header(frame)
    message = msg.Regions(header=header, regions=[region_message(each) for each in regions])
    message.width, message.height = frame.size
    message.camera_info = info_message(header, frame.size, frame.intrinsics, frame.mount)
    if picture:
        message.image = jpeg_message(header, frame.image)
    if gesture:
        message.gesture = gesture_message(gesture)
    return message


def picture_of(message: msg.Regions) -> Frame:
    """Without depth."""
    return frame_from(message.image, ImageMessage(), message.camera_info)


def sample_message(frame: Frame, gesture: Gesture | None = None) -> msg.HoldSample:
    header = frame_header(frame)
    message = msg.HoldSample(image=image_message(header, frame.image))
    message.camera_info = info_message(header, frame.size, frame.intrinsics, frame.mount)
    if frame.depth is not None:
        message.depth = image_message(header, frame.depth)
    if frame.pose is not None:
        message.pose, message.pose_frame = array("d", frame.pose.ravel()), frame.pose_frame
    if gesture:
        message.gesture = gesture_message(gesture)
    return message


def frame_of(sample: msg.HoldSample) -> Frame:
    frame = frame_from(sample.image, sample.depth, sample.camera_info)
    if not sample.pose:
        return frame
    return replace(frame, pose=np.reshape(sample.pose, (4, 4)), pose_frame=sample.pose_frame)
