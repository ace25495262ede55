"""Labelled clips through the live graph, with an outside node as the person, and through replay."""

from collections.abc import Iterator, Sequence

from mmec.benchmarks.speed import Row, key_frame
from mmec.dialog.robot import State
from mmec.evaluation.cases import Case
from mmec.evaluation.key_frames import Snapshot
from mmec.evaluation.outcome import MAIN_IOU
from mmec.geometry import Box, Image
from mmec.media.encodings import decode_image
from mmec.media.stream import Excerpt, Frame
from mmec.nodes.adapters.graph_client import observed, private_graph
from mmec.nodes.common.convert import roi_box
from mmec.pipeline.local_robot import own
from mmec.pipeline.pipeline import Pipeline
from mmec.pipeline.playback import Playback
from mmec.pipeline.recording import Recording
from mmec.pointing.sampling import Strategy
from mmec.srv import Look
from mmec.testing.scripted_person import ScriptedPerson

_TRIES = 3


def clips(pipeline: Pipeline, cases: Sequence[Case], device: str) -> Iterator[Row]:
    """Each clip is a graph's `source`. The person says no until the target is shown."""
    found = agreed = 0
    for case in cases:
        key = key_frame(case)
        tries, replayed = _live(case, key, device), _replayed(pipeline, case, key)
        found, agreed = found + (tries > 0), agreed + (tries == replayed)
        yield Row(f"{case.path.name}: right at try (0: not in three)", tries, "")
        yield Row("  in replay", replayed, "")
    yield Row(f"right within three tries, of {len(cases)}", found, "clips")
    yield Row("at the same try as in replay", agreed, "clips")


def _is_target(case: Case, key: Frame, box: Box, image: Image) -> bool:
    """The target's box holds in the key frame, and the camera may have moved since."""
    assert case.target
    return box.iou(Snapshot.of(key.image).carry(case.target, image)) > MAIN_IOU


def _live(case: Case, key: Frame, device: str) -> int:
    assert case.line.u1 and case.line.u2
    with observed(private_graph({"source": str(case.path), "device": device})) as client:
        person, look = (
            ScriptedPerson(client, key.image),
            client.create_client(Look, "pointing/look"),
        )
        client.wait_until_listening()
        client.say(case.line.u1)
        client.spin(max(key.stamp_s, 0.3))  # The clip plays; speak at the gesture's height.
        client.say(case.line.u2)
        client.spin(5, lambda: client.state.heard == 2)
        for tries in range(1, _TRIES + 1):
            if not person.wait_for_question():
                break
            reply = look.call_async(Look.Request(stamp=client.state.picture_stamp))
            client.spin(5, reply.done)
            image = decode_image(reply.result().frame.image)
            if _is_target(case, key, roi_box(client.state.roi), image):
                person.say("yes")
                return tries * client.spin(2, lambda: client.messages("correction"))
            person.say("no")
    return 0


def _replayed(pipeline: Pipeline, case: Case, key: Frame) -> int:
    assert case.line.u1 and case.line.u2
    recording, topics = Recording(pipeline, case.path, Excerpt()), list[str]()
    strategy = Strategy(pipeline.preset.pointing.strategy)
    playback = Playback(pipeline, recording, strategy, lambda m: topics.append(m["topic"]))
    dialog = playback.dialog
    playback.say(case.line.u1)
    playback.wait(max(key.stamp_s, 0.3))
    playback.say(case.line.u2)
    for tries in range(1, _TRIES + 1):
        playback.until(lambda: not dialog.busy and dialog.state is not State.AWAITING_POINTING)
        if not (question := dialog.question):
            break
        right = _is_target(case, key, question.region.box, own(question.sample).frame.image)
        playback.say("yes" if right else "no")
        if right:
            playback.until(lambda: not dialog.busy)
            return tries * ("correction" in topics)
    return 0
