"""The dialog on a clock that the test turns, with a robot that answers from a script."""

from collections import deque
from dataclasses import replace
from itertools import count

from mmec.correction.meaning import Act, Meaning, Resolution
from mmec.dialog.dialog import Dialog
from mmec.dialog.robot import Beam, Found, Parsed, Sample
from mmec.dialog.settings import DialogSettings
from mmec.geometry import Box
from mmec.regions.region import SAME_OBJECT_IOU, Region
from mmec.scene.objects import Presence

BOXES = [Box(100 * i, 0, 100 * i + 50, 50) for i in range(3)]
_ANSWERS = {"yes": Act.YES, "no": Act.NO, "cancel": Act.ABORT, "um": Act.WAIT}


class Conversation:
    """Replies wait in `replies` until `deliver`, or until time passes while `responsive`."""

    def __init__(self, **settings):
        self.now_s = 100.0
        self.said, self.commands, self.shown, self.published = [], [], [], []
        self.references, self.lessons, self.given_up, self.missed = [], [], [], []
        self.places = []  # (command, phrase, pixel)
        self.sets = []  # the boxes of each reference
        self.in_view = {}  # the boxes that a word refers to
        self.meanings = {}  # of whole utterances
        self.scene = {}  # each object's box, by its id
        self.objectness = {}  # by box, where it is not 1
        self.hidden = set()  # boxes
        self.disk_works = True
        self.replies = deque()
        self.responsive = True
        self.beam = Beam(lit=True)
        self.lit = self.displaying = False
        self._holds, self._ids = {}, count(1)
        self.dialog = Dialog(self, DialogSettings(**settings), lambda: self.now_s, count(1))
        self.dialog.report(ready=True)

    def hear(self, *texts, age_s=0.0):
        for text in texts:
            self.dialog.hear(text, age_s)
            self.wait(0.05)

    def point(self, boxes=BOXES, duration_s=1.0, score=0.9, priors=None):
        hold_id = len(self._holds) + 1
        self.dialog.holds.see(hold_id, duration_s, score, self.now_s)
        self._holds[hold_id] = [self.sample(boxes, priors)]
        self.wait(0.05)
        return hold_id

    def sample(self, boxes, priors=None):
        priors = priors or [0.5 / (1 + i) for i in range(len(boxes))]
        pairs = zip(boxes, priors, strict=True)
        regions = [Region(b, b.center, prior, id=self.id_of(b)) for b, prior in pairs]
        return Sample([replace(r, objectness=self.objectness.get(r.box, 1.0)) for r in regions])

    def id_of(self, box):
        same = (key for key, known in self.scene.items() if known.iou(box) > SAME_OBJECT_IOU)
        number = next(same, None) or next(self._ids)
        self.scene.setdefault(number, box)
        return number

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

    def unresolved(self, text):
        self.given_up.append(text)

    def understand(self, u1, u2, confirming, done):
        if u2 in self.meanings:
            meaning = self.meanings[u2]
            meaning = meaning(u1) if callable(meaning) else meaning
        elif u2.startswith(("this is", "point at")):
            meaning = Meaning(Act.TEACH if "is" in u2.split() else Act.POINT, u2.split()[2])
        elif "this one" in u2:
            wanted = u2.removeprefix("no, ") * ("left of" in u2)
            label = u1 and u1.split()[-1]
            meaning = Meaning(Act.CORRECTION, label, keeps_name=True, deictic=True, wanted=wanted)
        else:
            meaning = Meaning(_ANSWERS.get(u2.split()[0], Act.COMMAND))
        self.replies.append(lambda: done(meaning))

    def resolve(self, u1, u2, sample, done):
        scores = tuple(region.prior for region in sample.regions)
        self.replies.append(lambda: done(Resolution(u1.split()[-1], scores)))

    def parse(self, text, done):
        refers = any(word in self.in_view for word in text.split())
        self.replies.append(lambda: done(Parsed(refers, "this" in text, "left of" in text)))

    def describe(self, sample, ids, done):
        self.replies.append(lambda: done(" or ".join(f"the {self.scene[i].x1}" for i in ids)))

    def pointed_at(self, hold_id):
        return self._holds[hold_id]

    def ground(self, query, done):
        boxes = next((self.in_view[w] for w in query.text.split() if w in self.in_view), [])
        boxes = [box for box in boxes if self.id_of(box) not in query.excluded]
        self.replies.append(lambda: done(Found(query.text, self.sample(boxes), len(boxes) > 1)))

    def interrupt(self):
        pass

    def identify(self, box, stamp_s, done):
        self.replies.append(lambda: done(self.id_of(box)))

    def locate(self, ids, done, within=None, survey=False, exact=False):
        def reply():
            seen = [
                Region(b, b.center, id=i) for i, b in self.scene.items() if b not in self.hidden
            ]
            sample = Sample(seen)
            done(sample if sample.region(ids[0]) else replace(sample, presence=Presence.MISSING))

        self.replies.append(reply)

    def refer(self, command, found):
        if found.sample.regions:
            self.references.append((command, found.sample.regions[0].box))
            self.sets.append([each.box for each in found.meant])
        else:
            self.missed.append(command)

    def learn(self, name, confirmed, refused, done):
        def write():
            if self.disk_works:
                self.lessons.append((name, confirmed.region.box, [each.box for each in refused]))
            done(self.disk_works or None)

        self.replies.append(write)

    def forget(self, name, done):
        def erase():
            known = [each for each in self.lessons if name in (None, each[0])]
            done(self.lessons.pop(self.lessons.index(known[-1]))[0] if known else "")

        self.replies.append(erase)

    def light(self, sample, region, done):
        self.lit = self.beam.lit
        self.replies.append(lambda: done(self.beam))

    def unlight(self):
        self.lit = False

    def display(self, sample, regions=(), count=1):
        self.displaying = bool(sample)
        self.shown += [each.box for each in regions[:1]]

    def believe(self, belief):
        pass

    def place(self, command, found):
        self.places.append((command, found.phrase, found.spot.pixel))

    def publish(self, confirmed, learned_as):
        self.published.append(confirmed)
