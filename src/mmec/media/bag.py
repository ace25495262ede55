"""The files of a ROS 2 or ROS 1 bag, and the messages in them."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from rosbags import rosbag1, rosbag2
from rosbags.interfaces import Connection, MessageDefinitionFormat
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from mmec.errors import InputError
from mmec.media.mcap_repair import whole

BAG_SUFFIXES = (".mcap", ".db3", ".bag")
_FIRST_LEAP_NS = 10_000_000
Part = rosbag1.Reader | rosbag2.Reader


class Record(NamedTuple):
    """One message as it was recorded, at `stamp_ns` of the recorder's clock."""

    connection: Connection
    stamp_ns: int
    data: bytes
    ros1: bool

    def message(self) -> Any:
        kind, definition = self.connection.msgtype, self.connection.msgdef
        store = _standard_types(self.ros1)
        if kind not in store.types and definition.format != MessageDefinitionFormat.MSG:
            raise InputError(f"The bag does not define {kind}: record it again, as MCAP.")
        try:
            store = store if kind in store.types else _own_types(kind, definition.data)
            deserialize = store.deserialize_ros1 if self.ros1 else store.deserialize_cdr
            return deserialize(self.data, kind)
        except Exception as error:  # On damaged bytes, rosbags raises all kinds.
            raise InputError("The message is damaged.") from error


@contextmanager
def open_bag(path: Path) -> Iterator[list[Part]]:
    """A reader for each part of the bag, in order.

    Plain storage files are read without `metadata.yaml`: an interrupted recording has none, and
    through one that disagrees with the files, rosbags reads no messages and says nothing.
    """
    parts = [path]
    if path.is_dir():
        metadata = path / "metadata.yaml"
        compressed = metadata.exists() and re.search(
            rb"compression_format:\W*zstd", metadata.read_bytes()
        )
        files = [file for file in path.iterdir() if file.suffix in BAG_SUFFIXES]
        if not (compressed or files):
            raise InputError("The folder is no bag: it holds no .mcap, .db3 or .bag file.")
        if not compressed:
            parts = sorted(files, key=lambda file: (len(file.name), file.name))
    try:
        with ExitStack() as stack:
            # A recorder that is killed just after a split leaves an empty last part.
            parts = [part for part in parts if part.stat().st_size] or parts
            readers: list[Part] = [
                rosbag1.Reader(part) if part.suffix == ".bag" else rosbag2.Reader(whole(part))
                for part in parts
            ]
            for reader in readers:
                reader.open()
                stack.callback(reader.close)
            yield readers
    except InputError:
        raise
    except Exception as error:  # On damaged bytes, rosbags and its codecs raise all kinds.
        raise InputError(f"The bag is damaged: {error}") from error


def topic_types(parts: list[Part]) -> dict[str, str]:
    """The type of each topic that has messages."""
    return {_name(c): c.msgtype for part in parts for c in part.connections if c.msgcount}


def records(
    parts: list[Part],
    topics: Collection[str],
    on_damage: Callable[[str], None],
    start_ns: int | None = None,
    stop_ns: int | None = None,
) -> Iterator[tuple[str, Record]]:
    """The messages of these topics in order of time, each with its topic.

    After a damaged stretch of a file, reading goes on where it can.
    """
    for part in parts:
        connections = [c for c in part.connections if _name(c) in topics]
        from_ns, leap_ns = max(start_ns or 0, part.start_time), _FIRST_LEAP_NS
        while connections and from_ns < min(stop_ns or part.end_time, part.end_time):
            try:
                for connection, stamp_ns, data in part.messages(connections, from_ns, stop_ns):
                    from_ns, leap_ns = stamp_ns, _FIRST_LEAP_NS
                    ros1 = isinstance(part, rosbag1.Reader)
                    yield _name(connection), Record(connection, stamp_ns, data, ros1)
                break
            except Exception:
                on_damage("Skipping a damaged part of the bag.")
                from_ns, leap_ns = from_ns + leap_ns, leap_ns * 3 // 2


def _name(connection: Connection) -> str:
    return "/" + connection.topic.lstrip("/")


@cache
def _standard_types(ros1: bool) -> Typestore:
    return get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_JAZZY)


@lru_cache(maxsize=16)
def _own_types(kind: str, definition: str) -> Typestore:
    """By the bag's own definition, so that it is read even after the type has changed."""
    store = get_typestore(Stores.EMPTY)
    types = get_types_from_msg(definition, kind)
    store.register(_standard_types(False).fielddefs | types)
    return store
