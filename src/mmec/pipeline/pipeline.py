"""Corrections and whole conversations on a photo, video or bag, through the graph's own dialog."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mmec.correction.candidates import Candidate
from mmec.correction.meaning import CORRECTABLE, Act
from mmec.errors import InputError
from mmec.geometry import transformed
from mmec.media.stream import Excerpt
from mmec.pipeline.local_robot import FrameSample, own
from mmec.pipeline.messages import Message
from mmec.pipeline.models import Models
from mmec.pipeline.playback import Playback
from mmec.pipeline.recording import Recording
from mmec.pointing.sampling import Strategy

_WHOLE = Excerpt()


@dataclass(frozen=True)
class Result:
    """`label` is None where there is no correction, and empty for "pick that up".

    Each candidate's `box` and `point` are in the camera's own image and optical frame.
    `Candidate.frame` indexes `samples`, whose frames stand upright.
    """

    label: str | None
    pointing: bool
    candidates: Sequence[Candidate] = ()
    samples: Sequence[FrameSample] = ()


class Pipeline(Models):
    def correct(
        self, path: Path, u1: str | None = None, u2: str | None = None, excerpt: Excerpt = _WHOLE
    ) -> Result:
        """Resolve `u2` against `u1`. Without them, take the first in a bag or sound track."""
        recording = Recording(self, path, excerpt, listen=u2 is None)
        if u2 is None:
            u1, u2 = self.spoken_pair(recording)
        playback = Playback(self, recording, Strategy(self.preset.pointing.strategy))
        playback.correct(u1, u2)
        return result_of(playback, recording, u1, u2)

    def replay(
        self, path: Path, say: Sequence[str] = (), excerpt: Excerpt = _WHOLE
    ) -> list[Message]:
        """What the graph would publish. Without lines to `say`, the recording's own words count."""
        recording, messages = Recording(self, path, excerpt, listen=not say), list[Message]()
        if not (say or recording.utterances):
            raise InputError(f"Nobody speaks in {path}: give the words to say.")
        strategy = Strategy(self.preset.pointing.strategy)
        Playback(self, recording, strategy, messages.append).converse(say)
        return messages

    def spoken_pair(self, recording: Recording) -> tuple[str, str]:
        """The first correction and its command, else the first two utterances."""
        chosen = [(each.stamp_s, each.command) for each in recording.choices if each.command]
        spoken = [(each.stamp_s, each.text) for each in recording.utterances]
        texts = [text for _, text in sorted([*spoken, *chosen])]
        if len(texts) < 2:
            raise InputError(
                f"{recording.path} holds fewer than two utterances: give both U1 and U2."
            )
        command = texts[0]
        for text in texts[1:]:
            meaning = self.corrector.read(command, text, False)
            if meaning.act is Act.CORRECTION or meaning.corrects:
                return command, text
            command = text if meaning.act in CORRECTABLE else command
        return texts[0], texts[1]


def result_of(
    playback: Playback, recording: Recording, u1: str | None, u2: str, cluster_iou: float = 0.5
) -> Result:
    """What the dialog came to believe first, once `playback` has had the correction."""
    meaning = playback.robot.meanings.get(u2)
    if not (u1 and meaning and (meaning.act is Act.CORRECTION or meaning.corrects)):
        return Result(None, recording.pointing)
    if not playback.robot.beliefs:
        return Result(meaning.label or "", recording.pointing)
    belief = playback.robot.beliefs[0]
    samples, candidates = [own(each) for each in belief.samples], []
    for each in belief.candidates(cluster_iou):
        mount, point = samples[each.frame].frame.mount, each.region.point
        point = None if point is None else transformed(mount.matrix, point)
        candidates.append(replace(each, box=mount.own_box(each.box), point=point))
    return Result(belief.label, recording.pointing, candidates, samples)
