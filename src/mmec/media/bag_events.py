"""A bag as frames and words. Stamps are the recorder's, so speech and pictures share one clock."""

import logging
import re
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from mmec.errors import InputError
from mmec.geometry import Box
from mmec.media.assembly import Assembler
from mmec.media.bag import Part, Record, open_bag, records, topic_types
from mmec.media.packets import Picture, Unpacker, header_of, video_codec
from mmec.media.stream import Event, Excerpt, Frame, Pace, RobotChoice, Utterance
from mmec.media.topics import NO_DEPTH, CameraTopics, find_image, find_topics
from mmec.media.transforms import TransformTree

_LOG = logging.getLogger("mmec")
_WARNED: deque[tuple[Path, str]] = deque(maxlen=100)  # Parts of one bag are read many times.
_WAIT_S = 1.0  # A frame's depth, camera_info and tf may be recorded this long after it.
_WAITING_BYTES = 200_000_000
_LEAD_S, _VIDEO_LEAD_S = 1.0, 10.0  # Read before an excerpt, for its depth, tf and key frame.
_MAX_AGE_S = 60.0  # A header that is older than this is of another clock.
_TF_TYPES = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")
_WORDS = {
    ("utterance", "std_msgs/msg/String"),
    ("utterance_stamped", "mmec/msg/Utterance"),
    ("robot_choice", "mmec/msg/Reference"),
}


def read_bag(path: Path, excerpt: Excerpt, tree: TransformTree) -> Iterator[Event]:
    """The colour frames with all that belongs to them, the utterances and the robot's choices."""
    with open_bag(path) as parts:
        yield from _Reading(path, parts, excerpt, tree).events()


class _Reading:
    def __init__(
        self, path: Path, parts: list[Part], excerpt: Excerpt, tree: TransformTree
    ) -> None:
        self._path, self._parts, self._excerpt, self._tree = path, parts, excerpt, tree
        self._origin_ns = min(part.start_time for part in parts)
        types = topic_types(parts)
        topics = _camera_topics(types, excerpt)
        if excerpt.with_depth and topics.lack and any("depth" in topic for topic in types):
            self._warn("topics", topics.lack)
        if topics.lack:
            topics = CameraTopics(topics.image, topics.info)
        self._roles = _roles(types, topics)
        self._assembler = Assembler(topics, tree, self._warn, excerpt.turns)
        self._unpacker, self._pace = Unpacker(), Pace(excerpt.rate_hz)
        self._waiting: deque[Event] = deque()
        self._stamps_s: dict[int, float] = {}
        self._bad_image: InputError | None = None
        self._shown = False

    def events(self) -> Iterator[Event]:
        now_s = 0.0
        for topic, record in self._records(self._roles, self._lead_in()):
            now_s = (record.stamp_ns - self._origin_ns) / 1e9
            if now_s > self._excerpt.end_s and not self._waiting:
                break
            self._take(topic, record, now_s)
            while self._waiting and self._is_ready(self._waiting[0], now_s):
                yield self._finished()
        for picture in self._unpacker.flush():
            self._show(picture, now_s)
        while self._waiting:
            yield self._finished()
        if self._bad_image and not self._shown:
            raise self._bad_image

    def _lead_in(self) -> int:
        """Take in what may have been sent only once. Gives the time from which to read on."""
        start_ns = self._origin_ns + round(self._excerpt.start_s * 1e9)
        lead_s = _LEAD_S
        for topic, role in self._roles.items():
            found = self._records([topic])
            if role == "tf_static":
                until_ns = start_ns + round(_WAIT_S * 1e9)
                for _, record in self._records([topic], stop_ns=until_ns):
                    self._take(topic, record, 0.0)
            elif role in ("info", "depth_info"):
                for _, record in islice(found, 1):
                    self._take(topic, record, 0.0)
            elif role == "image" and self._excerpt.start_s:
                with suppress(InputError, StopIteration):
                    lead_s = _VIDEO_LEAD_S if video_codec(next(found)[1].message()) else lead_s
        return start_ns - round(lead_s * 1e9)

    def _records(
        self, topics: Collection[str], start_ns: int | None = None, stop_ns: int | None = None
    ) -> Iterator[tuple[str, Record]]:
        return records(self._parts, topics, partial(self._warn, "damage"), start_ns, stop_ns)

    def _take(self, topic: str, record: Record, now_s: float) -> None:
        role = self._roles[topic]
        try:
            message = record.message()
            if role == "image":
                for picture in self._unpacker.unpack(message):
                    self._show(picture, now_s)
            elif role == "depth":
                self._assembler.add_depth(message)
            elif role == "info":
                self._assembler.info = message
            elif role == "depth_info":
                self._assembler.depth_info = message
            elif role in ("tf", "tf_static"):
                self._tree.add_message(message, static=role == "tf_static")
            elif self._is_wanted(now_s) and getattr(message, "is_final", True):
                self._waiting.append(self._words(role, message, now_s))
        except InputError as error:
            self._bad_image = error if role == "image" else self._bad_image
            self._warn(topic, f"Skipping a message on {topic}: {error}", once=topic)

    def _is_wanted(self, stamp_s: float) -> bool:
        return self._excerpt.start_s - 1e-9 <= stamp_s <= self._excerpt.end_s

    def _show(self, picture: Picture, now_s: float) -> None:
        if self._is_wanted(now_s) and self._pace.admits(now_s):
            self._waiting.append(self._assembler.begin(picture, now_s))
            self._shown = True
        elif not self._is_wanted(now_s):
            self._assembler.pass_over(picture)
        self._stamps_s[picture.header_ns] = now_s
        if now_s - self._stamps_s[oldest := next(iter(self._stamps_s))] > _MAX_AGE_S:
            del self._stamps_s[oldest]

    def _words(self, role: str, message: Any, now_s: float) -> Utterance | RobotChoice:
        if role == "utterance":
            return Utterance(message.data, now_s)
        header_ns = header_of(message)[0]
        if role == "utterance_stamped":
            return Utterance(message.text, now_s, self._recorded_s(header_ns, now_s))
        x, y, roi = message.roi.x_offset, message.roi.y_offset, message.roi
        box = Box(x, y, x + roi.width, y + roi.height)
        seen_s = self._recorded_s(header_ns, now_s)
        return RobotChoice(now_s, box if box.area else None, message.command, seen_s)

    def _recorded_s(self, header_ns: int, now_s: float) -> float | None:
        """A header's stamp on the frames' clock, by the frame that is nearest to it."""
        if not header_ns:
            return None
        nearest_ns = min(
            self._stamps_s, key=lambda ns: abs(ns - header_ns), default=self._origin_ns
        )
        stamp_s = self._stamps_s.get(nearest_ns, 0.0) + (header_ns - nearest_ns) / 1e9
        return min(stamp_s, now_s) if -_WAIT_S < now_s - stamp_s < _MAX_AGE_S else None

    def _is_ready(self, event: Event, now_s: float) -> bool:
        if not isinstance(event, Frame) or now_s - event.stamp_s > _WAIT_S:
            return True
        if len(self._waiting) * event.image.nbytes > _WAITING_BYTES:
            return True
        if now_s == event.stamp_s or self._assembler.lacks_depth(event):
            return False
        unplaced = self._tree.root(event.frame_id) == event.frame_id
        starting = "tf" in self._roles.values() and now_s < _WAIT_S and unplaced
        return not (starting or self._assembler.tf_lag_s(event))

    def _finished(self) -> Event:
        event = self._waiting.popleft()
        return self._assembler.complete(event) if isinstance(event, Frame) else event

    def _warn(self, _: str, message: str, once: str = "") -> None:
        kind = once or re.sub(r"[\d.]+", "", message)
        if message and (self._path, kind) not in _WARNED:
            _WARNED.append((self._path, kind))
            _LOG.warning("%s: %s", self._path, message)


def _camera_topics(types: dict[str, str], excerpt: Excerpt) -> CameraTopics:
    depth = (excerpt.depth_topic or "") if excerpt.with_depth else NO_DEPTH
    if depth not in ("", NO_DEPTH) and (depth := "/" + depth.strip("/")) not in types:
        raise InputError(f"The bag has no {depth}. Its topics: {', '.join(sorted(types))}.")
    return find_topics(types, find_image(types, excerpt.image_topic), depth=depth)


def _roles(types: dict[str, str], topics: CameraTopics) -> dict[str, str]:
    """The topics to read, and what each is for."""
    roles = {topics.info: "info", topics.depth_info: "depth_info", topics.depth: "depth"}
    roles[topics.image] = "image"
    for topic, kind in types.items():
        name = topic.rpartition("/")[2]
        if (name, kind) in _WORDS or (name in ("tf", "tf_static") and kind in _TF_TYPES):
            roles[topic] = name
    return {topic: role for topic, role in roles.items() if topic}
