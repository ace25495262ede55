"""The models that the graph's nodes hold, in one process. Each loads when it is first needed."""

from functools import cached_property

from mmec.correction.corrector import Corrector
from mmec.memory.looks import LookEncoder
from mmec.memory.memory import Memory
from mmec.memory.store import Store, named_store, user_store
from mmec.pipeline.presets import PRESETS, Preset
from mmec.pointing.tracker import Tracker
from mmec.reference.grounder import Grounder
from mmec.regions.finder import RegionFinder
from mmec.runtime.settings import RuntimeSettings

_AUTO = RuntimeSettings()


class Models:
    """Without a `store`, learned objects are in the one that the preset or `MMEC_STORE` names."""

    def __init__(
        self,
        preset: Preset = PRESETS["default"],
        runtime: RuntimeSettings = _AUTO,
        store: Store | None = None,
    ) -> None:
        self.preset, self.runtime, self._store = preset, runtime, store

    @cached_property
    def tracker(self) -> Tracker:
        return Tracker(self.preset.pointing, self.runtime.threads)

    @cached_property
    def finder(self) -> RegionFinder:
        return RegionFinder(self.preset.regions, self.runtime)

    @cached_property
    def corrector(self) -> Corrector:
        return Corrector(self.preset.correction, self.runtime)

    @cached_property
    def grounder(self) -> Grounder:
        return Grounder(self.preset.reference, self.runtime)

    @cached_property
    def memory(self) -> Memory:
        settings = self.preset.reference
        store = self._store or Store(
            user_store(settings.store) if settings.store else named_store()
        )
        return Memory(store, LookEncoder(settings.look_model, self.runtime))
