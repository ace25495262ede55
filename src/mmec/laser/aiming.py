"""The steps of a request, as generators: each `yield` waits for the next tick."""

import math
from collections.abc import Callable, Generator
from typing import TypeVar

from mmec.geometry import Array, Box, angle_between
from mmec.laser import vision
from mmec.laser.interlock import Interlock, Picture
from mmec.laser.kinematics import Pose, within_limits
from mmec.laser.place import Thumbnail, find_again
from mmec.laser.safety import Reason
from mmec.laser.settings import LaserSettings

T = TypeVar("T")
Steps = Generator[None, None, T]

_RUN_UP_RAD = math.radians(1.5)
_RUN_UP_S = 0.02
_ON_TARGET_RAD = math.radians(0.25)
_AS_EXPECTED_RAD = math.radians(1.0)
_TRIES = 3
_PATIENCE_S = 2.0
_CLEARANCE_S = 3.5  # The search for faces comes first, and the scene may be surveyed beside it.
_DOT_S = 0.4
_PASSING = (Reason.MOVING, Reason.STALE, Reason.CLOCK, Reason.DISTURBED)


class Refused(Exception):
    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


class Aimer:
    """`now` is set before each step."""

    def __init__(self, interlock: Interlock, settings: LaserSettings) -> None:
        self.now = 0.0
        self._lock = interlock
        self._settings = settings

    def wait(self, seconds: float, until: Callable[[], object] = lambda: False) -> Steps[bool]:
        """True if `until` came true in time."""
        deadline = self.now + seconds
        while not until():
            if self.now >= deadline:
                return False
            yield
        return True

    def turn(self, goal: Pose) -> Steps[None]:
        """Go to `goal`. Each axis ends its move upward, so that backlash is always the same."""
        lock, mount = self._lock, self._lock.head.mount
        lock.want_beam = False
        if within_limits(goal, self._settings) != goal:
            raise Refused(Reason.OUT_OF_REACH)
        step = goal.minus(mount.pose)
        # After a move that was cut short, nobody knows on which side the play is.
        run_up = Pose(*(_RUN_UP_RAD if axis < -1e-3 or lock.moving else 0.0 for axis in step))
        limit_s = 3.0 + 2 * math.degrees(goal.distance(mount.pose)) / self._settings.speed_deg_s
        for pose in dict.fromkeys([goal.minus(run_up), goal]):
            lock.move(pose)
            arrived = yield from self.wait(limit_s, lambda: mount.fault or not lock.moving)
            if mount.fault or not arrived:
                raise Refused(Reason.NO_HEAD if mount.fault else Reason.STUCK)
            if pose != goal:
                yield from self.wait(_RUN_UP_S)

    def light(self, anywhere: bool = False) -> Steps[Array | None]:
        """Ask for the beam. Gives the dot, if it can be seen."""
        lock = self._lock
        dark = yield from self._until_lit()
        dot, seen = None, dark
        deadline = self.now + _DOT_S
        while dot is None and self.now < deadline:
            yield
            self._check()
            if lock.picture and lock.picture is not seen:
                seen = lock.picture
                dot = self._find_dot(dark, seen, anywhere)
        # A Maestro proves its timeout by letting this first lighting run into it.
        switch = lock.head.switch
        assert switch
        deadline = self.now + _PATIENCE_S
        while not switch.proven:
            if self.now >= deadline:
                raise Refused(Reason.STALE)
            yield
            yield from self._until_lit()
        return dot

    def hit(self, target: Array, reference: Thumbnail) -> Steps[None]:
        """Put the dot on `target`, which `reference` shows. Ends with the beam on."""
        lock, rig = self._lock, self._lock.rig
        lock.dot_seen = False
        aim = target
        for _ in range(_TRIES):
            aim = yield from self._face(aim, target, reference)
            dot = yield from self.light()
            pose = lock.head.mount.pose
            if dot is None:
                lock.dot_seen = False
                if not rig.camera_turns:
                    rig.forget()
                    raise Refused(Reason.NO_DOT)
            else:
                lock.dot_seen = angle_between(dot, rig.beam(pose)) < _AS_EXPECTED_RAD
                rig.correct(pose, dot)
            if angle_between(rig.beam(pose), aim) < _ON_TARGET_RAD:
                break
        yield from self._until_lit()

    def hold(self) -> Steps[None]:
        """Keep asking for the beam until its time is up, or a rule ends it."""
        while not (objection := self._lock.objection(self.now)):
            yield
        raise Refused(objection)

    def _face(self, aim: Array, target: Array, reference: Thumbnail) -> Steps[Array]:
        """Turn, in the dark, until the target is seen where the beam will go. Gives its place."""
        lock = self._lock
        for _ in range(_TRIES):
            yield from self.turn(lock.rig.aim(aim))
            if not (yield from self.wait(_CLEARANCE_S, lambda: not self._check())):
                raise Refused(self._check() or Reason.STALE)
            assert lock.picture
            found = find_again(target, reference, Thumbnail.of(*lock.picture))
            if found is None:
                break
            if angle_between(found, aim) < math.radians(self._settings.mount_error_deg):
                return found
            aim = found
        raise Refused(Reason.VIEW_CHANGED)

    def _check(self) -> Reason | None:
        """The objection. Raises for one that waiting will not cure."""
        objection = self._lock.objection(self.now)
        if objection and (objection not in _PASSING or self._lock.ended):
            raise Refused(objection)
        return objection

    def _until_lit(self) -> Steps[Picture]:
        lock = self._lock
        lock.want_beam = True
        deadline = self.now + _PATIENCE_S
        picture = lock.picture
        while True:
            objection = self._check()
            if not lock.lit:
                picture = lock.picture
            elif picture and not objection:
                return picture
            if self.now >= deadline:
                raise Refused(objection or Reason.NO_HEAD)
            yield

    def _find_dot(self, dark: Picture, lit: Picture, anywhere: bool) -> Array | None:
        camera = lit.view.camera
        window = Box(0, 0, camera.width, camera.height)
        expected = lit.view.pixel(self._lock.rig.beam(self._lock.head.mount.pose))
        if expected and not anywhere:
            reach = math.radians(2 * self._settings.mount_error_deg + 3.0)
            window = Box(*expected, *expected).grown(camera.fx * math.tan(reach))
        pixel = vision.find_dot(dark.image, lit.image, window, camera.fx)
        return lit.view.direction(pixel) if pixel else None
