"""The laser as its users see it: point, calibrate, switch off. It is given the time."""

from collections.abc import Callable
from contextlib import suppress

from mmec.errors import InputError
from mmec.geometry import Array, Box, Point
from mmec.laser import calibration
from mmec.laser.aiming import Aimer, Refused, Steps
from mmec.laser.head import Head
from mmec.laser.interlock import Interlock
from mmec.laser.kinematics import HeadCamera, watch_pose
from mmec.laser.place import Thumbnail
from mmec.laser.safety import IN_VIEW_RAD, Reason
from mmec.laser.settings import LaserSettings
from mmec.laser.watch import Needs

Reply = Callable[[bool, str], None]
"""Called once for each request, with its success and the reason or report."""

_STAMP_GAP_S = 1.0
_FIRST_PICTURE_S = 0.5


class Pointer:
    """Frames and people go to `lock`. `tick` must be called about every 10 ms while `busy`."""

    def __init__(self, head: Head, settings: LaserSettings) -> None:
        self._settings = settings
        self._calibration: calibration.Calibration | None = None
        self._calibration_fault = ""
        self.lock = Interlock(head, HeadCamera(), settings)
        if settings.camera == "fixed":
            try:
                self._calibration = calibration.load(settings)
            except InputError as error:
                self._calibration_fault = "" if settings.head == "sim" else str(error)
            self._use_calibration()
        self.reason = ""
        """Why the last request was refused or cut short."""
        self._aimer = Aimer(self.lock, settings)
        self._steps: Steps[None] | None = None
        self._reply: Reply | None = None
        self._needs_homing = True

    @property
    def busy(self) -> bool:
        return self._steps is not None

    @property
    def watching(self) -> bool:
        """Whether the camera shows the view in which people point."""
        return not (self.busy and self.lock.rig.camera_turns)

    @property
    def needs(self) -> Needs:
        lock = self.lock
        return Needs(lock.checking, self.watching, lock.still_since, lock.dot_box)

    @property
    def fault(self) -> str:
        head = self.lock.head
        faults = [device.fault for device in head.devices]
        faults += [head.switch.unsafe if head.switch else "", self._calibration_fault]
        if head.mount.zero_lost and not self.lock.calibrated:
            faults.append("The head has restarted and lost its zero. Run `mmec calibrate`.")
        return " ".join(filter(None, faults))

    def point(self, stamp_s: float, pixel: Point, reply: Reply) -> None:
        """Light `pixel` of the frame with this stamp; zero stands for the newest frame."""
        self._start(self._point(stamp_s, pixel), reply)

    def calibrate(self, reply: Reply) -> None:
        self._start(self._calibrate(), reply)

    def off(self) -> None:
        """Switch off, and go back to the watch pose."""
        if self.busy:
            self._start(self._go_home(), None)

    def tick(self, now: float) -> None:
        self._aimer.now = now
        if self.lock.head.mount.fault:
            self._needs_homing = True
        elif self._needs_homing and not self.busy:
            self._start(self._go_home(), None)
        if self._steps:
            try:
                next(self._steps)
            except StopIteration:
                self._steps = None
        self.lock.tick(now)

    def close(self) -> None:
        self.lock.close()
        self._answer(False, Reason.CANCELLED)

    def _start(self, steps: Steps[None], reply: Reply | None) -> None:
        if self._steps:
            self._steps.close()
        self._answer(False, Reason.CANCELLED)
        self.lock.renew()
        self._steps, self._reply = steps, reply

    def _answer(self, success: bool, text: str) -> None:
        reply, self._reply = self._reply, None
        if reply:
            reply(success, str(text))

    def _refuse(self, reason: str) -> None:
        self.reason = "" if reason == Reason.TIME_UP and not self._reply else str(reason)
        self._answer(False, reason)

    def _point(self, stamp_s: float, pixel: Point) -> Steps[None]:
        lock, aimer = self.lock, self._aimer
        self.reason = ""
        try:
            target, reference = self._target(stamp_s, pixel)
            if unfit := lock.unfit():
                # With no beam, the head can still show the way.
                lock.checking = False
                yield from aimer.turn(lock.rig.aim(target))
                self._refuse(unfit)
                yield from aimer.wait(self._settings.beam_s)
            else:
                lock.checking = True
                yield from aimer.hit(target, reference)
                self._answer(True, "")
                yield from aimer.hold()
        except Refused as refusal:
            self._refuse(refusal.reason)
        yield from self._go_home()

    def _target(self, stamp_s: float, pixel: Point) -> tuple[Array, Thumbnail]:
        lock = self.lock
        if lock.head.mount.fault:
            raise Refused(Reason.NO_HEAD)
        shot = lock.frames.nearest(stamp_s, _STAMP_GAP_S) if stamp_s else lock.frames.newest
        if not shot or not shot.view:
            raise Refused(Reason.UNKNOWN_PICTURE)
        camera, pixel = shot.view.camera, shot.mount.view_pixel(pixel)
        if not Box(0, 0, camera.width, camera.height).contains(pixel):
            raise Refused(Reason.NOT_IN_PICTURE)
        target = shot.view.direction(pixel)
        if not lock.rig.camera_turns:
            if self._calibration and not self._calibration.fits(camera, shot.mount.turns):
                self._calibration_fault = "The camera has changed. Run `mmec calibrate`."
            if not lock.calibrated or self._calibration_fault:
                raise Refused(Reason.UNCALIBRATED)
            if not shot.view.shows(target, IN_VIEW_RAD):
                raise Refused(Reason.OUT_OF_VIEW)
        return target, shot.thumbnail

    def _calibrate(self) -> Steps[None]:
        lock = self.lock
        try:
            if lock.rig.camera_turns:
                raise Refused("a camera on the head needs no calibration; is `camera` fixed?")
            lock.sweeping = lock.checking = True
            result = yield from calibration.sweep(self._aimer, lock, self._settings)
            path = calibration.save(result, self._settings)
            self._calibration, self._calibration_fault = result, ""
            lock.head.mount.zero_lost = False
            report = f"Error {result.error_deg:.2f}° over {result.dots} dots. Saved as {path}."
            self._answer(True, report)
        except Refused as refusal:
            self._refuse(refusal.reason)
        finally:
            if lock.sweeping:
                lock.sweeping = False
                self._use_calibration()
        yield from self._go_home()

    def _use_calibration(self) -> None:
        found, lock = self._calibration, self.lock
        lock.rig = found.rig if found else calibration.nominal_rig(self._settings)
        lock.calibrated = bool(found or self._settings.head == "sim")

    def _go_home(self) -> Steps[None]:
        lock = self.lock
        lock.want_beam = lock.checking = self._needs_homing = False
        watch = watch_pose(self._settings)
        if lock.moving or lock.head.mount.pose != watch:
            with suppress(Refused):
                yield from self._aimer.turn(watch)
                yield from self._aimer.wait(_FIRST_PICTURE_S, lambda: lock.picture)
