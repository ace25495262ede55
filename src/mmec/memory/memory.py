"""Teaching objects by name, and knowing them again."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from sqlite3 import Connection

import numpy as np

from mmec.geometry import Array, sigmoid
from mmec.memory.looks import LookEncoder, likeness
from mmec.memory.names import checked_key, name_key
from mmec.memory.store import Store

MAX_VIEWS = 12
MAX_REFUSED = 16
"""For each object, and for each name."""
RECOGNISED = 0.6
"""Looks that are this alike are more likely one object than two."""
_SAME_OBJECT = 0.93  # Two shoes of one kind can be 0.88 alike.
_REFUSED = 0.75
_SAME_VIEW = 0.98
_DOUBT = 0.03


@dataclass(frozen=True)
class Entry:
    """What is known under one name."""

    name: str
    objects: int
    views: int
    refused: int


class _Index:
    """The store's features and names at one moment."""

    def __init__(self, db: Connection, size: int) -> None:
        rows = db.execute("SELECT object, feature FROM views").fetchall()
        self.owners = np.array([row[0] for row in rows], dtype=int)
        self.looks = np.frombuffer(b"".join(row[1] for row in rows), "<f4").reshape(-1, size)
        self.links: dict[tuple[str, bool], list[int]] = {}
        for key, refused, owner in db.execute("SELECT key, refused, object FROM names"):
            self.links.setdefault((key, bool(refused)), []).append(owner)

    def views(self, key: str, refused: bool) -> Array:
        return np.isin(self.owners, self.links.get((key, refused), []))

    def best(self, looks: Array, views: Array) -> Array:
        """For each of `looks`, how like it the most alike of `views` is."""
        best: Array = likeness(self.looks[views], looks).max(axis=0, initial=0)
        return best


class Memory:
    """The encoder loads only when a look is needed."""

    def __init__(self, store: Store, encoder: LookEncoder) -> None:
        self.store, self.encoder = store, encoder
        self._cached: tuple[object, _Index] | None = None
        self._keys: tuple[object, frozenset[str]] | None = None

    def names(self) -> frozenset[str]:
        """The key of each name that something was taught for, or refused for."""
        revision = self.store.revision()
        if not self._keys or self._keys[0] != revision:
            with self.store.reading() as db:
                self._keys = (
                    revision,
                    frozenset(key for (key,) in db.execute("SELECT key FROM names")),
                )
        return self._keys[1]

    def entries(self) -> list[Entry]:
        with self.store.reading() as db:
            rows = db.execute(
                "SELECT max(iif(refused, NULL, name)), sum(NOT refused), sum(iif(refused, 0,"
                " (SELECT count(*) FROM views WHERE object = names.object))), sum(refused)"
                " FROM names GROUP BY key HAVING sum(NOT refused) ORDER BY key"
            )
            return [Entry(*row) for row in rows]

    def newest_crop(self, name: str) -> bytes:
        with self.store.reading() as db:
            row = db.execute(
                "SELECT crop FROM names JOIN views USING (object) WHERE key = ? AND NOT refused"
                " ORDER BY id DESC",
                (name_key(name),),
            ).fetchone()
        return row[0] if row else b""

    def likeness(self, name: str, looks: Array) -> Array:
        """How like each look the most alike of the views taught as `name` is."""
        index = self._index()
        return index.best(looks, index.views(name_key(name), False))

    def recognise(self, name: str, looks: Array) -> tuple[Array, Array]:
        """For each look: how likely it is what was taught as `name`, and what was refused."""
        index, key = self._index(), name_key(name)
        named = index.views(key, False)
        taught, refused = (
            index.best(looks, named),
            index.best(looks, index.views(key, True)),
        )
        rivals, close = np.zeros(len(looks)), taught > RECOGNISED - 5 * _DOUBT
        rivals[close] = likeness(index.looks, looks[close])[~named].max(axis=0, initial=0)
        rivals[taught > _SAME_OBJECT] = 0  # Then both names belong to one object.
        against = sigmoid((refused - np.maximum(taught, _REFUSED)) / (_DOUBT / 3))
        known = sigmoid((taught - RECOGNISED) / _DOUBT) * sigmoid((taught - rivals) / 0.015)
        # Several may pass for it, and the most alike is the likeliest.
        return known * (1 - against) * np.exp(12 * (taught - taught.max(initial=0))), against

    def teach(self, name: str, crops: Sequence[bytes], refused: Sequence[bytes] = ()) -> None:
        """`crops` show one object called `name`, and each of `refused` one that is not."""
        key, name = checked_key(name), " ".join(name.split())
        looks, others = self.encoder.of_crops(crops), self.encoder.of_crops(refused)
        self._index()
        with self.store.writing() as db:
            index = self._index(db)
            # The newest lesson wins over those that say otherwise about the same object.
            self._unlink(db, index, key, True, looks, others)
            self._unlink(db, index, key, False, others, looks)
            for crop, look in zip(refused, others, strict=True):
                if (looks @ look).max() < _SAME_VIEW:
                    self._link(db, self._place(db, index, [crop], look[None], looks), name, True)
            self._link(db, self._place(db, index, crops, looks, others), name, False)
            db.execute(
                "DELETE FROM names WHERE rowid IN (SELECT rowid FROM names WHERE key = ?"
                " AND refused ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
                (key, MAX_REFUSED),
            )
            _erase_nameless(db)

    def forget(self, name: str) -> bool:
        """Erase the name, and the crops of each object that has no other. False if unknown."""
        with self.store.writing() as db:
            known = db.execute("DELETE FROM names WHERE key = ?", (checked_key(name),)).rowcount
            _erase_nameless(db)
        return bool(known)

    def merge(self, objects: Iterable[tuple[Sequence[bytes], Sequence[tuple[str, bool]]]]) -> None:
        """Add objects from another store: each as its crops, and its names with `refused`."""
        encoded = [(crops, self.encoder.of_crops(crops), names) for crops, names in objects]
        self._index()
        with self.store.writing() as db:
            index = self._index(db)
            for crops, looks, names in encoded:
                owner = self._place(db, index, crops, looks, looks[:0], _SAME_VIEW)
                for name, refused in names:
                    self._link(db, owner, name, refused)

    def _index(self, db: Connection | None = None) -> _Index:
        """Within a transaction, pass its connection."""
        revision = self.store.revision()
        if not self._cached or self._cached[0] != revision:
            if db:
                return _Index(db, self.encoder.size)
            if self._recompute():
                revision = self.store.revision()
            with self.store.reading() as db:
                self._cached = revision, _Index(db, self.encoder.size)
        return self._cached[1]

    def _recompute(self) -> bool:
        """Bring the features that another model made up to date, from their crops."""
        model = self.encoder.model
        with self.store.reading() as db:
            stale = db.execute("SELECT id, crop FROM views WHERE model != ?", (model,)).fetchall()
        if stale:
            rows = [(model, _blob(self.encoder.of_crops([crop])), view) for view, crop in stale]
            with self.store.writing() as db:
                db.executemany("UPDATE views SET model = ?, feature = ? WHERE id = ?", rows)
        return bool(stale)

    def _place(
        self,
        db: Connection,
        index: _Index,
        crops: Sequence[bytes],
        looks: Array,
        unlike: Array,
        least: float = _SAME_OBJECT,
    ) -> int:
        """Add views to the object that they show, or to a new one. It is none of `unlike`."""
        cosines = _nearer(index.looks, looks, unlike)
        if cosines.max(initial=0) >= least:
            owner = int(index.owners[cosines.argmax()])
        else:
            owner = db.execute("INSERT INTO objects DEFAULT VALUES").lastrowid or 0
        db.executemany(
            "INSERT INTO views (object, model, feature, crop) VALUES (?, ?, ?, ?)",
            [
                (owner, self.encoder.model, _blob(each), c)
                for each, c in zip(looks, crops, strict=True)
            ],
        )
        _thin(db, owner)
        return owner

    @staticmethod
    def _unlink(
        db: Connection, index: _Index, key: str, refused: bool, looks: Array, unlike: Array
    ) -> None:
        views = index.views(key, refused)
        same = _nearer(index.looks[views], looks, unlike) >= RECOGNISED
        owners = [(key, owner) for owner in index.owners[views][same].tolist()]
        db.executemany("DELETE FROM names WHERE key = ? AND object = ?", owners)

    @staticmethod
    def _link(db: Connection, owner: int, name: str, refused: bool) -> None:
        db.execute(
            "REPLACE INTO names VALUES (?, ?, ?, ?)", (checked_key(name), owner, name, refused)
        )


def _nearer(stored: Array, looks: Array, unlike: Array) -> Array:
    """How like `looks` each stored view is; 0 if it is more like one of `unlike`."""
    cosines, contrast = ((stored @ each.T).max(axis=1, initial=0) for each in (looks, unlike))
    return np.where(cosines >= contrast, cosines, 0)


def _thin(db: Connection, owner: int) -> None:
    """Drop the older of the two most alike views, while they are the same or there are too many."""
    rows = db.execute("SELECT id, feature FROM views WHERE object = ? ORDER BY id", (owner,))
    views = {view: np.frombuffer(feature, "<f4") for view, feature in rows}
    while len(views) > 1:
        looks = np.array(list(views.values()))
        cosines = np.triu(looks @ looks.T, 1)
        if len(views) <= MAX_VIEWS and cosines.max() < _SAME_VIEW:
            break
        older = list(views)[cosines.max(axis=1).argmax()]
        del views[older]
        db.execute("DELETE FROM views WHERE id = ?", (older,))


def _erase_nameless(db: Connection) -> None:
    db.execute("DELETE FROM objects WHERE id NOT IN (SELECT object FROM names)")


def _blob(look: Array) -> bytes:
    return look.astype("<f4").tobytes()
