"""The one way to ground a phrase: parse it, build the scene graph, and run the machine."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from mmec.dialog.robot import Parsed
from mmec.geometry import Array
from mmec.memory.memory import Memory
from mmec.pointing.cues import POINTING
from mmec.reference.appearance import Appearance, appearances, described
from mmec.reference.describing import Describer
from mmec.reference.destinations import destination_in, find_spot
from mmec.reference.grounding import MAX_CANDIDATES, Grounding, Identity
from mmec.reference.inventory import Inventory, Thing
from mmec.reference.language import lexicon
from mmec.reference.language.expression import Expression, Kind, Referent
from mmec.reference.language.parser import Parser
from mmec.reference.name_fit import NameFit, load_name_weights
from mmec.reference.naming import Naming
from mmec.reference.picture import PictureGraph, Senses, Sight, with_regions
from mmec.reference.reasoning.graph import SceneGraph
from mmec.reference.reasoning.machine import FITS, Machine
from mmec.reference.reasoning.oracle import OracleGraph, Scene
from mmec.reference.reasoning.weights import load_weights
from mmec.reference.sets import find_all, gestures_for
from mmec.reference.settings import ReferenceSettings
from mmec.reference.spotter import LIKELY, UNMISTAKABLE, Spotter
from mmec.reference.words import Words
from mmec.regions.region import Region
from mmec.regions.siglip import TextEncoder
from mmec.runtime.settings import RuntimeSettings
from mmec.space.surfaces import Spot

_SURE = 0.6
_CONVINCING = 0.4  # Of all candidates together. Above it, a wider search seldom finds a better one.
_LIKELY_THINGS = 14
_LOOK_ALIKES = 3
_NEARLY = 0.3


class Grounder:
    """One thread at a time may ground. Any may parse.

    Without `embed`, SigLIP's text tower loads here when it is first needed.
    """

    def __init__(
        self,
        settings: ReferenceSettings,
        runtime: RuntimeSettings,
        embed: Callable[[str], Array] | None = None,
    ) -> None:
        self.weights = load_weights(settings.machine_weights)
        self.name_weights = load_name_weights()
        self.words = Words(settings.word_model, runtime)
        self.parser = Parser(self.words.kind_of, settings.parser_model)
        own = cache(lambda: TextEncoder(runtime, settings.feature_model))
        self.naming = Naming(
            settings.feature_model, self.words, embed or (lambda text: own().encode(text))
        )

    def in_scene(self, text: str, scene: Scene) -> Grounding:
        expression = self.parser.parse(text, scene.names())
        graph = OracleGraph(scene, self.words)
        return self._run(expression, graph, [each.id for each in scene.objects])

    def parsed(self, text: str, names: Collection[str]) -> Parsed:
        expression = self.parser.parse(text, names)
        return Parsed(
            expression.refers(names),
            any(each.is_deictic for each in expression.targets),
            expression.points_at_anchor,
            gestures_for(expression),
            destination_in(text, expression, self.parser, names),
        )

    def describe(
        self, sight: Sight, ids: Sequence[int], inventory: Inventory, memory: Memory
    ) -> str:
        """The phrase that singles one of the regions out, or the question that splits two."""
        regions = [each for key in ids for each in sight.regions if each.id == key]
        guesses = {each.guess for each in regions} - {""}
        # SigLIP is dear: of the objects that it has not seen, only look-alikes are worth the wait.
        others = [each for each in sight.regions if each.id not in ids and each.outlined]
        alike = [each for each in others if each.guess in guesses and not each.feature.any()]
        regions += [each for each in others if each.feature.any()] + alike[:_LOOK_ALIKES]
        things = inventory.things(regions)
        features = inventory.features(sight.frame, things)
        seen = appearances(sight.frame.image, [t.segment for t in things], features, self.naming)
        senses = Senses(inventory, memory, self.naming, self.words, self.name_weights)
        describer = Describer(PictureGraph(Sight(sight.frame), things, senses), seen, self.weights)
        if len(ids) == 1 and seen[0].colour and not seen[0].noun:
            # Any object may be "the red thing", and to see colours takes no SigLIP.
            things = inventory.things([regions[0], *others])
            seen = [seen[0], *[Appearance()] * len(others)]
            graph = PictureGraph(Sight(sight.frame), things, senses)
            if (by_colour := Describer(graph, seen, self.weights).describe(0)).unique:
                return by_colour.text
        return describer.question(0, 1) if len(ids) > 1 else describer.describe(0).text

    def find(
        self, text: str, sight: Sight, inventory: Inventory, memory: Memory
    ) -> tuple[Grounding, Sight, list[Region]]:
        """The candidates as objects of the scene, with their scores as prior, and their sight.

        Where the words ask for several objects, the candidates are just those.
        """
        expression = self.parser.parse(text, memory.names())
        deictic = any(each.is_deictic for each in expression.targets)
        at_spot = expression.place and expression.place.deictic and not deictic
        sight = sight.without_gesture() if at_spot else sight.as_pointed(deictic)
        ground = partial(self._candidates, inventory=inventory, memory=memory)
        grounding, regions = (
            find_all(expression, sight, ground) if expression.several else ground(expression, sight)
        )
        return grounding, sight, regions

    def find_place(
        self, words: str, sight: Sight, inventory: Inventory, memory: Memory
    ) -> tuple[Sight, Spot | None]:
        """The spot that words such as "next to the phone" name, and the sight that shows it."""

        def anchor(expression: Expression, seen: Sight) -> Region | None:
            grounding, regions = self._candidates(expression, seen, inventory, memory)
            return regions[0] if regions and not grounding.ambiguous else None

        return find_spot(self.parser.place(words, memory.names()), sight, inventory, anchor)

    def _candidates(
        self, expression: Expression, sight: Sight, inventory: Inventory, memory: Memory
    ) -> tuple[Grounding, list[Region]]:
        grounding, things = self.in_picture(expression, sight, inventory, memory)
        inventory.outline(sight.frame, [things[index] for index, _ in grounding.candidates])
        regions = [
            replace(things[index].region, prior=score).measured(sight.frame)
            for index, score in grounding.candidates
        ]
        return grounding, [described(sight.frame.image, r, self.naming) for r in regions]

    def in_picture(
        self, expression: Expression, sight: Sight, inventory: Inventory, memory: Memory
    ) -> tuple[Grounding, list[Thing]]:
        """The things are the grounding's objects. Models run only until the answer is sure."""
        frame, kinds = sight.frame, {step.kind for step in expression.steps}
        if sight.gesture and sight.gesture.score < POINTING and not expression.is_deictic:
            sight = sight.without_gesture()
        senses = Senses(inventory, memory, self.naming, self.words, self.name_weights)
        settled = True

        def among(things: Sequence[Thing]) -> tuple[Grounding, list[Thing]]:
            nonlocal settled
            things = with_regions(things, sight.regions) if expression.target else []
            graph = PictureGraph(sight, things, senses) if things else None
            out = [thing.segment.id in sight.excluded for thing in things]
            grounding = self._run(expression, graph, [thing.box for thing in things], out)
            if graph and expression.target:
                settled = all(fit.settled for fit in graph.names.values())
                if (
                    fit := graph.names.get(expression.target.name)
                ) and not expression.target.is_pointed_at:
                    grounding = _as_sure_as(fit, grounding)
            return grounding, things

        def sure(grounding: Grounding) -> bool:
            """A lesson's object, or the real thing that it is unlike, may not be among these."""
            clear = any(score > _SURE for _, score in grounding.candidates)
            return grounding.contested or (clear and settled)

        def convincing(grounding: Grounding) -> bool:
            return sum(score for _, score in grounding.candidates) > _CONVINCING

        if not expression.target or (kinds == {Kind.DEMONSTRATIVE} and sight.regions):
            return among([])
        names = _names(expression.target)
        spotter = Spotter(frame, names, inventory, memory)
        if expression.count != 1:  # Any object may be one more of them.
            things = spotter.beside(inventory.update(frame), LIKELY, search=True)
            return among([t for t in things if t.segment.outlined or any(map(t.may_be, names))])
        nouns = sorted(names - memory.names())
        # A plain name needs no view of the whole scene, which a moving person always changes.
        if kinds == {Kind.NAME}:
            known = [t for noun in nouns for t in inventory.sought(frame, noun)]
            known = list(dict.fromkeys([*known, *inventory.unchanged(frame)]))
            if described := [thing for thing in known if thing.described]:
                answer = among(spotter.beside(described, LIKELY, search=False))
                if sure(answer[0]):
                    return answer
            for search in False, True:
                spotted = spotter.beside([], UNMISTAKABLE, search)
                if spotted and sure((answer := among(spotted))[0]):
                    return answer
        # Nor do nouns that the detector knows, unless it is in doubt.
        by_noun = [inventory.seek(frame, noun) for noun in nouns]
        sought = list(dict.fromkeys(thing for each in by_noun for thing in each))
        pointed_out = sight.regions or not expression.is_deictic
        if by_noun and all(by_noun) and len(nouns) == len(names) and pointed_out:
            if Kind.COLOR in kinds:
                inventory.outline(frame, sought)
            first = _leading(sought, nouns[0]) if kinds == {Kind.NAME} else sought
            if convincing((answer := among(first))[0]) and not answer[0].dropped:
                return answer
        things = spotter.beside(inventory.update(frame), LIKELY, search=True)
        things.sort(key=lambda thing: -thing.segment.objectness)
        if Kind.COLOR in kinds:
            inventory.outline(frame, sought)
        things = list(dict.fromkeys([*sought, *things]))
        guessed = [thing for thing in things if thing in sought or any(map(thing.may_be, names))]
        # SigLIP is dear. It first checks the detector's guesses, if there is one for each noun.
        covered = all(any(thing.may_be(name) for thing in guessed) for name in names)
        plain = guessed and covered and not memory.names() & names
        if plain and convincing((answer := among(guessed))[0]):
            return answer
        things = [thing for thing in things if thing in guessed or thing.segment.outlined]
        # Parts and background get it only if the whole objects fail.
        if len(things) > _LIKELY_THINGS and kinds == {Kind.NAME}:
            name = expression.target.name
            if lexicon.meanings("name", name) and sure(
                (answer := among(things[:_LIKELY_THINGS]))[0]
            ):
                return answer
        return among(things)

    def _run(
        self,
        expression: Expression,
        graph: SceneGraph | None,
        objects: list[Identity],
        excluded: Sequence[bool] = (),
    ) -> Grounding:
        if not (expression.target and graph and objects):
            return Grounding(expression, objects, [], [], [])
        machine = Machine(graph, self.weights, expression.viewer)
        state = machine.run(expression.target)
        fitting = (state.fit >= FITS) & ~np.array(excluded or False)
        scores = machine.scores(state.times(fitting * 1.0))
        best = [i for i in np.argsort(-scores, kind="stable").tolist() if fitting[i]]
        candidates = [(i, float(scores[i])) for i in best if scores[i] >= 0.01 * scores[best[0]]]
        if expression.steps and not machine.trace:  # "This one", and nobody points.
            candidates = []
        return Grounding(
            expression, objects, candidates[:MAX_CANDIDATES], machine.trace, machine.dropped
        )


def _as_sure_as(fit: NameFit, grounding: Grounding) -> Grounding:
    """The machine shares its belief among the candidates, however badly the best fits its name."""
    found = [index for index, _ in grounding.candidates]
    total = sum(score for _, score in grounding.candidates)
    scale = min(float(fit.chances[found].max()) / total, 1) if found else 1
    return replace(
        grounding,
        candidates=[(index, scale * score) for index, score in grounding.candidates],
        contested=fit.misnamed in found and any(index in found for index in fit.namesakes),
    )


def _leading(things: Sequence[Thing], noun: str) -> list[Thing]:
    """Those that the detector scores nearly as high as the best. SigLIP is too dear for all."""
    best = max((thing.sought[noun] for thing in things), default=0)
    return [thing for thing in things if thing.sought[noun] > _NEARLY * best]


def _names(target: Referent) -> set[str]:
    """Each object's noun, or "" for one that has none and is not pointed at."""
    referents = [target, *(anchor for step in target.walk() for anchor in step.landmarks)]
    return {r.name for r in referents if r.name or not (r.viewer or r.is_pointed_at)}
