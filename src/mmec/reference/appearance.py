"""The noun and the colour that can safely be said of an object. Either may be missing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from mmec.geometry import Array, Image
from mmec.reference.colors import color_shares
from mmec.reference.language import lexicon
from mmec.reference.vocabulary import Vocabulary
from mmec.regions.region import Region

_SURE_NOUN = 0.6  # Below it, the detector must agree.
# SigLIP calls any red bottle ketchup.
_NO_NOUNS = {"background", "place", "human", "condiment", "drink"}
# A colour's share of the object's pixels. Grey things and highlights often look white.
_SURE_COLOUR, _SURE_WHITE = 0.375, 0.66
# Where no one noun is likely, these may be. Wider words, such as "container", help nobody.
_KINDS = ("fruit", "vegetable", "tool", "toy", "utensil")


@dataclass(frozen=True)
class Appearance:
    noun: str = ""
    colour: str = ""


def appearances(
    image: Image, regions: Sequence[Region], features: Array, vocabulary: Vocabulary
) -> list[Appearance]:
    """`features` has each region's SigLIP vector, or zeros where that is unknown."""
    return [
        Appearance(
            region.name or (_noun(chances, region) if feature.any() else ""), _colour(image, region)
        )
        for region, feature, chances in zip(
            regions, features, vocabulary.concepts(features), strict=True
        )
    ]


def described(image: Image, region: Region, vocabulary: Vocabulary) -> Region:
    """With its plainest description, "the blue mug", which may be true of other objects too."""
    [seen] = appearances(image, [region], region.feature[None], vocabulary)
    words = "the", seen.colour, seen.noun or "thing"
    return replace(region, description=" ".join(filter(None, words)))


def _noun(chances: Array, region: Region) -> str:
    concepts, guessed = lexicon.concepts("name"), lexicon.meanings("name", region.guess)
    best = concepts[int(chances.argmax())]
    if (chances.max() > _SURE_NOUN or best in guessed) and not best.wider & _NO_NOUNS:
        return best.word
    # SigLIP names a package after what might be in it, and the detector does not.
    if packages := sorted(each.word for each in guessed if "package" in each.wider):
        return packages[0]
    for kind in _KINDS:
        if chances[[kind in each.wider for each in concepts]].sum() > (1 + _SURE_NOUN) / 2:
            return kind
    return ""


def _colour(image: Image, region: Region) -> str:
    shares = color_shares(image, region)
    colour = max(shares, key=shares.__getitem__)
    least = _SURE_WHITE if colour == "white" else _SURE_COLOUR
    return colour if shares[colour] > least * sum(shares.values()) else ""
