"""The store's tables. A new store is made as one of format 1, and then brought up to date."""

from sqlite3 import Connection
from uuid import uuid4

from mmec.memory.names import lesson_key

FORMAT = 2
APPLICATION_ID = 0x6D6D6563  # "mmec"
_FORMAT_1 = (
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
    f"PRAGMA application_id = {APPLICATION_ID}",
)
_FORMAT_2 = (
    # When the lesson was given, in Unix time. One of unknown date has 0 or less.
    "ALTER TABLE names ADD COLUMN time REAL NOT NULL DEFAULT 0",
    # Exports carry it, so that one store does not overwrite another's backup.
    "CREATE TABLE identity (id TEXT NOT NULL)",
    # What it takes to undo the last lesson: the last view before it, and the rows that it replaced.
    "CREATE TABLE last_lesson (key TEXT, name TEXT, time REAL, last_view INTEGER)",
    "CREATE TABLE replaced_names (key TEXT, object INTEGER, name TEXT, refused INTEGER, time REAL)",
    "CREATE TABLE replaced_views (id INTEGER, object INTEGER, model TEXT, feature BLOB, crop BLOB)",
    "CREATE TRIGGER replacing AFTER DELETE ON views"
    " WHEN old.id <= (SELECT last_view FROM last_lesson) BEGIN INSERT INTO replaced_views"
    " VALUES (old.id, old.object, old.model, old.feature, old.crop); END",
    "PRAGMA user_version = 2",
)


def format_of(db: Connection) -> int:
    """0 for an empty database."""
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def upgrade(db: Connection) -> None:
    """Within a transaction. It does nothing to a store that is up to date."""
    if (version := format_of(db)) < FORMAT:
        for statement in _FORMAT_2 if version else _FORMAT_1 + _FORMAT_2:
            db.execute(statement)
        db.execute("INSERT INTO identity VALUES (?)", (uuid4().hex,))
        # The keys of format 1 left out owners and symbols.
        for row, name in db.execute("SELECT rowid, name FROM names").fetchall():
            db.execute(
                "UPDATE OR IGNORE names SET key = ? WHERE rowid = ?", (lesson_key(name), row)
            )
