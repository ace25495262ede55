"""Labelled clips through the live graph, with an outside node as the person."""

from collections.abc import Iterator, Sequence

from mmec.benchmarks.speed import Row, key_frame
from mmec.evaluation.cases import Case
from mmec.evaluation.key_frames import Snapshot
from mmec.media.encodings import decode_image
from mmec.msg import Regions
from mmec.nodes.adapters.graph_client import observed, private_graph
from mmec.testing.scripted_person import ScriptedPerson


def clips(cases: Sequence[Case], device: str) -> Iterator[Row]:
    """Each clip is a graph's `source`. The person says no until the target is shown."""
    found = 0
    for case in cases:
        tries = _tries(case, device)
        found += tries > 0
        yield Row(f"{case.path.name}: right at try (0: not in three)", tries, "")
    yield Row(f"right within three tries, of {len(cases)}", found, "clips")


def _tries(case: Case, device: str) -> int:
    assert case.target and case.line.u1 and case.line.u2
    key = key_frame(case)
    with observed(private_graph({"source": str(case.path), "device": device})) as observer:
        observer.record(Regions, "regions")
        person = ScriptedPerson(observer, key.image)
        observer.wait_until_listening()
        observer.say(case.line.u1)
        observer.spin(max(key.stamp_s, 0.3))  # The clip plays; speak at the gesture's height.
        observer.say(case.line.u2)
        observer.spin(5, lambda: observer.state.heard == 2)
        if not person.wait_for_question():
            return 0
        # The target's box holds in the key frame, and the camera may have moved since.
        seen = decode_image(observer.messages("regions")[-1].image)
        correction = person.answer(Snapshot.of(key.image).carry(case.target, seen))
        return int(correction.tries) if correction else 0
