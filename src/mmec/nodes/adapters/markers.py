"""The scene and the pointing ray, for RViz."""

import math
from collections.abc import Sequence

import numpy as np
from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from mmec.geometry import Array, Intrinsics, transformed
from mmec.media.stream import Frame
from mmec.msg import Objects
from mmec.nodes.common.domain_messages import point_message
from mmec.nodes.common.results import Viewpoint
from mmec.pointing.gesture import Gesture
from mmec.pointing.space import Aim
from mmec.regions.region import Region

_PLANE_M = 1.0  # What has no depth is drawn this far in front of the camera.
_FOV_RAD = math.radians(60)
_LINE_M, _TEXT_M = 0.004, 0.03
_RAY_M = 1.5


def markers(
    frame: Frame,
    regions: Sequence[Region],
    scene: Objects,
    viewpoint: Viewpoint,
    ray: Gesture | Aim | None,
) -> MarkerArray:
    """The likelier an object is, the greener."""
    array = MarkerArray(markers=[Marker(header=scene.header, action=Marker.DELETEALL)])
    if (matrix := viewpoint.matrix) is None:
        return array
    camera = frame.intrinsics or Intrinsics.from_fov(*frame.size, _FOV_RAD)

    def on_plane(pixels: Array) -> list[Point]:
        return [point_message(each) for each in transformed(matrix, camera.rays(pixels) * _PLANE_M)]

    def add(kind: int, space: str, number: int, scale: Vector3, color: ColorRGBA) -> Marker:
        marker = Marker(header=scene.header, ns=space, id=number % 2**31, type=kind)
        marker.scale, marker.color = scale, color
        array.markers.append(marker)
        return marker

    for region, each in zip(regions, scene.objects, strict=True):
        color = ColorRGBA(r=1 - each.score, g=0.8, b=0.2, a=0.6)
        if each.has_pose:
            add(Marker.CUBE, "objects", each.id, each.size, color).pose = each.pose
            position = each.pose.position
        else:
            corners = on_plane(np.array(region.box)[[[0, 1], [2, 1], [2, 3], [0, 3], [0, 1]]])
            add(Marker.LINE_STRIP, "objects", each.id, Vector3(x=_LINE_M), color).points = corners
            position = corners[0]
        white = ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0)
        text = add(Marker.TEXT_VIEW_FACING, "names", each.id, Vector3(z=_TEXT_M), white)
        text.text, text.pose.position = each.description, position
    if ray:
        blue, size = ColorRGBA(g=0.8, b=1.0, a=1.0), Vector3(x=2 * _LINE_M, y=5 * _LINE_M)
        if isinstance(ray, Aim):
            line = ray.origin + np.outer([0, _RAY_M], ray.direction)
            ends = [point_message(each) for each in transformed(matrix, line)]
        else:
            ends = on_plane(np.array([ray.tip, ray.tip + ray.ray * max(frame.size) / 2]))
        add(Marker.ARROW, "ray", 0, size, blue).points = ends
    return array
