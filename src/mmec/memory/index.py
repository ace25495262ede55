"""The store's features and names at one moment, for look-ups."""

from collections.abc import Collection, Sequence
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np

from mmec.geometry import Array
from mmec.memory.looks import UNKNOWN_SIZE_PX, likeness

SAME_OBJECT = 0.93  # Two shoes of one kind can be 0.88 alike.


class Link(NamedTuple):
    """An object that was taught for a name, or refused for it."""

    key: str
    owner: int
    refused: bool
    time: float


def blob(look: Array) -> bytes:
    return look.astype("<f4").tobytes()


def looks_of(blobs: Sequence[bytes], size: int) -> Array:
    """Those of format 1 end before the object's size."""
    unknown = blob(np.array([UNKNOWN_SIZE_PX]))
    whole = (each if len(each) == 4 * size else each + unknown for each in blobs)
    return np.frombuffer(b"".join(whole), "<f4").reshape(-1, size)


class Index:
    """A set of views is a mask over `looks`, whose objects are `owners`."""

    def __init__(self, db: Connection, size: int) -> None:
        rows = db.execute("SELECT object, feature FROM views").fetchall()
        self.owners = np.array([row[0] for row in rows], dtype=int)
        self.looks = looks_of([row[1] for row in rows], size)
        self._links: dict[str, list[Link]] = {}
        for row in db.execute("SELECT key, object, refused, time FROM names"):
            self._links.setdefault(row[0], []).append(Link(*row))
        every = [link for links in self._links.values() for link in links]
        self.named = self.views_of([link for link in every if not link.refused])
        """The views of objects that were taught under any name."""

    def links(self, keys: Collection[str], refused: bool) -> list[Link]:
        return [
            each for key in keys for each in self._links.get(key, ()) if each.refused == refused
        ]

    def views_of(self, links: Collection[Link]) -> Array:
        return np.isin(self.owners, [link.owner for link in links])

    def best(self, looks: Array, views: Array) -> Array:
        """For each of `looks`, how like it the most alike of `views` is."""
        best: Array = likeness(self.looks[views], looks).max(axis=0, initial=0)
        return best

    def contradiction(self, link: Link) -> float:
        """How like its object is the most alike of which a later lesson says the opposite."""
        later = [each for each in self.links([link.key], not link.refused) if each.time > link.time]
        if not later:
            return 0.0
        return float(self.best(self.looks[self.owners == link.owner], self.views_of(later)).max())

    def standing(self, keys: Collection[str], refused: bool) -> list[Link]:
        """A link that a later lesson overrules stays in the store, since a likeness is a guess."""
        return [
            each for each in self.links(keys, refused) if self.contradiction(each) < SAME_OBJECT
        ]
