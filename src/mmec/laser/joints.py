"""Any pan-tilt that takes joint trajectories and reports joint states."""

import math
from collections.abc import Callable, Mapping, Sequence

from mmec.laser.head import CONNECTING
from mmec.laser.kinematics import Pose, watch_pose
from mmec.laser.settings import LaserSettings

Send = Callable[[Mapping[str, float], float], None]
"""Sends the joints to these positions, in radians, over this many seconds."""

_SILENCE_S = 0.3
_FIRST_REPORT_S = 5.0
_RESEND_S = 1.0
_LEAST_MOVE_S = 0.1
_ARRIVED_RAD = math.radians(1.0)  # What is left is seen in the picture, and corrected.


class Joints:
    zero_lost = False

    def __init__(self, settings: LaserSettings, send: Send) -> None:
        self.fault = CONNECTING
        self.pose = watch_pose(settings)
        self.moving = False
        self.controlled: Sequence[str] = ()
        """All the controller's joints, if they are known. It rejects a trajectory of fewer."""
        self._settings, self._send = settings, send
        self._signs = {
            settings.pan_joint: -1 if settings.invert_pan else 1,
            settings.tilt_joint: -1 if settings.invert_tilt else 1,
        }
        self._reports: dict[str, tuple[float, float]] = {}
        self._others: dict[str, tuple[float, float]] = {}
        self._goal = self.pose
        self._due_s: float | None = None
        self._started_s: float | None = None

    def report(self, positions: Mapping[str, float], now: float) -> None:
        """Take a joint state, which may hold any joints."""
        for name, position in positions.items():
            if math.isfinite(position) and name in self._signs:
                self._reports[name] = position * self._signs[name], now
            elif math.isfinite(position):
                self._others[name] = position, now

    def move(self, pose: Pose) -> None:
        self._goal, self.moving, self._due_s = pose, True, None

    def poll(self, now: float) -> None:
        self._started_s = now if self._started_s is None else self._started_s
        reports = [self._reports.get(name, (0.0, -math.inf)) for name in self._signs]
        if any(now - heard_s > _SILENCE_S for _, heard_s in reports):
            if self.fault != CONNECTING or now - self._started_s > _FIRST_REPORT_S:
                self.fault = (
                    f"`joint_states` does not report {' and '.join(self._signs)}. Start the "
                    "joint state broadcaster, or set 'pan_joint' and 'tilt_joint'. "
                    f"Other joints found: {', '.join(sorted(self._others)) or 'none'}."
                )
            self.moving = False
            return
        self.fault = self._controller_fault(now)
        if self.fault:
            self.moving = False
            return
        self.pose = Pose(*(position for position, _ in reports))
        if not self.moving:
            return
        left = self.pose.distance(self._goal)
        if self._due_s is not None and now >= self._due_s and left < _ARRIVED_RAD:
            self.moving = False
        elif self._due_s is None or now > self._due_s + _RESEND_S:
            duration_s = max(math.degrees(left) / self._settings.speed_deg_s, _LEAST_MOVE_S)
            signs = zip(self._signs.items(), self._goal, strict=True)
            goal = {name: sign * angle for (name, sign), angle in signs}
            held = {name: self._others[name][0] for name in self.controlled if name not in goal}
            self._send(goal | held, duration_s)
            self._due_s = now + duration_s

    def _controller_fault(self, now: float) -> str:
        if self.controlled and not self._signs.keys() <= set(self.controlled):
            return (
                f"The controller of '{self._settings.trajectory_topic}' drives "
                f"{', '.join(self.controlled)}. Set 'trajectory_topic' to one that drives "
                f"{' and '.join(self._signs)}."
            )
        silent = [
            name
            for name in self.controlled
            if name not in self._signs
            and now - self._others.get(name, (0.0, -math.inf))[1] > _SILENCE_S
        ]
        if silent:
            return f"`joint_states` does not report {', '.join(silent)}, which must be held still."
        return ""

    def close(self) -> None:
        """The controller is not ours, and keeps its pose."""
