"""Many corrections on one graph, while its nodes are killed at random."""

import sys
import time
from collections import Counter
from collections.abc import Iterator
from itertools import count as counted
from itertools import islice
from random import Random

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from std_msgs.msg import String
from tqdm import tqdm

from mmec.benchmarks.speed import Row, demo_case, key_image
from mmec.benchmarks.speed_graph import memory_mb
from mmec.msg import DialogState
from mmec.nodes.adapters.graph_client import GraphClient, observed, private_graph
from mmec.nodes.common.convert import image_message, seconds
from mmec.testing.scripted_person import CORRECTION, ScriptedPerson
from mmec.testing.warps import moved_box, swayed

_KILL_SHARE = 0.03
_RECOVERY_S, _DURATION_S = 60.0, 1800.0


def soak(count: int | None, device: str) -> Iterator[Row]:
    """The person keeps pointing, and the camera turns to and fro.

    A kill comes before the correction, or during its question. Without a `count` of corrections,
    it lasts half an hour.
    """
    case, random = demo_case(), Random(0)
    assert case.target
    tally: Counter[str] = Counter()
    memory, recoveries_s = [], [0.0]
    began_s = time.monotonic()
    with observed(private_graph({"source": "topic", "device": device})) as observer:
        observer.record(DiagnosticArray, "/diagnostics")
        person = ScriptedPerson(observer, image := key_image(case))
        person.pack = lambda header, _: image_message(
            header, swayed(image, seconds(header.stamp))[0]
        )
        with person.camera():
            observer.wait_until_listening()
            for number in tqdm(islice(counted(), count), total=count, disable=None):
                if not count and time.monotonic() - began_s > _DURATION_S:
                    break
                observer.log.clear()
                command, kill = f"bring me forky {number}", random.random() < _KILL_SHARE
                person.say(command)
                for step in random.sample(["correct", "kill"], 2):
                    if step == "correct":
                        person.say(CORRECTION)
                        person.wait_for_question()
                    elif kill:
                        recoveries_s.append(_kill_one(observer, random))
                person.answer(
                    moved_box(case.target, swayed(image, seconds(observer.state.picture_stamp))[1])
                )
                published = len(observer.messages("correction"))
                commands = [message.data for message in observer.messages("command")]
                told = CORRECTION in commands or any(
                    line.data.startswith("Sorry") for line in observer.messages("speech")
                )
                tally["published"] += published == 1
                tally["published twice"] += published > 1
                tally["dropped by a kill, and told or passed on"] += not published and kill and told
                lost = not published and not (kill and told)
                tally["lost"] += lost
                if lost:
                    lines = [f"{t}: {m.data}" for _, t, m in observer.log if isinstance(m, String)]
                    print(f"Correction {number} was lost:", *lines, sep="\n  ", file=sys.stderr)
                tally["commands lost or doubled"] += commands.count(command) != 1
                memory.append(memory_mb(observer))
    yield Row("duration", (time.monotonic() - began_s) / 60, "min")
    yield from (Row(what, number, f"of {len(memory)}") for what, number in tally.items())
    yield Row(f"slowest recovery of {len(recoveries_s) - 1} kills", max(recoveries_s), "s")
    for part, sizes in enumerate(np.array_split(memory, min(4, len(memory))), 1):
        yield Row(f"memory (PSS), quarter {part}", float(np.median(sizes)), "MB")


def _kill_one(observer: GraphClient, random: Random) -> float:
    """Returns the seconds until the new process is part of a graph that is ready."""
    running, began_s = observer.processes.running, time.monotonic()
    node = random.choice(sorted(running))
    victim = running[node]
    victim.kill()
    observer.spin(_RECOVERY_S, lambda: running[node] is not victim)
    before, name = len(observer.messages("/diagnostics")), f"{observer.get_namespace()}/{node}"

    def reported() -> bool:
        reports = observer.messages("/diagnostics")[before:]
        return sum(status.name == name for each in reports for status in each.status) > 1

    observer.spin(_RECOVERY_S, reported)
    observer.spin(_RECOVERY_S, lambda: observer.state.state != DialogState.STARTING)
    return time.monotonic() - began_s
