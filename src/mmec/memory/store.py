"""The store: one SQLite file of objects, their views and their names."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_data_path

from mmec.errors import MmecError

FORMAT = 1
TEMPORARY = "temporary"
_APPLICATION_ID = 0x6D6D6563  # "mmec"
_BUSY_S = 20.0
_SCHEMA = (
    "CREATE TABLE objects (id INTEGER PRIMARY KEY AUTOINCREMENT)",
    # `feature` is what `model` makes of `crop`.
    "CREATE TABLE views (id INTEGER PRIMARY KEY AUTOINCREMENT, object INTEGER NOT NULL"
    " REFERENCES objects ON DELETE CASCADE, model TEXT NOT NULL, feature BLOB NOT NULL,"
    " crop BLOB NOT NULL)",
    "CREATE INDEX views_by_object ON views (object)",
    # A `refused` object counts against the name.
    "CREATE TABLE names (key TEXT NOT NULL, object INTEGER NOT NULL REFERENCES objects"
    " ON DELETE CASCADE, name TEXT NOT NULL, refused INTEGER NOT NULL, PRIMARY KEY (key, object))",
    "CREATE INDEX names_by_object ON names (object)",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
)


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
    """Without a `path`, it lasts as long as the process."""

    def __init__(self, path: Path | None) -> None:
        self.path, self._lock = path, threading.RLock()
        with self._explained("open"):
            if path and not path.exists():
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                path.touch(mode=0o600)
            self._db = sqlite3.connect(
                path or ":memory:", _BUSY_S, isolation_level=None, check_same_thread=False
            )
            # Deleted crops are overwritten, and a commit waits for the disk.
            for pragma in ("secure_delete = ON", "synchronous = EXTRA", "foreign_keys = ON"):
                self._db.execute(f"PRAGMA {pragma}")
            if not self._pragma("page_count"):
                self._create()
            self._check()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._explained("read"), self._db:
            self._db.execute("BEGIN")
            yield self._db

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All of it is on the disk when the block ends, or none of it."""
        with self._explained("write to"), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield self._db

    def revision(self) -> tuple[int, int]:
        """Changes whenever this process, or another, has written."""
        with self._explained("read"):
            return int(self._pragma("data_version")), self._db.total_changes

    def _create(self) -> None:
        if self.path:
            if self.path.stat().st_size == 1:  # SQLite takes a file of one byte for an empty one.
                raise sqlite3.DatabaseError("file is not a database")
            self.path.chmod(0o600)
        with self.writing() as db:
            if not db.execute("SELECT 1 FROM sqlite_master").fetchone():  # Another may be first.
                for statement in _SCHEMA:
                    db.execute(statement)

    def _check(self) -> None:
        if self._pragma("application_id") != _APPLICATION_ID:
            raise sqlite3.DatabaseError("it is not one of mmec's stores")
        if (version := int(self._pragma("user_version"))) > FORMAT:
            raise sqlite3.DatabaseError(f"it has format {version}, from a newer release of mmec")
        if self._pragma("quick_check(1)") != "ok":
            raise sqlite3.DatabaseError("it is damaged")

    def _pragma(self, name: str) -> int | str:
        value: int | str = self._db.execute(f"PRAGMA {name}").fetchone()[0]
        return value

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
