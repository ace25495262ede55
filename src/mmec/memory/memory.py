"""Teaching objects by name, and knowing them again."""

import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from sqlite3 import Connection

from mmec.errors import InputError
from mmec.geometry import Array
from mmec.memory import lessons
from mmec.memory.index import Index, blob
from mmec.memory.lessons import Label, Views
from mmec.memory.looks import LookEncoder
from mmec.memory.names import Keys, checked_key
from mmec.memory.recognition import recognise
from mmec.memory.store import Store


@dataclass(frozen=True)
class Entry:
    """What is known under one name."""

    name: str
    objects: int
    views: int
    refused: int


class Memory:
    """The encoder loads only when a look is needed."""

    def __init__(self, store: Store, encoder: LookEncoder) -> None:
        self.store, self.encoder = store, encoder
        self._cached: tuple[object, Index] | None = None
        self._cached_keys: tuple[object, Keys] | None = None

    def names(self) -> frozenset[str]:
        """The key of each name that something was taught for, and the phrases that are like it."""
        return self._keys().phrases

    def knows(self, name: str) -> bool:
        return bool(self._keys().meant_by(name))

    def entries(self) -> list[Entry]:
        with self.store.reading() as db:
            rows = db.execute(
                "SELECT max(iif(refused, NULL, name)), sum(NOT refused), sum(iif(refused, 0,"
                " (SELECT count(*) FROM views WHERE object = names.object))), sum(refused)"
                " FROM names GROUP BY key HAVING sum(NOT refused) ORDER BY key"
            )
            return [Entry(*row) for row in rows]

    def newest_crop(self, name: str) -> bytes:
        keys = self._keys().meant_by(name)
        with self.store.reading() as db:
            row = db.execute(
                f"SELECT crop FROM names JOIN views USING (object) WHERE key IN"
                f" ({', '.join('?' * len(keys))}) AND NOT refused ORDER BY time DESC, id DESC",
                keys,
            ).fetchone()
        return row[0] if row else b""

    def likeness(self, name: str, looks: Array) -> Array:
        """How like each look the most alike of the views taught as `name` is."""
        index = self._index()
        return index.best(looks, index.views_of(index.standing(self._keys().meant_by(name), False)))

    def recognise(self, name: str, looks: Array) -> tuple[Array, Array]:
        """For each look: how likely it is what was taught as `name`, and what was refused."""
        return recognise(self._index(), self._keys().meant_by(name), looks)

    def teach(self, name: str, crops: Sequence[bytes], refused: Sequence[bytes] = ()) -> None:
        """`crops` show one object called `name`, and each of `refused` one that is not."""
        checked_key(name)
        shown, others = self._encoded(crops), self._encoded(refused)
        self._index()
        with self.store.writing() as db:
            lessons.teach(db, self._index(db), " ".join(name.split()), shown, others)

    def undo(self, within_s: float = math.inf) -> str | None:
        """Take back the last lesson, and return its name.

        None if it is older than `within_s`, or if anything was undone, forgotten or imported since.
        """
        last = "SELECT name FROM last_lesson WHERE time >= ?", (time.time() - within_s,)
        with self.store.reading() as db:
            if not db.execute(*last).fetchone():
                return None
        with self.store.writing() as db:
            if row := db.execute(*last).fetchone():  # Another process may have been quicker.
                lessons.undo(db)
        return str(row[0]) if row else None

    def forget(self, name: str) -> bool:
        """Erase the name, and the crops of each object that has no other. False if unknown."""
        checked_key(name)
        keys = self._keys().meant_by(name)
        if len(keys) > 1:
            raise InputError(f"'{name}' may be {' or '.join(map(repr, keys))}. Say which.")
        if keys:
            with self.store.writing() as db:
                lessons.forget(db, keys[0])
        return bool(keys)

    def merge(self, objects: Iterable[tuple[Sequence[bytes], Sequence[Label]]]) -> None:
        """Add objects from another store, each as its crops and what lessons said of it."""
        if encoded := [(self._encoded(crops), labels) for crops, labels in objects]:
            self._index()
            with self.store.writing() as db:
                lessons.merge(db, self._index(db), encoded)

    def _encoded(self, crops: Sequence[bytes]) -> Views:
        return Views(crops, self.encoder.of_crops(crops), self.encoder.model)

    def _keys(self) -> Keys:
        revision = self.store.revision()
        if not self._cached_keys or self._cached_keys[0] != revision:
            with self.store.reading() as db:
                keys = Keys(key for (key,) in db.execute("SELECT key FROM names"))
            self._cached_keys = revision, keys
        return self._cached_keys[1]

    def _index(self, db: Connection | None = None) -> Index:
        """Within a transaction, pass its connection."""
        revision = self.store.revision()
        if not self._cached or self._cached[0] != revision:
            if db:
                return Index(db, self.encoder.size)
            if self._recompute():
                revision = self.store.revision()
            with self.store.reading() as db:
                self._cached = revision, Index(db, self.encoder.size)
        return self._cached[1]

    def _recompute(self) -> bool:
        """Bring the features that another model made up to date, from their crops."""
        model = self.encoder.model
        with self.store.reading() as db:
            stale = db.execute("SELECT id, crop FROM views WHERE model != ?", (model,)).fetchall()
        if stale:
            rows = [(model, blob(self.encoder.of_crops([crop])), view) for view, crop in stale]
            with self.store.writing() as db:
                db.executemany("UPDATE views SET model = ?, feature = ? WHERE id = ?", rows)
        return bool(stale)
