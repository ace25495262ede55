"""What every head offers: a mount that turns, and apart from it a switch for the beam.

Commands only state a wish. `poll` carries it out, never blocks for long and never raises for a
device that is missing: it sets `fault`, and goes on trying. Times are monotonic seconds.
"""

from dataclasses import dataclass
from typing import Protocol

from mmec.laser.kinematics import Pose

CONNECTING = "The head is connecting."


class Device(Protocol):
    fault: str
    """Why the device cannot be used, with the fix. Empty while it works."""

    def poll(self, now: float) -> None: ...

    def close(self) -> None: ...


class Mount(Device, Protocol):
    pose: Pose
    """As the device last reported it."""
    moving: bool
    """True from `move` until the device reports that it has arrived."""
    zero_lost: bool
    """The device has restarted elsewhere, so poses no longer mean what they did."""

    def move(self, pose: Pose) -> None: ...


class Switch(Device, Protocol):
    proven: bool
    """The switch has shown that it goes off by itself when the host falls silent."""
    unsafe: str
    """Why it cannot promise that, with the fix. If this is set, it never lights."""

    @property
    def lit(self) -> bool:
        """True whenever the beam may be on."""

    def switch(self, on: bool) -> None: ...


@dataclass(frozen=True)
class Head:
    """`mount` and `switch` may be one object."""

    mount: Mount
    switch: Switch | None

    @property
    def devices(self) -> list[Device]:
        """Each device once, the switch first, so that the beam is off before a move starts."""
        return list(dict.fromkeys(device for device in (self.switch, self.mount) if device))
