"""Corrections that point at a landmark, "no, the one left of this", without the graph."""

import re
from functools import cached_property

from mmec.memory.looks import LookEncoder
from mmec.memory.memory import Memory
from mmec.memory.store import Store, named_store
from mmec.reference.grounder import Grounder, as_regions
from mmec.reference.inventory import Inventory, OwnVision
from mmec.reference.language.grammar import ANY_RELATION
from mmec.reference.picture import Sight
from mmec.reference.settings import ReferenceSettings
from mmec.regions.finder import RegionFinder
from mmec.regions.region import Region
from mmec.runtime.settings import RuntimeSettings


class Indirect:
    def __init__(self, runtime: RuntimeSettings) -> None:
        self._runtime, self._settings = runtime, ReferenceSettings()

    @cached_property
    def _grounder(self) -> Grounder:
        return Grounder(self._settings, self._runtime)

    def regions(self, correction: str, sight: Sight, finder: RegionFinder) -> list[Region] | None:
        """What may be meant, with the machine's scores as prior; None if it is pointed at."""
        if not re.search(ANY_RELATION, correction, re.IGNORECASE):  # Then no model need load.
            return None
        memory = Memory(Store(named_store()), LookEncoder(self._settings.look_model, self._runtime))
        expression = self._grounder.parser.parse(correction, memory.names())
        if not expression.points_at_anchor:
            return None
        inventory = Inventory(OwnVision(finder), memory.encoder)
        grounding, things = self._grounder.in_picture(expression, sight, inventory, memory)
        return as_regions(grounding, things)
