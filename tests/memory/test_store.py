import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from mmec.memory.memory import Memory
from mmec.memory.store import Store, StoreError
from support.looks import TextEncoder, crop, knows

WRITER = [sys.executable, str(Path(__file__).with_name("writer.py"))]
ENVIRONMENT = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1]), "OMP_NUM_THREADS": "1"}


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "new folder" / "objects.sqlite"
    opened(path).teach("forky", [crop("secret toy")], [crop("secret fork")])
    return path


def opened(path):
    return Memory(Store(path), TextEncoder())


def test_only_its_owner_can_read_the_store(path):
    assert path.stat().st_mode & 0o777 == 0o600


def test_forgetting_erases_the_crops_from_the_file(path):
    assert b"secret" in path.read_bytes()
    opened(path).forget("forky")
    assert list(path.parent.iterdir()) == [path]
    assert b"secret" not in path.read_bytes() and b"forky" not in path.read_bytes()


def test_forgetting_and_undoing_erase_what_a_lesson_replaced(path):
    memory = opened(path)
    memory.teach("forky", [crop("secret toy")])
    memory.forget("forky")
    assert b"secret" not in path.read_bytes()
    memory.teach("forky", [crop("secret toy")])
    memory.undo()
    assert b"secret" not in path.read_bytes() and b"forky" not in path.read_bytes()


def test_reading_makes_no_store_and_sees_one_that_appears(tmp_path):
    reader = opened(path := tmp_path / "folder" / "objects.sqlite")
    assert not (reader.names() or reader.entries() or reader.forget("forky") or reader.undo())
    assert not knows(reader, "forky", "toy") and not path.parent.exists()
    opened(path).teach("forky", [crop("toy")])
    assert knows(reader, "forky", "toy")


def test_lessons_go_to_a_file_that_has_replaced_the_open_one(path, tmp_path):
    running = opened(path)
    opened(backup := tmp_path / "backup").teach("old", [crop("old")])
    backup.replace(path)
    running.teach("new", [crop("new")])
    assert opened(path).names() == {"old", "new"}


def test_several_users_write_at_once_and_see_each_others_lessons(path):
    watcher = opened(path)
    assert watcher.names() == {"forky"}
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: opened(path).teach(f"toy {n}", [crop(f"toy {n}")]), range(12)))
    assert len(watcher.names()) == 13


def _newer(path):
    sqlite3.connect(path).execute("PRAGMA user_version = 99").connection.close()


def _foreign(path):
    path.unlink()
    sqlite3.connect(path).execute("CREATE TABLE bookmarks (url)").connection.close()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (_newer, "newer release"),
        (_foreign, "not one of mmec's"),
        (lambda path: path.write_text("my notes " * 100), "not a database"),
        (lambda path: path.write_bytes(b"\n"), "not a database"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "malformed|damaged"),
    ],
)
def test_a_damaged_or_newer_file_is_refused_and_left_untouched(path, spoil, cause):
    spoil(path)
    before = path.read_bytes()
    with pytest.raises(StoreError, match=cause):
        Store(path)
    assert path.read_bytes() == before


def test_200_kills_during_writes_lose_no_acknowledged_lesson(path):
    report = subprocess.check_output([*WRITER, "kill", path], env=ENVIRONMENT, text=True)
    assert int(report.split()[0]) >= 200 and report.endswith(" 0 lost\n")


def test_a_full_disk_is_reported_and_loses_no_acknowledged_lesson(tmp_path):
    mounted = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=300k none "$0" && "$@"']
    if subprocess.run([*mounted, tmp_path, "true"], capture_output=True).returncode:
        pytest.skip("this machine does not let a user mount a small file system")
    command = [*mounted, tmp_path, *WRITER, "fill", tmp_path / "objects.sqlite"]
    error, report = subprocess.check_output(command, env=ENVIRONMENT, text=True).splitlines()
    assert "disk is full" in error
    assert int(report.split()[0]) > 3 and report.endswith(" 0 lost")
