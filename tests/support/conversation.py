"""The dialog on a clock that the test turns, with a robot that answers from a script."""

from collections import deque
from itertools import count

import numpy as np

from mmec.correction.meaning import Act, Meaning, Resolution
from mmec.dialog.dialog import Dialog
from mmec.dialog.robot import Found, Parsed, Sample
from mmec.dialog.settings import DialogSettings
from mmec.geometry import Box
from mmec.regions.region import Region

BOXES = [Box(100 * i, 0, 100 * i + 50, 50) for i in range(3)]
_ANSWERS = {"yes": Act.YES, "no": Act.NO, "stop": Act.ABORT}


def _sample(boxes):
    return Sample([Region(b, b.center, 0.5 / (1 + i), np.zeros(4)) for i, b in enumerate(boxes)])


class Conversation:
    """Replies wait in `replies` until `deliver`, or until time passes while `responsive`."""

    def __init__(self, **settings):
        self.now_s = 100.0
        self.said, self.commands, self.shown, self.published = [], [], [], []
        self.references, self.lessons = [], []
        self.in_view = {}  # the boxes that a word refers to
        self.disk_works = True
        self.replies = deque()
        self.responsive = True
        self.refusal = ""
        self.lit = False
        self._hold_ids = count(1)
        self.dialog = Dialog(self, DialogSettings(**settings), lambda: self.now_s, count(1))
        self.dialog.ready = True

    def hear(self, *texts, age_s=0.0):
        for text in texts:
            self.dialog.hear(text, age_s)
            self.wait(0.05)

    def point(self, boxes=BOXES, duration_s=1.0, score=0.9):
        hold_id = next(self._hold_ids)
        self.dialog.holds.see(hold_id, duration_s, score, self.now_s)
        self.dialog.holds.add_sample(hold_id, _sample(boxes))
        self.wait(0.05)

    def wait(self, seconds):
        for _ in range(max(round(seconds / 0.05), 1)):
            self.now_s += 0.05
            self.dialog.advance()
            while self.responsive and self.replies:
                self.deliver()

    def deliver(self):
        self.replies.popleft()()
        self.dialog.advance()

    # The dialog's `Robot`.

    def say(self, text):
        self.said.append(text)

    def command(self, text):
        self.commands.append(text)

    def understand(self, u1, u2, confirming, done):
        if u2.startswith(("this is", "point at")):
            meaning = Meaning(Act.TEACH if "is" in u2.split() else Act.POINT, u2.split()[2])
        elif u1 and "this one" in u2:
            meaning = Meaning(Act.CORRECTION, u1.split()[-1])
        else:
            meaning = Meaning(
                _ANSWERS.get(u2.split()[0], Act.COMMAND) if confirming else Act.COMMAND
            )
        self.replies.append(lambda: done(meaning))

    def resolve(self, u1, u2, sample, done):
        scores = tuple(region.prior for region in sample.regions)
        self.replies.append(lambda: done(Resolution(u1.split()[-1], scores)))

    def parse(self, text, done):
        refers = any(word in self.in_view for word in text.split())
        self.replies.append(lambda: done(Parsed(refers, "this" in text, "left of" in text)))

    def ground(self, text, hold_id, pointed, done):
        boxes = next((self.in_view[word] for word in text.split() if word in self.in_view), [])
        self.replies.append(lambda: done(Found(text, _sample(boxes), len(boxes) > 1)))

    def interrupt(self):
        pass

    def refer(self, command, found):
        self.references.append((command, found.sample.regions[0].box))

    def learn(self, confirmed, refused, done):
        def write():
            if self.disk_works:
                self.lessons.append((confirmed.label, confirmed.candidates[0].box, list(refused)))
            done(self.disk_works or None)

        self.replies.append(write)

    def light(self, sample, region, done):
        self.lit = not self.refusal
        self.replies.append(lambda: done(self.refusal))

    def unlight(self):
        self.lit = False

    def display(self, sample, boxes):
        self.shown.append(boxes[0])

    def publish(self, confirmed):
        self.published.append(confirmed)
