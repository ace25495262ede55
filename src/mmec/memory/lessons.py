"""Changes to the store, each within a transaction. Only forgetting and undoing take a name away."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from sqlite3 import Connection

import numpy as np

from mmec.geometry import Array
from mmec.memory.index import SAME_OBJECT, Index, blob, looks_of
from mmec.memory.looks import cosines
from mmec.memory.names import checked_key

MAX_VIEWS = 12
MAX_REFUSED = 16
"""For each object, and for each name."""
_SAME_VIEW = 0.98
_TICK_S = 0.001


@dataclass(frozen=True, eq=False)
class Views:
    """Crops, and the looks that `model` made of them."""

    crops: Sequence[bytes]
    looks: Array
    model: str

    def only(self, indices: Sequence[int]) -> "Views":
        return Views([self.crops[i] for i in indices], self.looks[list(indices)], self.model)


@dataclass(frozen=True)
class Label:
    """What a lesson said of an object. `time` is Unix time, or 0 if it is not known."""

    name: str
    refused: bool
    time: float = 0.0


def teach(db: Connection, index: Index, name: str, shown: Views, refused: Views) -> None:
    key, now = checked_key(name), time.time()
    # A robot's clock may be set back, and the order of lessons must not change with it.
    newest = db.execute("SELECT coalesce(max(time), 0) FROM names WHERE key = ?", (key,)).fetchone()
    stamp = max(now, newest[0] + _TICK_S)
    _close_last_lesson(db)
    db.execute(
        "INSERT INTO last_lesson SELECT ?, ?, ?, coalesce(max(id), 0) FROM views", (key, name, now)
    )
    db.execute(
        "INSERT INTO replaced_names SELECT * FROM names WHERE key = ? ORDER BY rowid", (key,)
    )
    # What is refused never joins an object that has a name, however alike they look.
    objects = [(refused.only([i]), True) for i in range(len(refused.crops))] + [(shown, False)]
    for views, is_refused in objects:
        unlike = shown.looks if is_refused else refused.looks
        if not is_refused or cosines(unlike, views.looks).max() < _SAME_VIEW:
            owner = _owner(db, index, index.named != is_refused, views.looks, unlike, SAME_OBJECT)
            _add(db, owner, views)
            _thin(db, owner, views.looks.shape[1])
            db.execute(
                "REPLACE INTO names VALUES (?, ?, ?, ?, ?)", (key, owner, name, is_refused, stamp)
            )
    _limit_refusals(db, key)
    _erase_nameless(db)


def undo(db: Connection) -> None:
    """Put back every name and view as it was before the last lesson."""
    for statement in (
        "DELETE FROM views WHERE id > (SELECT last_view FROM last_lesson)",
        "DELETE FROM names WHERE key = (SELECT key FROM last_lesson)",
        "INSERT OR IGNORE INTO objects SELECT object FROM replaced_views",
        "INSERT INTO views SELECT * FROM replaced_views",
        "INSERT INTO names SELECT * FROM replaced_names ORDER BY rowid",
    ):
        db.execute(statement)
    _close_last_lesson(db)
    _erase_nameless(db)


def forget(db: Connection, key: str) -> None:
    _close_last_lesson(db)  # It may hold the name or its crops.
    db.execute("DELETE FROM names WHERE key = ?", (key,))
    _erase_nameless(db)


def merge(db: Connection, index: Index, objects: Sequence[tuple[Views, Sequence[Label]]]) -> None:
    """Add objects from another store. They replace no view, and no lesson that is newer."""
    _close_last_lesson(db)
    undated = db.execute("SELECT min(coalesce(min(time), 0), 0) - 1 FROM names").fetchone()[0]
    refused_keys = set()
    for views, labels in objects:
        for refused in {label.refused for label in labels}:
            keyed = [(checked_key(each.name), each) for each in labels if each.refused == refused]
            same = index.views_of(index.links([key for key, _ in keyed], refused))
            among = same | (index.named != refused)
            owner = _owner(db, index, among, views.looks, views.looks[:0], _SAME_VIEW)
            _, stored = _views(db, owner, views.looks.shape[1])
            new = np.flatnonzero(cosines(stored, views.looks).max(axis=0, initial=0) < _SAME_VIEW)
            _add(db, owner, views.only(new[: MAX_VIEWS - len(stored)].tolist()))
            for key, label in keyed:
                stamp = label.time or undated
                db.execute(
                    "INSERT INTO names VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE"
                    " SET name = excluded.name, refused = excluded.refused, time = excluded.time"
                    " WHERE excluded.time > time AND excluded.refused <= refused",
                    (key, owner, label.name, refused, stamp),
                )
                refused_keys |= {key} if refused else set()
    for key in refused_keys:
        _limit_refusals(db, key)
    _erase_nameless(db)


def _owner(
    db: Connection, index: Index, among: Array, looks: Array, unlike: Array, least: float
) -> int:
    """The object that `looks` show, or a new one. It is no more like one of `unlike`."""
    alike, contrast = (
        cosines(index.looks, each).max(axis=1, initial=0) for each in (looks, unlike)
    )
    alike = np.where(among & (alike >= contrast), alike, 0)
    if alike.max(initial=0) >= least:
        return int(index.owners[alike.argmax()])
    return db.execute("INSERT INTO objects DEFAULT VALUES").lastrowid or 0


def _add(db: Connection, owner: int, views: Views) -> None:
    rows = zip(map(blob, views.looks), views.crops, strict=True)
    db.executemany(
        "INSERT INTO views (object, model, feature, crop) VALUES (?, ?, ?, ?)",
        [(owner, views.model, *row) for row in rows],
    )


def _views(db: Connection, owner: int, size: int) -> tuple[list[int], Array]:
    rows = db.execute("SELECT id, feature FROM views WHERE object = ? ORDER BY id", (owner,))
    views = dict(rows.fetchall())
    return list(views), looks_of(list(views.values()), size)


def _thin(db: Connection, owner: int, size: int) -> None:
    """Drop the older of the two most alike views, while they are the same or there are too many."""
    while True:
        ids, looks = _views(db, owner, size)
        alike = np.triu(cosines(looks, looks), 1)
        if len(ids) <= MAX_VIEWS and alike.max(initial=0) < _SAME_VIEW:
            return
        db.execute("DELETE FROM views WHERE id = ?", (ids[alike.max(axis=1).argmax()],))


def _limit_refusals(db: Connection, key: str) -> None:
    db.execute(
        "DELETE FROM names WHERE rowid IN (SELECT rowid FROM names WHERE key = ? AND refused"
        " ORDER BY time DESC, rowid DESC LIMIT -1 OFFSET ?)",
        (key, MAX_REFUSED),
    )


def _close_last_lesson(db: Connection) -> None:
    for table in ("last_lesson", "replaced_names", "replaced_views"):
        db.execute(f"DELETE FROM {table}")


def _erase_nameless(db: Connection) -> None:
    db.execute("DELETE FROM objects WHERE id NOT IN (SELECT object FROM names)")
