import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from mmec.cli.main import main
from mmec.errors import InputError
from mmec.memory.exchange import export_objects, import_objects
from mmec.memory.memory import Memory
from mmec.memory.store import Store
from support.looks import TextEncoder, crop, knows


@pytest.fixture
def memory(tmp_path):
    memory = Memory(Store(tmp_path / "objects.sqlite"), TextEncoder())
    memory.teach("forky", [crop("toy"), crop("toy", 1)], [crop("fork")])
    return memory


@pytest.fixture
def backup(memory, tmp_path):
    assert export_objects(memory.store, tmp_path / "backup.jsonl") == 2
    return tmp_path / "backup.jsonl"


def undate(path):
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    for name in (name for line in lines for name in line["names"]):
        del name["time"]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))


def test_an_export_moves_everything_and_may_be_imported_twice(memory, backup):
    other = Memory(Store(None), TextEncoder("another"))
    for _ in range(2):
        import_objects(other, backup)
    assert other.entries() == memory.entries()
    assert knows(other, "forky", "toy")


@pytest.mark.parametrize(("kept", "cause"), [(-50, "line 2"), (0, "empty")])
def test_an_export_that_was_cut_short_imports_nothing(backup, kept, cause):
    backup.write_bytes(backup.read_bytes()[:kept])
    other = Memory(Store(None), TextEncoder())
    with pytest.raises(InputError, match=cause):
        import_objects(other, backup)
    assert not other.names()


@pytest.mark.parametrize("dated", [True, False])
@pytest.mark.parametrize("elsewhere", [True, False])
def test_an_older_export_does_not_undo_a_newer_lesson(memory, backup, dated, elsewhere):
    if not dated:
        undate(backup)
    memory = Memory(Store(None), TextEncoder()) if elsewhere else memory
    memory.teach("forky", [crop("fork", 7)], [crop("toy", 7)])
    import_objects(memory, backup)
    assert knows(memory, "forky", "fork") and not knows(memory, "forky", "toy")


def test_a_newer_export_overrules_an_older_lesson(memory, backup):
    other = Memory(Store(None), TextEncoder())
    import_objects(other, backup)
    memory.teach("forky", [crop("fork", 7)], [crop("toy", 7)])
    export_objects(memory.store, backup)
    import_objects(other, backup)
    assert knows(other, "forky", "fork") and not knows(other, "forky", "toy")


def test_an_import_pushes_out_no_newer_view_or_refusal(memory, backup):
    for number in range(2, 30):
        memory.teach("forky", [crop("toy", number)], [crop(f"other {number}")])
    with memory.store.reading() as db:
        before = set(db.execute("SELECT crop FROM views"))
    import_objects(memory, backup)
    with memory.store.reading() as db:
        assert set(db.execute("SELECT crop FROM views")) >= before


@pytest.mark.parametrize("store", ["mistyped", "temporary", "empty", "another"])
def test_the_wrong_store_leaves_a_backup_as_it_is(backup, tmp_path, monkeypatch, capsys, store):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").touch()
    Memory(Store(tmp_path / "another"), TextEncoder()).teach("cup", [crop("cup")])
    before, files = backup.read_bytes(), set(tmp_path.iterdir())
    monkeypatch.setenv("MMEC_STORE", store)
    assert main(["objects", "export", str(backup)]) == 1 and "MMEC_STORE" in capsys.readouterr().err
    assert backup.read_bytes() == before and set(tmp_path.iterdir()) == files


def test_a_store_renews_its_own_backup_without_what_it_forgot(memory, backup):
    memory.teach("cup", [crop("cup")])
    memory.forget("forky")
    assert export_objects(memory.store, backup) == 1 and "forky" not in backup.read_text()


def test_an_export_does_not_replace_a_store(memory):
    with pytest.raises(InputError, match="store itself"):
        export_objects(memory.store, memory.store.path)


def test_an_export_goes_through_a_link_and_a_pipe(memory, backup, tmp_path):
    link, pipe, target = (tmp_path / name for name in ("link", "pipe", "target"))
    link.symlink_to(target)
    for _ in range(2):
        export_objects(memory.store, link)
    assert link.is_symlink() and target.read_bytes() == backup.read_bytes()
    os.mkfifo(pipe)
    with ThreadPoolExecutor() as pool:
        read = pool.submit(pipe.read_bytes)
        export_objects(memory.store, pipe)
    assert pipe.is_fifo() and read.result() == backup.read_bytes()


def test_an_export_saved_on_windows(memory, backup):
    backup.write_bytes(b"\xef\xbb\xbf" + backup.read_bytes().replace(b"\n", b"\r\n\r\n"))
    import_objects(other := Memory(Store(None), TextEncoder()), backup)
    assert other.entries() == memory.entries()


def test_the_command_line_takes_back_the_last_lesson(memory, monkeypatch, capsys):
    monkeypatch.setenv("MMEC_STORE", str(memory.store.path))
    assert [main(["objects", "undo"]) for _ in range(2)] == [0, 1]
    assert "forky" in capsys.readouterr().out and not memory.names()
