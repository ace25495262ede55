"""The numbers of the 3D box. `python -m mmec.benchmarks.cuboids --tune` searches for them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    rim_cells: float = 0.35  # How far a mask overshoots its object.
    slope: float = 3.3  # Depth that changes faster from pixel to pixel is a smeared edge.
    noises: float = 2.5  # So many deviations above the base, a point is no longer part of it.
    raised_share: float = 0.4  # An object with fewer such points is flat.
    gap_share: float = 0.2  # Of the object's size: a wider gap in depth parts it from another.
    top_share: float = 0.015  # Of the points, trimmed at the top.
    top_spacings: float = 0.4  # Added to the top, for what trimming took.
    trim_share: float = 0.01  # Of the points, trimmed on each side.
    pad_spacings: float = 0.6  # Added to each side.
    back_spacings: float = 0.5  # How far the back lies beyond the last points that are seen.
    front_m: float = 0.001  # At 1 m: how far noise brings the nearest points forward.
    round_share: float = 0.05  # Of its radius: how far a round slice may be from a circle.
    own_axis_gain: float = 1.25  # How much larger the box along the object's length may be.
    flat_share: float = 0.4  # Of the usual band's width: a thinner band is a flat side.
