"""The person's arm above the supporting plane, from a camera with depth."""

from collections.abc import Sequence

import numpy as np

from mmec.geometry import Array, Box
from mmec.media.stream import Frame
from mmec.pointing.gesture import Gesture
from mmec.space.support import Support


def arm_track(hold: Sequence[tuple[Frame, Gesture]], support: Support) -> tuple[Array, Array]:
    """The head and the wrist, in each frame whose depth shows both: two arrays of shape (n, 3)."""
    samples = []
    for frame, gesture in hold:
        behind = gesture.tip - gesture.person
        reach = np.linalg.norm(behind, axis=1)
        sighted = np.flatnonzero(behind @ gesture.eye_ray > 0.97 * reach)
        if not len(sighted) or reach[sighted].max() < 1.5 * gesture.hand_px:
            continue
        head = _nearest(frame, gesture.person[sighted[reach[sighted].argmax()]], gesture.hand_px)
        wrist = _nearest(frame, gesture.tip, gesture.hand_px)
        if head is not None and wrist is not None and np.linalg.norm(head - wrist) < 1.1:
            samples.append(support.place(np.array([head, wrist])))
    heads, wrists = np.reshape(samples, (-1, 2, 3)).transpose(1, 0, 2)
    return heads, wrists


def _nearest(frame: Frame, pixel: Array, hand_px: float) -> Array | None:
    """A finger is thin, so its pixel often has the depth of what is behind it."""
    if frame.depth is None or frame.intrinsics is None:
        return None
    scale = frame.depth.shape[1] / frame.size[0]
    around = Box(*pixel * scale, *pixel * scale).grown(0.3 * hand_px * scale).cut(frame.depth)
    known = around[around > 0]
    depth_m = float(np.percentile(known, 10)) if known.size else 0.0
    return frame.intrinsics.unproject((pixel[0], pixel[1]), depth_m) if depth_m else None
