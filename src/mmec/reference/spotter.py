"""Looking for learned objects by their colours: it is quick, and finds what a survey overlooks."""

from collections.abc import Iterable, Sequence

from mmec.media.stream import Frame
from mmec.memory.memory import Memory
from mmec.reference.inventory import Inventory, Thing
from mmec.regions.survey import TWIN_IOU

LIKELY, UNMISTAKABLE = 0.62, 0.85
"""How like what was taught a spotted thing must be to join the survey's, and to spare a survey."""


class Spotter:
    """For those of `names` that have been taught, in one picture."""

    def __init__(
        self, frame: Frame, names: Iterable[str], inventory: Inventory, memory: Memory
    ) -> None:
        self._frame, self._memory, self._inventory = frame, memory, inventory
        crops = {name: memory.newest_crop(name) for name in sorted(memory.names() & set(names))}
        self._inventories = {name: inventory.like(crop) for name, crop in crops.items() if crop}

    def beside(self, known: Sequence[Thing], least: float, search: bool) -> list[Thing]:
        """`known`, and the other things that are at least so like what was taught.

        Without `search`, only those that were spotted earlier and have not moved.
        """
        things, frame = list(known), self._frame
        for name, inventory in self._inventories.items():
            for thing in inventory.update(frame) if search else inventory.unchanged(frame):
                new = all(thing.box.iou(other.box) < TWIN_IOU for other in things)
                if (
                    new
                    and self._memory.likeness(name, self._inventory.looks(frame.image, [thing]))
                    >= least
                ):
                    things.append(thing)
        return things
