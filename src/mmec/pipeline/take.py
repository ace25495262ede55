"""One pass over a recording: what was said, and the gesture that goes with each utterance."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from heapq import merge
from itertools import count
from pathlib import Path

from mmec.dialog.pairing import HoldSpan, pair
from mmec.media.sources import is_photo, read
from mmec.media.stream import Excerpt, Utterance
from mmec.pipeline.presets import Preset
from mmec.pointing.cues import POINTING
from mmec.pointing.hold import Hold, HoldDetector
from mmec.pointing.tracker import Tracker


@dataclass
class Take:
    """`paired` holds the gesture of each utterance that has one, by the utterance's index.

    `longest` is the clearest and longest hold, for words that come with no time. `pointing` says
    whether anybody clearly points, whatever was said, and `hands` whether any arm was seen.
    """

    path: Path
    excerpt: Excerpt
    utterances: list[Utterance] = field(default_factory=list)
    paired: dict[int, Hold] = field(default_factory=dict)
    longest: Hold | None = None
    pointing: bool = False
    hands: bool = False
    duration_s: float = 0.0

    def hold_for(self, u2: str) -> Hold | None:
        """The gesture that goes with these words: by their time, if the recording has them."""
        said = [i for i, heard in enumerate(self.utterances) if heard.text == u2]
        return self.paired.get(said[0]) if said else self.longest


def watch(
    path: Path, excerpt: Excerpt, tracker: Tracker, preset: Preset, heard: Iterable[Utterance] = ()
) -> Take:
    """Track through the recording, in whose sound track `heard` was said.

    Only recent holds, and those that were chosen, are kept.
    """
    take = Take(path, excerpt)
    settings = replace(preset.pointing, hold_s=0.0) if is_photo(path) else preset.pointing
    detector = HoldDetector(settings, count(1))
    recent: dict[int, Hold] = {}
    waiting: list[int] = []
    tracker.reset()

    def settle(now_s: float) -> None:
        for index in list(waiting):
            spoken_s = take.utterances[index].stamp_s
            span = pair(_spans(recent.values()), spoken_s, now_s, preset.dialog)
            if span:
                take.paired[index] = recent[span.id]
            if span or now_s - spoken_s > preset.dialog.timeout_s:
                waiting.remove(index)
        kept_s = preset.dialog.before_s + preset.dialog.timeout_s
        for hold in [hold for hold in recent.values() if now_s - hold.end_s > kept_s]:
            del recent[hold.id]

    items = read(path, replace(excerpt, with_depth=False))
    said = (each for each in heard if excerpt.start_s <= each.stamp_s <= excerpt.end_s)
    for item in merge(items, said, key=lambda item: item.stamp_s):
        if isinstance(item, Utterance):
            waiting.append(len(take.utterances))
            take.utterances.append(item)
        else:
            gestures = tracker.update(item)
            take.duration_s = item.stamp_s - excerpt.start_s
            take.hands |= bool(gestures)
            if hold := detector.update(item.stamp_s, gestures):
                recent[hold.id] = hold
                take.pointing |= hold.score >= POINTING
                take.longest = max(take.longest or hold, hold, key=_weight)
        settle(item.stamp_s)
    settle(item.stamp_s + preset.dialog.after_s)
    return take


def _spans(holds: Iterable[Hold]) -> list[HoldSpan]:
    return [HoldSpan(hold.id, hold.start_s, hold.end_s, hold.score) for hold in holds]


def _weight(hold: Hold) -> float:
    return hold.score**3 * min(hold.duration_s, 3.0)
