"""From words, a gesture and what is ruled out, to a belief about which object is meant."""

import math
from functools import partial
from statistics import mode

from mmec.correction.meaning import Resolution
from mmec.dialog import sets
from mmec.dialog.context import Context, Ended
from mmec.dialog.request import Request
from mmec.dialog.robot import Belief, Outcome, Parsed, Query, Sample
from mmec.dialog.weighing import steered, weighed
from mmec.regions.region import Region

# How long to wait for another node.
_PARSING_S, _RESOLVING_S, _GROUNDING_S = 0.5, 8.0, 60.0
LOCATING_S = 10.0
_PLAIN_CORRECTION = "no, this one"


class Failed(Ended):
    """Another node did not answer."""

    def __init__(self) -> None:
        super().__init__(Outcome.ABORTED, "Sorry, I could not work that out.")


class Search:
    """`refused` is the attempt's own list, which grows. `waiting` is true while the person's turn
    lasts, and `ambiguous` if the last words fitted several objects. A gesture was last taken
    at `paired_s`. `knew_name` is true if the words found objects under the command's own name."""

    def __init__(self, context: Context, request: Request, refused: list[int]) -> None:
        self._context, self._robot, self._request = context, context.robot, request
        self._refused = refused
        self._tried: set[int] = set()
        self._spoken_s, self._prompted = request.spoken_s, False
        self._label = request.lesson or request.meaning.label or ""
        self._at_anchor = False
        self._count = 2 if request.meaning.several else 1  # Of gestures.
        self.waiting = self.ambiguous = self.knew_name = False
        self.paired_s = -math.inf

    async def begin(self) -> Belief | None:
        """The belief that the words give without a gesture; None if one is needed."""
        context, request, meaning = self._context, self._request, self._request.meaning
        if request.opening is not None:
            self.ask_to_point(request.opening)
            return None
        await context.until(lambda: not request.command.choosing, LOCATING_S)
        if meaning.toward and not meaning.deictic and (belief := await self._by_direction()):
            return belief
        if not meaning.wanted:
            return None
        parsed: Parsed | None = await context.call(
            partial(self._robot.parse, meaning.wanted), _PARSING_S
        )
        self._at_anchor = bool(parsed and parsed.points_at_anchor)
        if meaning.several and parsed:
            self._count = max(parsed.gestures, 2)
        if meaning.deictic or (parsed and parsed.deictic) or self._person_points():
            return None
        belief = await self._by_words()
        if self._person_points():  # They have begun to meanwhile.
            return None
        if not belief and request.goal and not request.kept:
            raise Ended(Outcome.EXHAUSTED, f"I don't see {meaning.wanted}.")
        if not belief:
            self.ask_to_point("I can't tell which. Please point at the one you mean.")
        return belief

    async def by_gesture(self) -> Belief:
        while True:
            hold_id = await self._await_hold()
            if self._count > 1:
                if together := await self._by_gestures(hold_id):
                    return together
                self.ask_to_point("I missed that. Please point at each of them in turn.")
                continue
            self._tried.add(hold_id)
            self.paired_s = self._context.now()
            samples = await self._context.pointed_at(hold_id)
            if samples and not any(sample.regions for sample in samples):
                self._context.holds.dismiss(hold_id)  # An earlier one may be the real gesture.
                continue
            self._context.holds.spend(hold_id)
            if not samples:
                self.ask_to_point("I missed that. Please point again.")
            elif not self._at_anchor:
                return await self._resolved(samples, hold_id)
            elif belief := await self._by_words(hold_id, samples[-1]):  # "The one left of this."
                return belief
            else:
                self.ask_to_point("I see nothing like that. Please point at the object itself.")

    async def renewed(self, belief: Belief) -> Belief | None:
        """If its gesture's objects have been found anew, as they are after a node's restart."""
        direct = belief.hold_id and not belief.sets
        samples = self._robot.pointed_at(belief.hold_id) if direct else []
        if not samples or samples[-1] is belief.samples[-1]:
            return None
        return await self._resolved(samples, belief.hold_id)

    def ask_to_point(self, line: str) -> None:
        if line and self._context.blind:
            line = "I cannot see: my camera sends no picture."
        if line:
            self._context.say(line)
        self._spoken_s, self._prompted = self._context.now(), True
        self._at_anchor = False  # If the person has to point again, it is at the object itself.

    @property
    def pairing(self) -> bool:
        return self.waiting and not self._prompted

    def new_gesture(self) -> int | None:
        return self._context.holds.unused(self._request.spoken_s)

    def gesture_has_come(self) -> bool:
        """Whether the person has pointed anew. If so, `by_gesture` takes that."""
        hold_id = self.new_gesture()
        if hold_id:
            self.ask_to_point("")
        return bool(hold_id)

    def _person_points(self) -> bool:
        request = self._request
        heeded = request.utterance and not request.meaning.several
        return bool(heeded) and self._context.holds.any_with(request.spoken_s)

    def _paired(self) -> int | None:
        return self._context.holds.choose(self._spoken_s, self._context.now(), self._tried)

    async def _await_hold(self) -> int:
        context, settings = self._context, self._context.settings
        # Where nobody has said that they point, a hand at rest is no answer.
        unasked = self._request.opening is not None

        def hold() -> int | None:
            newest = self.new_gesture()
            return (
                newest
                if unasked or (newest and (self._tried or self._prompted))
                else self._paired()
            )

        hold_id = hold()
        self.waiting = not hold_id
        if not (hold_id or self._prompted):
            hold_id = await context.until(hold, self._spoken_s + settings.after_s - context.now())
            if not (hold_id := hold_id or hold()):
                self.ask_to_point("Please point at the one you mean.")
        hold_id = hold_id or await context.until(hold, self._request.patience_s(settings))
        self.waiting = False
        if not hold_id:
            raise Ended(Outcome.TIMED_OUT, "I'll leave it for now.")
        return hold_id

    async def _by_gestures(self, first: int) -> Belief | None:
        """One gesture for each object or, for "both of those", one for them all."""
        context, words = self._context, self._request.meaning.wanted
        holds = await sets.gestures(context, self._spoken_s, self._count) or [first]
        self._tried.update([first, *holds])
        self.paired_s = context.now()
        context.holds.spend(holds[-1])
        if len(holds) == 1:
            pointed = await context.pointed_at(holds[0])
            return await self._by_words(holds[0], pointed[-1]) if pointed and words else None
        samples = await sets.one_each(context, words, holds)
        scores = [[region.prior for region in sample.regions] for sample in samples]
        choices = sets.likeliest(samples)
        return Belief(self._label, samples, scores, sets=choices) if choices else None

    async def _resolved(self, samples: list[Sample], hold_id: int) -> Belief:
        request, resolutions = self._request, []
        for sample in samples:
            # A new name says nothing of how the object looks.
            if request.lesson or not request.meaning.label or hold_id < 0:
                priors = tuple(region.prior for region in sample.regions)
                resolutions.append(Resolution(self._label, priors))
                continue
            words = request.command.text, request.utterance or _PLAIN_CORRECTION
            resolution: Resolution | None = await self._context.call(
                partial(self._robot.resolve, *words, sample), _RESOLVING_S
            )
            if not resolution:
                raise Failed
            resolutions.append(resolution)
        scores = [
            await self._weighed(sample, list(resolution.scores), hold_id < 0)
            for sample, resolution in zip(samples, resolutions, strict=True)
        ]
        label = mode(each.label for each in resolutions)
        renamed = request.meaning.label and request.meaning.label not in request.command.text
        self.ambiguous = False
        return Belief(self._label if renamed else label, samples, scores, max(hold_id, 0))

    async def _weighed(self, sample: Sample, scores: list[float], tapped: bool) -> list[float]:
        command = self._request.command
        groups = [self._refused, command.chosen, [] if command.chosen else command.guessed]
        if tapped or not (ids := [each for group in groups for each in group]):
            return scores
        known: Sample | None = sample
        if not all(map(sample.region, ids)):  # Their parts may be among the regions.
            known = await self._context.call(
                partial(self._robot.locate, ids, within=sample), LOCATING_S
            )

        def regions(group: list[int]) -> list[Region]:
            found = (sample.region(each) or (known and known.region(each)) for each in group)
            return [each for each in found if each]

        return weighed(sample.regions, scores, *map(regions, groups))

    async def _by_words(self, hold_id: int = 0, pointed: Sample | None = None) -> Belief | None:
        command = self._request.command
        # "The other one" is not the robot's choice. Without word of that, it is not mmec's.
        excluded = [*self._refused, *(command.chosen or command.guessed)]
        several = self._request.meaning.several
        excluded = [] if several else excluded  # "Both" includes what was chosen or shown.
        for words in self._wordings():
            query = Query(words, max(hold_id, 0), pointed, excluded, correcting=True)
            if not (found := await self._context.ground(query, _GROUNDING_S)):
                raise Failed
            if found.sample.regions:
                self.ambiguous, self.knew_name = found.ambiguous, self._label in words
                scores = [region.prior for region in found.sample.regions]
                together = found.count > 1 and bool(several or self._request.goal)
                self._count = max(self._count, found.count * together)
                return Belief(self._label, [found.sample], [scores], sets=[found.meant] * together)
        return None

    def _wordings(self) -> list[str]:
        """The robot may not know the name that it got wrong: "the red forky" is "the red one"."""
        request, wanted = self._request, self._request.meaning.wanted
        nameless = wanted.replace(self._label, "one") if self._label else wanted
        carried_over = self._label not in request.utterance and request.utterance
        telling = len(nameless.split()) > 2 and nameless != wanted
        return [wanted, nameless] if carried_over and telling else [wanted]

    async def _by_direction(self) -> Belief | None:
        request, command = self._request, self._request.command
        origin = request.shown or [0, *(command.chosen or command.guessed)][-1]
        if not origin:
            return None
        sample: Sample | None = await self._context.call(
            partial(self._robot.locate, [origin, *request.earlier], survey=True), _GROUNDING_S
        )
        if not (sample and (shown := sample.region(origin))):
            return None
        scores = steered(sample.regions, shown, request.meaning.toward, request.earlier)
        scores = await self._weighed(sample, scores, False)
        return Belief(self._label, [sample], [scores])
