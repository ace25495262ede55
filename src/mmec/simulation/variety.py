"""Makes a scene less tidy: the room, the way of pointing, idle hands, and the depth camera."""

from dataclasses import replace

from numpy.random import Generator

from mmec.geometry import unit
from mmec.simulation.actor import IDLE_ARMS, Actor, Manner
from mmec.simulation.depth import DepthFlaws
from mmec.simulation.furnishing import furnished
from mmec.simulation.scene import Scene
from mmec.simulation.things import Catalog

_LARGEST_CARRIED_M = 0.1  # Its radius.


def varied(scene: Scene, catalog: Catalog, rng: Generator) -> Scene:
    """The camera, the objects, where people stand and their errors of aim stay as they are."""
    manner, tags = _style(scene.actor.manner, rng)
    actor = _idle(replace(scene.actor, manner=manner), catalog, rng)
    tags = tags * (actor.action == "pointing") + ["holding"] * bool(actor.carries)
    second = scene.bystander and replace(_idle(scene.bystander, catalog, rng), carries=None)
    taken = [each.place for each in (actor, second) if each] + [t.center for t in scene.things]
    scene = replace(
        scene,
        room=furnished(scene.room, taken, rng),
        actor=actor,
        bystander=second,
        depth_flaws=DepthFlaws.random(rng),
        tags=[*scene.tags, "varied", *tags],
    )
    if second and len(scene.things) > 1 and actor.action == "pointing" and rng.random() < 0.5:
        number = int(rng.integers(1, len(scene.things)))
        return second_pointer(scene, second, number, manner.start_s + rng.uniform(-0.3, 1.5))
    return scene


def second_pointer(scene: Scene, person: Actor, number: int, start_s: float) -> Scene:
    """`person` is the second one, and starts to point at object `number` at `start_s`."""
    goal = scene.things[number].center
    heading = unit((goal - person.place) * (1, 1, 0))
    manner = replace(person.manner, start_s=start_s)
    person = replace(person, action="pointing", goal=goal, heading=heading, manner=manner)
    return replace(scene, bystander=person, tags=[*scene.tags, "second-pointer"])


def _style(manner: Manner, rng: Generator) -> tuple[Manner, list[str]]:
    tags = []
    if rng.random() < 0.25:
        manner = replace(manner, fist=rng.uniform(0, 0.25), roll=rng.uniform(0, 2))
        tags.append("open-hand")
    if rng.random() < 0.25:
        manner = replace(manner, stretch=rng.uniform(0.62, 0.85), sag=rng.uniform(0.9, 1.4))
        tags.append("lazy")
    return manner, tags


def _idle(actor: Actor, catalog: Catalog, rng: Generator) -> Actor:
    """The free hand does something, and both do if the person only rests."""
    free = "L" if actor.manner.side == "R" else "R"
    sides = "LR" if actor.action == "resting" else free
    idle = {side: str(rng.choice(list(IDLE_ARMS))) for side in sides if rng.random() < 0.6}
    if rng.random() < 0.25:
        things = (catalog.make(str(name), rng) for name in rng.permutation(catalog.names))
        if carried := next((each for each in things if each.radius < _LARGEST_CARRIED_M), None):
            return replace(actor, idle=idle | {free: "carrying"}, carries=carried)
    return replace(actor, idle=idle)
