"""The second paper's set-up, simulated: objects on the floor, a speaker, a gesture and a command.

The wording is model-written. Training sees the YCB objects and one half of it; the test has other
objects and the other half. A case is kept only if plain geometry gives it one clear answer.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mmec.geometry import Array, unit

# The name, another word for it, and the shape.
_YCB = (
    "cracker box/carton/boxy, soup can/tin/cylindrical, mustard bottle/bottle/tall, banana/fruit/"
    "curved, apple/fruit/round, bowl/dish/round, mug/cup/cylindrical, plate/dish/flat, fork/utensil"
    "/long, spoon/utensil/long, knife/blade/long, spatula/turner/flat, power drill/tool/irregular, "
    "scissors/shears/flat, screwdriver/tool/long, hammer/mallet/long"
)
_TOYS = (
    "rabbit/bunny/irregular, dinosaur/dino/tall, airplane/plane/long, duck/duckling/round, dragon/"
    "creature/curved, pony/horse/tall, truck/lorry/boxy, gnome/dwarf/conical, yo-yo/yoyo/round, "
    "tambourine/instrument/flat, submarine/sub/long, tractor/vehicle/boxy, hippo/hippopotamus/"
    "round, snowman/snow man/tall, harmonica/instrument/flat, unicorn/animal/irregular"
)
_COLORS = ("red", "blue", "green", "yellow", "black", "white", "purple", "gray")
_SIZES = ("small", "medium", "large")
_WORDING = {  # for training; for the test
    "command": "pick up {}|grab {}|{}; could you fetch {} for me|Hand me {}.|i'd like {} please"
    "|robot bring {} here|WHERE IS {}",
    "this": "this {}|that {}; this {} here|that {} over there|the {} I'm pointing at",
    "left": "left of|to the left of; on the left of|on the left-hand side of|just left of",
    "right": "right of|to the right of; on the right of|on the right side of|directly right of",
    "front": "in front of; just in front of|that is in front of|sitting in front of",
    "back": "behind; right behind|at the back of|which is behind",
    "near": "beside|near; next to|close to|adjacent to|by",
    "between": "between {} and {}; in between {} and {}|lying between {} and {}",
    "ordinal": "the {1} {0} from the {2}; the {0} that's {1} from the {2}"
    "|{1} {0} counting from the {2}",
    "large": "the biggest {}; the largest {}|the largest of the {}s",
    "small": "the smallest {}; the tiniest {}|the {} that is smallest",
    "count": "the {} with {} {}s behind it; the {} that has {} {}s behind it",
    "your": "the {} on your {}; the {} to your {}|the {} on your {} hand side",
    "not": "the {} that is not {}; the {} which isn't {}|any {} except the {} one",
}
_AIM_RAD = math.radians(3)
Case = dict[str, Any]


@dataclass(eq=False)
class _Object:
    """`place` is (away from the speaker, to their left), in metres from the middle of the floor."""

    name: str
    alias: str
    shape: str
    color: str
    size: str
    place: Array


class _Stage:
    """Each kind of case returns its phrase, its target and what is pointed at, or None."""

    def __init__(self, rng: np.random.Generator, test: bool) -> None:
        self._rng, self._test = rng, test
        kinds = rng.permutation((_TOYS if test else _YCB).split(", "))[:4]
        self.objects: list[_Object] = []
        count = rng.integers(7, 12)
        while len(self.objects) < count:
            place = rng.uniform(-1, 1, 2) * (0.8, 1.1)
            if all(math.dist(place, each.place) > 0.3 for each in self.objects):
                words = (*self._any(kinds).split("/"), self._any(_COLORS), self._any(_SIZES))
                self.objects.append(_Object(*words, place))  # type: ignore[call-arg]
        self.target: Any = self._any(self.objects)
        self.twins = self._like(self.target)
        self.others = [each for each in self.objects if each not in self.twins]

    def attribute(self) -> Any:
        target, key = self.target, self._any(["color", "size"])
        if [getattr(each, key) for each in self.twins].count(getattr(target, key)) == 1:
            shape = f"{target.shape} " * (self._rng.random() < 0.3)
            return f"the {getattr(target, key)} {shape}{self._noun(target)}", target, None
        return None

    def absent(self) -> Any:
        missing = sorted(set(_COLORS) - {each.color for each in self.twins})
        return missing and (f"the {self._any(missing)} {self.target.name}", None, None)

    def pointed(self) -> Any:
        return self._this(self.target), self.target, self.target

    def pointed_anchor(self) -> Any:
        anchor, relation = self._any(self.objects), self._any(list(_RELATIONS))
        if self._doubled((self.target, relation, anchor)):
            phrase = f"the {self._noun(self.target)} {self._say(relation)} {self._this(anchor)}"
            return phrase, self.target, anchor
        return None

    def relation(self) -> Any:
        anchor, relation = self._any(self.objects), self._any(list(_RELATIONS))
        meant = self._only(self.twins, relation, anchor) is self.target
        if (named := self._unique(anchor)) and meant:
            return f"the {self._noun(self.target)} {self._say(relation)} {named}", self.target, None
        return None

    def chain(self) -> Any:
        middle, end = self._any(self.others or self.twins), self._any(self.objects)
        first, second = self._any(list(_RELATIONS)), self._any(list(_RELATIONS))
        links = (self.target, first, middle), (middle, second, end)
        if end is not self.target and self._doubled(*links):
            tail = f"the {middle.name} {self._say(second)} {self._this(end)}"
            return f"the {self.target.name} {self._say(first)} {tail}", self.target, end
        return None

    def between(self) -> Any:
        ends = self._any(self.objects), self._any(self.objects)
        names = [self._unique(each) for each in ends]
        bends = {
            each: unit(ends[0].place - each.place) @ unit(ends[1].place - each.place)
            for each in self.twins
        }
        inside = [each for each, cosine in bends.items() if cosine < 0.1]
        if all(names) and inside == [self.target] and bends[self.target] < -0.8:
            return f"the {self.target.name} {self._say('between', *names)}", self.target, None
        return None

    def ordinal(self) -> Any:
        side = self._any(["left", "right"])
        row = sorted(self.twins, key=lambda each: each.place[1], reverse=side == "left")
        if 2 < len(row) < 6 and np.abs(np.diff([each.place[1] for each in row])).min() > 0.1:
            rank = ["first", "second", "third", "fourth", "fifth"][row.index(self.target)]
            return self._say("ordinal", self.target.name, rank, side), self.target, None
        return None

    def superlative(self) -> Any:
        size = self.target.size
        if size != "medium" and [each.size for each in self.twins].count(size) == 1:
            return self._say(size, self.target.name), self.target, None
        return None

    def count(self) -> Any:
        counted = self._like(self._any(self.others or self.twins))
        cosines = np.array([[unit(c.place - t.place)[0] for c in counted] for t in self.twins])
        counts = (cosines > 0.7).sum(axis=1).tolist()
        number = counts[self.twins.index(self.target)]
        clear = not ((cosines > 0.2) & (cosines <= 0.7)).any() and self.others
        if clear and number in (2, 3) and counts.count(number) == 1:
            words = self.target.name, ["two", "three"][number - 2], counted[0].name
            return self._say("count", *words), self.target, None
        return None

    def perspective(self) -> Any:
        """The robot faces the speaker, so its left is their right."""
        sign = np.sign(self.target.place[1])
        if [each for each in self.twins if sign * each.place[1] > -0.15] == [self.target]:
            side = "right" if sign > 0 else "left"
            return self._say("your", self.target.name, side), self.target, None
        return None

    def negation(self) -> Any:
        colors = {each.color for each in self.twins if each is not self.target}
        if len(colors) == 1 and self.target.color not in colors:
            return self._say("not", self.target.name, *colors), self.target, None
        return None

    def case(self, kind: str, phrase: str, target: _Object | None, pointed: _Object | None) -> Case:
        rng = self._rng
        # A tie must not favour the target.
        self.objects = [self.objects[i] for i in rng.permutation(len(self.objects))]
        speaker = np.array([3.6, rng.uniform(-0.3, 0.3), 0])
        objects = [
            {"id": f"o{number}", "name": each.name, "color": each.color, "shape": each.shape}
            | {"size": each.size, "position": _position(each).round(3).tolist()}
            for number, each in enumerate(self.objects)
        ]
        head = speaker + np.array([0, 0, rng.uniform(1.45, 1.8)])
        scene = {"objects": objects, "speaker": {"position": speaker.tolist(), "yaw": math.pi}}
        return {
            "scene": scene | {"track": list(self._track(head, pointed))},
            "expression": self._say("command", phrase),
            "target_id": f"o{self.objects.index(target)}" if target else None,
            "tags": [kind.replace("_", "-"), "gesture" if pointed else "no-gesture"],
        }

    def _track(self, head: Array, pointed: _Object | None) -> Iterator[dict[str, Any]]:
        """The hand hangs, rises, wobbles about an aim that is a little off, and drops."""
        rng, rest = self._rng, np.array([-0.05, -0.22, -0.8])
        aim = unit(_position(pointed) - head) if pointed else unit(rest)
        held = 0.68 * unit(aim + rng.normal(0, _AIM_RAD / 2**0.5, 3)) if pointed else rest
        for t in np.arange(0, 3, 0.1):
            wrist = head + rest + np.interp(t, [0.3, 0.9, 2.2, 2.8], [0, 1, 1, 0]) * (held - rest)
            wrist += rng.normal(0, 0.008, 3)
            yield {
                "t": round(t, 1),
                "head": head.round(3).tolist(),
                "wrist": wrist.round(3).tolist(),
            }

    def _only(self, among: list[_Object], relation: str, anchor: _Object) -> _Object | None:
        """The one of several that clearly bears the relation, while the others clearly do not."""
        offsets = {each: each.place - anchor.place for each in among if each is not anchor}
        test = _RELATIONS[relation]
        maybe = [each for each, offset in offsets.items() if test(offset) > 0]
        clear = len(offsets) > 1 and len(maybe) == 1 and test(offsets[maybe[0]]) > 0.7
        return maybe[0] if clear else None

    def _doubled(self, *links: tuple[_Object, str, _Object]) -> bool:
        """Copy the linked objects to a free place, so that only a gesture tells the two groups
        apart. False if the links are not clear, with the copies too."""

        def clear() -> bool:
            return all(self._only(self._like(a), relation, b) is a for a, relation, b in links)

        before, group = self.objects, [links[0][0], *(anchor for _, _, anchor in links)]
        for offset in self._rng.uniform(-2, 2, (40, 2)) if clear() else ():
            copies = [replace(each, place=each.place + offset) for each in group]
            free = all(math.dist(new.place, old.place) > 0.3 for new in copies for old in before)
            self.objects = before + copies
            if free and all((abs(new.place) < (1.0, 1.6)).all() for new in copies) and clear():
                return True
        self.objects = before
        return False

    def _unique(self, thing: _Object) -> str | None:
        alone = [each.color for each in self._like(thing)].count(thing.color) == 1
        return f"the {thing.color} {thing.name}" if alone and thing is not self.target else None

    def _this(self, thing: _Object) -> str:
        return self._say("this", self._any([thing.name, self._noun(thing), "one"]))

    def _noun(self, thing: _Object) -> str:
        shared = {each.name for each in self.objects if each.alias == thing.alias} - {thing.name}
        return thing.alias if self._rng.random() < 0.3 and not shared else thing.name

    def _like(self, thing: _Object) -> list[_Object]:
        return [each for each in self.objects if each.name == thing.name]

    def _say(self, key: str, *words: Any) -> str:
        return str(self._any(_WORDING[key].split("; ")[self._test].split("|")).format(*words))

    def _any(self, options: Any) -> Any:
        return options[self._rng.integers(len(options))]


_RELATIONS: dict[str, Callable[[Array], float]] = {
    "left": lambda offset: unit(offset)[1],
    "right": lambda offset: -unit(offset)[1],
    "front": lambda offset: -unit(offset)[0],
    "back": lambda offset: unit(offset)[0],
    "near": lambda offset: 1.7 - 2 * math.hypot(*offset),
}
_WORDS_ALONE = ["attribute", "relation", "between", "ordinal", "superlative", "count"]
_WORDS_ALONE += ["perspective", "negation", "absent"]
_WITH_GESTURE = ["pointed", "pointed_anchor", "chain"]


def cases(count: int, seed: int, test: bool) -> Iterator[Case]:
    """Every second case needs the gesture. Each is a line of a case file for `mmec eval`."""
    for number in range(count):
        rng = np.random.default_rng([seed, test, number])
        kinds = _WORDS_ALONE if number % 2 else _WITH_GESTURE
        kind = kinds[number // 2 % len(kinds)]
        made: Any = None
        while not made:
            stage = _Stage(rng, test)
            draws = (getattr(stage, kind)() for _ in range(1 if number % 2 else 60))
            made = len(stage.twins) > 1 and next(filter(None, draws), None)
        yield stage.case(kind, *made)


def _position(thing: _Object) -> Array:
    return np.array([1.7 - thing.place[0], -thing.place[1], 0])
