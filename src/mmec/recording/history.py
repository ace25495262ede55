"""The last moments before the robot, in bounded memory."""

import re
from collections import deque
from collections.abc import Iterable
from dataclasses import replace

from mmec.correction.alarms import is_alarm
from mmec.recording.clip import Choice, Picture, Said, Speech

MAX_BYTES = 300 << 20
_LINES = 200
_PASSING_S = 5.0  # An utterance is on `command` by then, if it ever is.
_GAP_S = 0.3  # Between an earlier picture that is kept, and the rest.
_BARE = re.compile(r"(?:\W|\b(?:no+|nope|yes|yeah|ok|okay|oh|uh|um|hm+|wrong|sorry)\b)*+", re.I)


class History:
    """`commands` holds the utterances that the dialog passed on."""

    def __init__(self) -> None:
        self.pictures: deque[Picture] = deque()
        self.said: deque[Said] = deque(maxlen=_LINES)
        self.commands: deque[Said] = deque(maxlen=_LINES)
        self.speech: deque[Speech] = deque(maxlen=_LINES)
        self.choices: deque[Choice] = deque(maxlen=3)
        self.taps_s: deque[float] = deque(maxlen=_LINES)

    def add_picture(self, picture: Picture, keep_from_s: float) -> None:
        """If memory runs short, the later half loses every second frame: the gesture is early."""
        self.pictures.append(picture)
        while self.pictures[0].time_s < min(keep_from_s, picture.time_s):
            self.pictures.popleft()
        if sum(each.size for each in self.pictures) > MAX_BYTES:
            pictures, half = list(self.pictures), len(self.pictures) // 2
            self.pictures = deque(pictures[:half] + pictures[half:][::-2][::-1])

    def picture_at(self, stamp_s: float) -> Picture | None:
        return nearest(self.pictures, stamp_s)

    def was_passed_on(self, said: Said) -> bool:
        return any(
            each.text == said.text and abs(each.time_s - said.time_s) < _PASSING_S
            for each in self.commands
        )

    def command_before(self, time_s: float) -> str | None:
        """What a correction at that time is about. A bare "no" or "stop" leaves it in place."""
        commands = [
            (each.time_s, each.text)
            for each in self.commands
            if not (is_alarm(each.text) or _BARE.fullmatch(each.text))
        ]
        commands += [(each.time_s, each.command) for each in self.choices if each.command.strip()]
        return max((each for each in commands if each[0] < time_s), default=(0, None))[1]

    def excerpt(
        self, start_s: float, end_s: float, command: str, correction: Said
    ) -> list[Picture | Said | Speech | Choice]:
        """What happened between the two times, without the words from before `command`.

        An earlier command is moved up to the start, with the robot's choice and its picture.
        """
        pictures = [each for each in self.pictures if start_s <= each.time_s <= end_s]
        if not pictures:
            return []
        start_s = min(pictures[0].time_s, correction.time_s - _GAP_S)
        spoken = [s for s in self.said if s.text == command and s.time_s < correction.time_s][-1:]
        since_s = spoken[0].time_s if spoken else start_s
        events: list[Picture | Said | Speech | Choice] = [*pictures]
        events += [Said(start_s, command)] if since_s < start_s else []
        for lines in self.said, self.speech:
            events += [each for each in lines if max(since_s, start_s) <= each.time_s <= end_s]
        for choice in self.choices:
            if choice.time_s <= end_s and (choice.time_s >= since_s or choice.command == command):
                picture = choice.picture
                if picture and picture not in pictures:
                    if picture.time_s < start_s:
                        picture = replace(picture, time_s=start_s - _GAP_S)
                    events.append(picture)
                time_s = max(choice.time_s, start_s + _GAP_S / 3)
                events.append(replace(choice, time_s=time_s, picture=picture))
        return sorted(events, key=lambda event: event.time_s)


def nearest(pictures: Iterable[Picture], stamp_s: float) -> Picture | None:
    """The newest for a stamp of zero, and the newer of two that a looping bag stamped alike."""
    return min(
        pictures,
        key=lambda each: (abs(each.stamp_s - stamp_s) if stamp_s else 0, -each.time_s),
        default=None,
    )
