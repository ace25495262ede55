"""Following hands and bodies from frame to frame, for as little work as will do."""

import math
from itertools import count

import cv2

from mmec.geometry import Array
from mmec.media.stream import Frame
from mmec.media.view import View, differ
from mmec.pointing.arms import Arm, Limb, Sighting, arms
from mmec.pointing.cues import pointing_score
from mmec.pointing.gesture import Gesture
from mmec.pointing.rays import gestures
from mmec.pointing.search import Search, closer_windows, distinct
from mmec.pointing.settings import PointingSettings
from mmec.pointing.window import Pyramid

HAND_PERIOD_S = 0.06
_BODY_PERIOD_S = 0.12
_RAISED_M = 0.16  # A wrist nearer to the hip than this is at rest, and its hand not worth finding.
_SETTLE_S = 0.25
_URGENT_SEARCHES = 3
_THOROUGH_PERIOD_S = 2.0


class Tracker:
    """While the picture moves, raised hands are read 15 times a second. Those readings take turns
    to add bodies and resting hands, or one search for what is missing. A scene that has come to
    rest is read on until it has had a thorough search.

    The schedule follows the frames' stamps, so a recording gives the same result on every run.
    """

    def __init__(self, settings: PointingSettings, threads: int) -> None:
        self._search = Search(settings.landmark_models, threads)
        self.bodies = self._search.bodies
        self._finger_only, self._min_score = settings.finger_only, settings.min_score
        self.reset()

    def reset(self) -> None:
        self.sighting = Sighting()
        self._gestures: list[Gesture] = []
        self._thumbnail: Array | None = None
        self._size = (0, 0)
        self._turns = count()
        self._searched, self._urgent = False, 0
        self._moved_s = self._read_s = self._bodies_s = self._thorough_s = -math.inf

    def update(self, frame: Frame, view: View | None = None) -> list[Gesture]:
        """The frame's gestures, the likeliest first. Its `view` saves work, if there is one."""
        now = frame.stamp_s
        if frame.size != self._size or now < self._read_s:
            self.reset()
        if 0 <= now - self._read_s < HAND_PERIOD_S:
            return self._gestures
        self._read_s = now
        thumbnail = cv2.cvtColor((view or View(frame)).thumbnail, cv2.COLOR_BGR2GRAY)
        first = self._thumbnail is None
        if self._thumbnail is None or differ(thumbnail, self._thumbnail):
            self._thumbnail, self._size, self._moved_s = thumbnail, frame.size, now
        settled = now - self._moved_s > _SETTLE_S and self._thorough_s < self._moved_s
        if first or (settled and now - self._thorough_s > _THOROUGH_PERIOD_S):
            self._thorough_s = now
            self.sighting = self._search.everything(Pyramid(frame.image), self.sighting)
        elif self._thorough_s < self._moved_s:  # After a jump, one reading is not enough.
            self.sighting = self._follow(Pyramid(frame.image), now)
        else:
            return self._gestures
        self._gestures = gestures(self.sighting, self._finger_only)
        return self._gestures

    def _follow(self, picture: Pyramid, now: float) -> Sighting:
        search, bodies, hands = self._search, self.sighting.bodies, self.sighting.hands
        whole_turn = now - self._bodies_s > _BODY_PERIOD_S
        resting = [] if whole_turn else [arm.hand for arm in arms(self.sighting) if _rests(arm)]
        hands = distinct(
            hand if hand in resting else search.hands.read(picture, hand.window) for hand in hands
        )
        if whole_turn:
            self._bodies_s = now
            bodies = distinct(search.bodies.read(picture, body.window) for body in bodies)
        if limb := self._begins_to_point(Sighting(bodies, hands)):
            return Sighting(bodies, hands + search.hand_of(picture, limb.body, limb.side, hands))
        if whole_turn:
            # At a low frame rate every reading is a whole turn, and must search as well.
            self._searched, searched = False, self._searched
            if searched:
                return Sighting(bodies, hands)
        self._searched = not whole_turn
        turn = next(self._turns)
        handless = [
            arm.limb
            for arm in arms(Sighting(bodies, hands))
            if arm.limb and not arm.hand and not _rests(arm)
        ]
        if handless and turn % 5:
            limb = handless[turn % len(handless)]
            hands += search.hand_of(picture, limb.body, limb.side, hands)
        elif turn % 5 == 2 and bodies and hands:
            return search.with_pointers_body(picture, Sighting(bodies, hands))
        elif not (bodies and hands) or turn % 5 == 0:
            # Bodies and hands take turns, and so do the whole picture and its closer views.
            closer = list(closer_windows(picture))
            window = picture.whole if turn % 4 < 2 else closer[turn // 4 % len(closer)]
            if turn % 2:
                hands += search.new_hands(picture, window, hands)
            else:
                bodies += search.new_bodies(picture, window, bodies)
        return Sighting(bodies, hands)

    def _begins_to_point(self, sighting: Sighting) -> Limb | None:
        """Its hand cannot wait for its turn: a hold would begin, with the forearm's poor ray."""
        bare = [arm for arm in arms(sighting) if not arm.hand]
        arm = max(bare, key=pointing_score, default=None)
        self._urgent = self._urgent + 1 if arm and pointing_score(arm) >= self._min_score else 0
        return arm.limb if arm and 0 < self._urgent <= _URGENT_SEARCHES else None


def _rests(arm: Arm) -> bool:
    return bool(arm.limb and arm.limb.metres_from_hip() < _RAISED_M)
