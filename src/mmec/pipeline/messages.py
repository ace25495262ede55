"""What the graph would publish, as the lines that `mmec replay --json` prints."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from mmec.geometry import Array, transformed
from mmec.media.stream import Frame
from mmec.regions.region import Region
from mmec.space.surfaces import Spot

Message = dict[str, Any]
Publish = Callable[[Message], None]


def objects_fields(frame: Frame, regions: Sequence[Region], matrix: Array | None) -> Message:
    """The first object's box and point, and all objects. `matrix` leads to the target frame."""
    objects = [_object(frame, region, matrix) for region in regions]
    first = (
        {key: value for key, value in objects[0].items() if key in ("box", "point")}
        if objects
        else {}
    )
    return first | {"stamp": round(frame.stamp_s, 3), "objects": objects}


def spot_fields(frame: Frame, spot: Spot, matrix: Array | None) -> Message:
    fields: Message = {"pixel": [round(each, 1) for each in frame.mount.own_pixel(spot.pixel)]}
    if matrix is not None and spot.point is not None:
        fields["point"] = rounded(transformed(matrix, spot.point))
    return fields | {"stamp": round(frame.stamp_s, 3)}


def rounded(values: Array) -> list[float]:
    """To a tenth of a millimetre."""
    return [float(each) for each in np.round(values, 4)]


def _object(frame: Frame, region: Region, matrix: Array | None) -> Message:
    box = list(frame.mount.own_box(region.box).rounded())
    fields: Message = {"id": region.id, "description": region.description, "box": box}
    if matrix is not None and region.point is not None:
        fields["point"] = rounded(transformed(matrix, region.point))
    if matrix is not None and region.cuboid:
        solid = region.cuboid.transformed(matrix)
        fields |= {"center": rounded(solid.center), "orientation": rounded(solid.quaternion)}
        fields["size"] = rounded(solid.size)
    return fields
