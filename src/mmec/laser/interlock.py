"""The only code that commands a head. It holds the beam's rules, whatever it is asked."""

import math
from typing import NamedTuple

from mmec.geometry import Box, Image
from mmec.laser import vision
from mmec.laser.change import CELL_RAD, Calm
from mmec.laser.frames import FrameLog, FreezeCheck
from mmec.laser.head import Head
from mmec.laser.kinematics import Pose, Rig, View, camera_of, within_limits
from mmec.laser.safety import (
    CALM_RAD,
    CARRY_S,
    FRESH_S,
    GUARD_RAD,
    HOLD_S,
    IN_VIEW_RAD,
    Crowd,
    Reason,
    margin_rad,
)
from mmec.laser.settings import LaserSettings
from mmec.laser.watch import Word
from mmec.media.stream import Frame

_STILL_RAD = math.radians(0.1)
_SHAKE_RAD = math.radians(0.5)  # From one frame to the next.
_EARLY_S = 0.05  # How far a stamp may be ahead of the host's clock.


class Picture(NamedTuple):
    image: Image
    view: View


class Interlock:
    """All times are the host's monotonic seconds.

    The attributes in the first group are for the caller to set. None of them can light the beam
    where a rule forbids it.
    """

    def __init__(self, head: Head, rig: Rig, settings: LaserSettings) -> None:
        self.rig = rig
        self.want_beam = False
        self.checking = False
        """A request is under way, so pictures are worth checking for shake and darkness."""
        self.calibrated = True
        self.sweeping = False
        """Calibration is under way: the beam may be anywhere, so anyone in view blocks it."""
        self.dot_seen = False
        self.simulated_time = False

        self.head = head
        self.frames = FrameLog()
        self.picture: Picture | None = None
        """The newest frame, if it was taken since the head settled."""
        self.still_since: float | None = None
        """The stamp of the first such frame."""
        self.dot_box: Box | None = None
        """Where in such frames the dot may land, in the camera's own pixels."""
        self.ended: Reason | None = None
        """The rule that switched the beam off. It then stays off until `renew`."""
        self._settings = settings
        self._real = settings.head != "sim"
        self._crowd = Crowd()
        self._freeze = FreezeCheck()
        self._goal: Pose | None = None
        self._rest_pose = head.mount.pose
        self._settled_s = math.inf
        self._shaken_s = self._checked_s = self._heard_s = self._seen_s = -math.inf
        self._calm: tuple[Calm, Calm] | None = None
        """Within `GUARD_RAD` of the beam, and within `CALM_RAD`."""
        self._on = self._proving = False
        self._first_lit_s: float | None = None
        self._clock_ns, self._clock_moved_s = 0, -math.inf
        self._previous: Image | None = None
        self._blind = self._clock_off = False

    @property
    def moving(self) -> bool:
        return self._goal is not None or self.head.mount.moving

    @property
    def lit(self) -> bool:
        return bool(self.head.switch and self.head.switch.lit)

    def move(self, pose: Pose) -> None:
        """Turn, within the limits, as soon as the beam is off."""
        self._goal = within_limits(pose, self._settings)
        self._unsettle()

    def renew(self) -> None:
        """Switch off, and start a new request."""
        self.want_beam = False
        self._first_lit_s = self.ended = self._calm = None
        self._on = False
        self._checked_s = -math.inf
        if self.head.switch:
            self.head.switch.switch(False)

    def see(self, frame: Frame, arrived_s: float, stamp_age_s: float) -> None:
        """Take a frame. `stamp_age_s` is the wall clock at its arrival, less its stamp."""
        settings = self._settings
        age_s = settings.camera_latency_s
        if self._real and settings.camera_clock == "shared":
            # A camera that lags and a clock that is off look alike, so neither is given the beam.
            self._clock_off = not -_EARLY_S < stamp_age_s < FRESH_S
            age_s = age_s if self._clock_off else max(age_s, stamp_age_s)
        taken_s = arrived_s - age_s
        at_rest = taken_s >= self._settled_s
        if self._real and self._freeze.is_frozen(frame.image, at_rest):
            return
        if (last := self.frames.newest) and last.mount.size != frame.size:
            self._unsettle()
            at_rest = False
        camera = camera_of(frame, math.radians(settings.fov_deg))
        view = View(camera, self.rig.camera_rotation(self._rest_pose))
        known = at_rest or not self.rig.camera_turns
        if not self.frames.add(frame, taken_s, view, known):
            return
        if at_rest:
            self.picture = Picture(frame.image, view)
            since = self.still_since
            self.still_since = frame.stamp_s if since is None else min(since, frame.stamp_s)
            if not self.dot_box:
                margin = margin_rad(settings, dot_seen=False)
                box = view.around(self.rig.beam(self._rest_pose), margin)
                box = box and box.intersection(Box(0, 0, *frame.size))
                self.dot_box = frame.mount.own_box(box) if box and box.area else None
        if at_rest and self.checking:
            self._examine(frame.image, view, taken_s)
        else:
            self._calm = None
        self._previous = frame.image

    def note_people(self, word: Word, now: float) -> None:
        shot = self.frames.no_later_than(word.stamp_s, FRESH_S)
        if shot and shot.view:
            self._crowd.add([*map(shot.mount.view_box, word.boxes)], shot.view, now)
            # A watch that had yet to hear of this rest has not searched under this dot.
            other_rest = word.still_since and abs(word.still_since - (self.still_since or 0)) > 1e-4
            if shot.taken_s > self._checked_s and not other_rest:
                self._checked_s, self._heard_s = shot.taken_s, now

    def note_clock(self, time_ns: int, now: float) -> None:
        """Take the ROS time. While simulated time stands still, nothing is news."""
        if time_ns != self._clock_ns:
            self._clock_ns, self._clock_moved_s = time_ns, now

    def unfit(self) -> Reason | None:
        """Why this set-up gets no beam, wherever it points."""
        switch = self.head.switch
        if self.head.mount.fault or (switch and switch.fault):
            return Reason.NO_HEAD
        if not switch:
            return Reason.NO_SWITCH
        if switch.unsafe:
            return Reason.UNSAFE_SWITCH
        if self._real and (self.simulated_time or not self._settings.live_camera):
            return Reason.NOT_LIVE
        if not (self.calibrated or self.sweeping):
            return Reason.UNCALIBRATED
        return None

    def objection(self, now: float) -> Reason | None:
        """Why the beam must be off right now."""
        if unfit := self.unfit():
            return unfit
        if self.ended:
            return self.ended
        if self._first_lit_s is not None and now - self._first_lit_s >= self._settings.beam_s:
            return Reason.TIME_UP
        if self.moving or now < self._settled_s:
            return Reason.MOVING
        beam = self.rig.beam(self._rest_pose)
        if self.sweeping and self._crowd.anyone(now):
            return Reason.SOMEONE_IN_VIEW
        if self._crowd.blocks(beam, margin_rad(self._settings, self.dot_seen), now):
            return Reason.PERSON
        if self._clock_off:
            return Reason.CLOCK
        if not self._has_word(now):
            return Reason.STALE
        if self._checked_s <= self._shaken_s:
            return Reason.MOVING
        if not self.picture or not self.picture.view.shows(beam, IN_VIEW_RAD):
            return Reason.OUT_OF_VIEW
        if not self._calm or self._checked_s < self._calm[0].since_s:
            return Reason.DISTURBED
        return Reason.BLIND if self._blind else None

    def tick(self, now: float) -> None:
        """Apply the rules, then talk to the head. Nothing else keeps a real switch alive."""
        mount, switch = self.head.mount, self.head.switch
        wanted = self.want_beam and self.checking
        objection = self.objection(now) if wanted else None
        # A Maestro's proof lets the servos go limp, and the lighting has to start again after it.
        if self._on and objection and not (objection == Reason.MOVING and self._proving):
            self.ended = objection
        self._on = on = wanted and not objection
        self._proving = bool(switch and not switch.proven)
        if on and self._first_lit_s is None:
            self._first_lit_s = now
        if switch:
            switch.switch(on)
        if self._goal and not self.lit:
            mount.move(self._goal)
            self._goal = None
        for device in self.head.devices:
            device.poll(now)
        if self.moving or mount.fault or mount.pose.distance(self._rest_pose) > _STILL_RAD:
            self._rest_pose = mount.pose
            self._unsettle()
        elif self._settled_s == math.inf:
            self._rest_pose = mount.pose
            self._settled_s = now + self._settings.settle_s
        if mount.zero_lost and not self.rig.camera_turns:
            self.calibrated = False

    def close(self) -> None:
        self.want_beam = False
        for device in self.head.devices:
            device.close()

    def _examine(self, image: Image, view: View, taken_s: float) -> None:
        camera = view.camera
        self._blind = vision.is_blind(image)
        before = image if self._previous is None else self._previous
        if vision.shift_px(before, image) > camera.fx * _SHAKE_RAD:
            self._shaken_s = taken_s
        if not self._calm:
            beam, whole = self.rig.beam(self._rest_pose), Box(0, 0, camera.width, camera.height)
            # In a sweep the beam may be anywhere, so no part of the picture stands for the rest.
            wide = None if self.sweeping else view.around(beam, CALM_RAD)
            guard, cell_px = view.around(beam, GUARD_RAD), camera.fx * CELL_RAD
            self._calm = Calm(guard or whole, cell_px), Calm(wide or whole, cell_px)
        if self._calm[0].has_changed(image, taken_s) and self._on:
            self.ended = Reason.DISTURBED
        self._calm[1].has_changed(image, taken_s)
        self._seen_s = taken_s

    def _has_word(self, now: float) -> bool:
        """Whether the detector's last word can be trusted for the present."""
        age_s = now - self._checked_s
        paused = self.simulated_time and now - self._clock_moved_s >= FRESH_S
        if paused or self._checked_s < self._settled_s:
            return False
        return age_s < FRESH_S or bool(
            self._calm
            and self._checked_s >= self._calm[1].since_s
            and now - self._seen_s < FRESH_S
            and now - self._heard_s < CARRY_S
            and age_s < (HOLD_S if self._on else CARRY_S)
        )

    def _unsettle(self) -> None:
        self._settled_s = math.inf
        self.picture = self.still_since = self.dot_box = self._calm = None
