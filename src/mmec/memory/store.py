"""The store: one SQLite file of objects, their views and their names."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from platformdirs import user_data_path

from mmec.errors import MmecError
from mmec.memory.schema import APPLICATION_ID, FORMAT, format_of, upgrade

TEMPORARY = "temporary"
_BUSY_S = 20.0


class StoreError(MmecError):
    """A store that cannot be read or written."""


def named_store() -> Path | None:
    """The file that `MMEC_STORE` names; never the user's own by default."""
    return user_store(os.environ.get("MMEC_STORE") or TEMPORARY)


def user_store(name: str = "") -> Path | None:
    """The file `name`, else that of `MMEC_STORE`, else the user's own. None for `TEMPORARY`."""
    name = name or os.environ.get("MMEC_STORE") or str(user_data_path("mmec") / "objects.sqlite")
    return None if name == TEMPORARY else Path(name).expanduser()


class Store:
    """Without a `path`, it lasts as long as the process.

    Only writing makes the file, or brings it to the newest format. Until then, a copy in memory
    stands in for it, and follows what other processes do to it.
    """

    def __init__(self, path: Path | None) -> None:
        self.path, self._lock, self._openings = path, threading.RLock(), 0
        self._opened: tuple[int, ...] = ()
        self._stands_in = True
        with self._explained("open"):
            self._open()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._explained("read"), self._current() as db:
            db.execute("BEGIN")
            yield db

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All of it is on the disk when the block ends, or none of it."""
        with self._explained("write to"):
            self._current()
            if self.path and self._stands_in:
                _prepare(self.path)
                self._open()
            with self._db:
                self._db.execute("BEGIN IMMEDIATE")
                yield self._db

    def revision(self) -> tuple[int, int, int]:
        """Changes whenever this process, or another, has written."""
        with self._explained("read"):
            db = self._current()
            return self._openings, int(_pragma(db, "data_version")), db.total_changes

    def _current(self) -> sqlite3.Connection:
        """The file may have appeared, or have been replaced by a backup."""
        compared = None if self._stands_in else 1
        if _signature(self.path)[:compared] != self._opened[:compared]:
            self._open()
        return self._db

    def _open(self) -> None:
        signature = _signature(self.path)
        db = _connect(self.path if signature else None)
        _check(db)
        self._stands_in = format_of(db) < FORMAT
        if self._stands_in:
            with closing(db) as file:
                db = _connect(None)
                file.backup(db)
            with db:
                upgrade(db)
        self._db: sqlite3.Connection = db
        self._opened = signature
        self._openings += 1

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (sqlite3.Error, OSError) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            raise StoreError(
                f"Cannot {verb} the object store {self.path}: {reason}. It was left as it is; "
                "MMEC_STORE can name another file."
            ) from error


def _signature(path: Path | None) -> tuple[int, ...]:
    """Which file it is, and then what changes when it is written. Empty if there is none."""
    try:
        status = path and path.stat()
    except FileNotFoundError:
        return ()
    if status and status.st_size == 1:  # SQLite takes a file of one byte for an empty one.
        raise sqlite3.DatabaseError("file is not a database")
    return (status.st_ino, status.st_size, status.st_mtime_ns) if status else ()


def _connect(path: Path | None) -> sqlite3.Connection:
    db = sqlite3.connect(path or ":memory:", _BUSY_S, isolation_level=None, check_same_thread=False)
    # Deleted crops are overwritten, and a commit waits for the disk.
    for pragma in ("secure_delete = ON", "synchronous = EXTRA", "foreign_keys = ON"):
        db.execute(f"PRAGMA {pragma}")
    return db


def _prepare(path: Path) -> None:
    """Make the file, or bring it to the newest format."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():
        path.touch(mode=0o600)
    with closing(_connect(path)) as db, db:
        db.execute("BEGIN IMMEDIATE")
        if not format_of(db):
            path.chmod(0o600)
        upgrade(db)


def _check(db: sqlite3.Connection) -> None:
    if not _pragma(db, "page_count"):
        return
    if _pragma(db, "application_id") != APPLICATION_ID:
        raise sqlite3.DatabaseError("it is not one of mmec's stores")
    if (version := format_of(db)) > FORMAT:
        raise sqlite3.DatabaseError(f"it has format {version}, from a newer release of mmec")
    if _pragma(db, "quick_check(1)") != "ok":
        raise sqlite3.DatabaseError("it is damaged")


def _pragma(db: sqlite3.Connection, name: str) -> int | str:
    value: int | str = db.execute(f"PRAGMA {name}").fetchone()[0]
    return value
