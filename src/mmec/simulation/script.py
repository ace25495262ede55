"""What the person says, and when."""

from dataclasses import dataclass

from numpy.random import Generator

from mmec.media.stream import Utterance
from mmec.simulation.scene import Scene

FIRST_S = 0.1
ANSWER_DELAY_S = 3.0
"""From a correction to its recorded "yes": time for a robot to ask."""

COMMANDS = (
    "point at {}",
    "bring me {}",
    "can you hand me {}",
    "where is {}",
    "please put {} away",
    "show me {}",
    "take {} to the kitchen",
    "I need {}",
)
CORRECTIONS = (
    "no, I meant this one",
    "no, this one",
    "not that one, this one here",
    "wrong one, it is over there",
    "that's not it, I mean that one",
    "no, look where I am pointing",
)
DESCRIPTIONS = ("no, the {} one", "no, I meant the {} one over there", "not that, this {} one")
NEW_COMMANDS = (
    "now turn off the light",
    "and then close the door",
    "what time is it",
    "go back to your charger",
    "also bring me the {}",
    "then put the {} on the shelf",
)
NICKNAMES = ("Bruno", "Zippy", "wobbles", "Momo", "the gizmo", "my Trixi", "the flurb", "Otto")
WRONG_NAMES = ("rocket", "turtle", "camera", "pillow", "trumpet", "sandwich")


@dataclass(frozen=True)
class Choice:
    """At `stamp_s` the robot's own stack reports that it took object `id` for `command`."""

    stamp_s: float
    id: int
    command: str = ""


@dataclass(frozen=True)
class Script:
    """`label` is None where `u2` is no correction.

    `answers` follow the two utterances; with None, a correction gets its "yes" a little later.
    """

    u1: str
    u2: str
    u2_s: float
    label: str | None
    tags: list[str]
    answers: tuple[Utterance, ...] | None = None
    choices: tuple[Choice, ...] = ()

    @property
    def utterances(self) -> list[Utterance]:
        yes = [Utterance("yes", self.u2_s + ANSWER_DELAY_S)] if self.label else []
        answers = yes if self.answers is None else self.answers
        said = [Utterance(self.u1, FIRST_S), Utterance(self.u2, self.u2_s), *answers]
        return sorted(said, key=lambda utterance: utterance.stamp_s)


def random_script(scene: Scene, corrects: bool, rng: Generator) -> Script:
    target, manner = scene.things[0], scene.actor.manner
    phrases = {
        "known-name": f"the {target.name}",
        "unknown-name": str(rng.choice(NICKNAMES)),
        "misleading-name": f"the {rng.choice(WRONG_NAMES)}",
    }
    times = {
        "speech-before": rng.uniform(0.3, manner.start_s),
        "speech-during": rng.uniform(manner.hold[0] + 0.3, manner.hold[1]),
        "speech-after": manner.hold[1] + rng.uniform(0.2, 1.0),
    }
    naming, timing = str(rng.choice(list(phrases))), str(rng.choice(list(times)))
    u1 = str(rng.choice(COMMANDS)).format(phrases[naming])
    if not corrects:
        u2 = str(rng.choice(NEW_COMMANDS)).format(scene.things[-1].name)
        return Script(u1, u2, times[timing], None, ["no-correction", timing])
    described = target.color is not None and rng.random() < 0.3
    u2 = str(rng.choice(DESCRIPTIONS if described else CORRECTIONS)).format(target.color)
    label = phrases[naming].removeprefix("the ").removeprefix("my ")
    return Script(u1, u2, times[timing], label, [naming, timing, *["described"] * described])
