"""Corrections with regions.

The target is drawn from the priors, so they are calibrated by construction, and neither a crop's
look nor its place says more. Whatever the model adds to the prior must come from the words.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from random import Random

import numpy as np

from mmec.errors import InputError
from mmec.geometry import Array, softmax
from mmec.regions.region import Region
from mmec.training.crops import Crop, Photo
from mmec.training.dialogues import Dialogue, Name, Writer
from mmec.training.grammar import Grammar
from mmec.training.phrases import Phrases
from mmec.training.rays import ray_priors

NAMINGS = ("unknown", "true", "misleading")


@dataclass(frozen=True)
class Example:
    """`vectors` holds the SigLIP vector for each span's role. `target` is a distribution over
    "none of them" and then the regions."""

    dialogue: Dialogue
    regions: Sequence[Region] = ()
    size: tuple[int, int] = (1, 1)
    vectors: dict[str, Array] = field(default_factory=dict)
    target: Array | None = None


class Scenes:
    """With `guessed`, SigLIP also names and describes crops; without, only labels and pixels do."""

    def __init__(
        self, photos: Sequence[Photo], phrases: Phrases, grammar: Grammar, guessed: bool = True
    ) -> None:
        if not guessed:
            photos = [replace(p, crops=[crop for crop in p.crops if crop.name]) for p in photos]
        self._photos, self._phrases, self._grammar = photos, phrases, grammar
        self._guessed = guessed
        self.crops = [c for photo in photos for c in photo.crops if guessed or c.kind == "object"]
        if not self.crops:
            raise InputError("No photo has a labelled object and a licence that allows training.")
        self._things, self._looks = phrases.matrix(phrases.things), phrases.matrix(phrases.looks)
        self._average = np.mean([crop.feature for crop in self.crops], axis=0)

    def example(self, rng: Random, most: int, naming: str = "", rough: bool = True) -> Example:
        """A correction with 1 to `most` regions. `naming` fixes the name, with no description."""
        crops, regions, size = self.regions(rng, most)
        priors = np.array([1 - sum(r.prior for r in regions), *(r.prior for r in regions)])
        index = rng.choices(range(len(priors)), priors.tolist())[0]
        target = crops[index - 1] if index else rng.choice(self.crops)
        described = not naming and rng.random() < 0.4
        naming = naming or rng.choice(NAMINGS)
        name, name_vector = self._name(naming, target, crops, rng)
        other, other_vector = self._name(rng.choice(NAMINGS[::2]), target, crops, rng)
        description = self._description(target, crops, rng) if described else None
        dialogue = Writer(self._grammar, rng, rough).correction(
            name, other, description and self._reworded(description, name, rng), described=described
        )
        vectors = {"name": other_vector, "rival": other_vector, dialogue.meant: name_vector}
        if description:
            vectors["phrase"] = self._phrases[description]
        # Where the words say nothing, the prior is the exact answer, and trains with less noise.
        silent = self._guessed and naming == "unknown" and not described
        answer = priors if silent else np.eye(len(priors))[index]
        return Example(dialogue, regions, size, vectors, answer)

    def regions(self, rng: Random, most: int) -> tuple[list[Crop], list[Region], tuple[int, int]]:
        """Crops of one photo, some of them replaced from others, by falling prior."""
        photo = rng.choices(self._photos, [len(photo.crops) for photo in self._photos])[0]
        count = rng.randint(1, most) if rng.random() < 0.5 else min(most, rng.randint(4, 6))
        crops = rng.sample(photo.crops, min(count, len(photo.crops)))
        strangers = rng.choice((0.0, 0.5, 1.0))
        crops = [crop for crop in crops if rng.random() >= strangers]
        while len(crops) < count:
            crops.append(replace(rng.choice(self.crops), box=rng.choice(photo.crops).box))
        ranked = sorted(zip(ray_priors(crops, photo.size, rng), range(count), strict=True))[::-1]
        crops = [crops[i] for _, i in ranked]
        features = np.array([crop.feature for crop in crops])
        if self._guessed:
            features = _as_on_a_robot(features, rng)
        regions = [
            Region(crop.box, crop.box.center, float(prior), feature)
            for crop, (prior, _), feature in zip(crops, ranked, features, strict=True)
        ]
        return crops, regions, photo.size

    def _name(
        self, naming: str, target: Crop, crops: list[Crop], rng: Random
    ) -> tuple[Name, Array]:
        """A name and its vector. The words vary more widely than the stored vectors do."""
        phrases, say = self._phrases, self._grammar.say
        if naming == "unknown":
            if rng.random() < 0.4:
                nickname = rng.choice(phrases.nicknames)
                return Name(nickname, rng.random() < 0.7), phrases[nickname]
            words = say("invented" if rng.random() < 0.7 else "proper_name", rng)
            return Name(words, rng.random() < 0.5), phrases[rng.choice(phrases.invented)]
        if naming == "true":
            phrase = self._true_name(target, rng)
        elif rng.random() < 0.5:
            phrase = rng.choice(phrases.things)
        else:  # Often enough, the name fits one of the other regions.
            others = [crop for crop in crops if crop is not target]
            pool = others if others and rng.random() < 0.3 else self.crops
            phrase = self._true_name(rng.choice(pool), rng)
        words = say("plain_name", rng) if self._guessed and rng.random() < 0.75 else phrase
        return Name(words), phrases[phrase]

    def _true_name(self, crop: Crop, rng: Random) -> str:
        if self._guessed and (not crop.name or rng.random() < 0.25):
            return _draw(self._phrases.things, 70 * self._things @ crop.feature, rng)
        return f"{crop.colour} {crop.name}".strip() if rng.random() < 0.2 else crop.name

    def _description(self, target: Crop, crops: list[Crop], rng: Random) -> str:
        phrases, roll = self._phrases, rng.random()
        if roll < 0.04:  # People, too, see things differently.
            return rng.choice(phrases.looks)
        if roll < 0.16:
            typical = np.mean([np.log(crop.box.area) for crop in crops])
            large = np.log(target.box.area) + rng.gauss(0, 0.3) > typical
            return rng.choice(phrases.large if large else phrases.small)
        if roll < 0.4:
            return self._true_name(target, rng)
        if target.colour and roll < 0.85:
            named = target.name and rng.random() < 0.3
            return f"{target.colour} {target.name if named else 'one'}"
        return _draw(phrases.looks, 130 * self._looks @ (target.feature - self._average), rng)

    def _reworded(self, description: str, name: Name, rng: Random) -> str:
        """Other words for a description, so that no wording is trusted less for being new."""
        if description in self._phrases.large + self._phrases.small or rng.random() < 0.5:
            return description
        return self._grammar.say("look_description", rng, {"SAME": name.text.split()[-1]})


def _as_on_a_robot(features: Array, rng: Random) -> Array:
    """With the noise of int8 arithmetic, and often for the likeliest few regions only."""
    noise = np.random.default_rng(rng.getrandbits(32)).standard_normal(features.shape, np.float32)
    features = features.copy()
    features += noise * (rng.uniform(0, 0.3) / features.shape[1] ** 0.5)
    features /= np.linalg.norm(features, axis=1, keepdims=True)
    if rng.random() < 0.5:
        features[rng.choice((0, 1, 2, 2, 3, 3, 3, 4, 4, 4, 5, 6)) :] = 0
    return features


def _draw(options: Sequence[str], logits: Array, rng: Random) -> str:
    return rng.choices(options, softmax(logits).tolist())[0]
