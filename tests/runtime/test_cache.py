import os
import pty
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from mmec.errors import ModelError
from mmec.runtime.cache import cached
from mmec.runtime.compiled import Compiled
from mmec.runtime.hub import model_folder
from mmec.runtime.networks import Recipe, load, uses_cuda
from mmec.runtime.openvino import ov
from mmec.runtime.prune import prune
from mmec.runtime.settings import RuntimeSettings

NEW, OLD, OTHER = (digit * 16 for digit in "abc")
FILL = """
import os, sys, time
from mmec.runtime.cache import cached

def fill(folder):
    (folder / "first half").touch()
    print("filling", flush=True)
    time.sleep(float(sys.argv[1]))
    (folder / "second half").touch()

print(len(os.listdir(cached("entry", fill))))
"""


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MMEC_CACHE", str(tmp_path))


def filler(seconds):
    command = [sys.executable, "-c", FILL, str(seconds)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def test_a_fill_that_is_cut_off_leaves_nothing_behind():
    with filler(60) as process:
        assert process.stdout.readline() == "filling\n"
        process.kill()
    entry = cached("entry", lambda folder: (folder / "whole").touch())
    assert [file.name for file in entry.iterdir()] == ["whole"]


def test_two_processes_on_an_empty_cache_fill_it_once():
    outputs = sorted(process.communicate()[0] for process in [filler(1), filler(1)])
    assert outputs == ["2\n", "filling\n2\n"]


def test_a_terminal_gets_one_line_for_all_processes_and_a_log_one_line_a_job(capfd):
    code = "import sys, time; from mmec.runtime.cache import cached\n"
    code += "cached(sys.argv[1], lambda _: sys.stdin.read(), f'downloading {sys.argv[1]}')"
    screen, terminal = pty.openpty()
    jobs = [
        subprocess.Popen([sys.executable, "-c", code, name], stdin=subprocess.PIPE, stderr=terminal)
        for name in "ab"
    ]
    drawn = b""
    while b"and 1 more" not in drawn:
        drawn += os.read(screen, 4096)
    for job in jobs:
        job.communicate()
    drawn += os.read(screen, 4096)
    assert b"First run: downloading" in drawn and b"\n" not in drawn
    assert drawn.endswith(b"\x1b[K\r")
    cached("c", lambda _: None, "downloading c")
    assert capfd.readouterr().err == "First run: downloading c.\n"


def test_a_cache_that_cannot_be_written_is_named(tmp_path, monkeypatch):
    (tmp_path / "home").touch()
    monkeypatch.setenv("MMEC_CACHE", str(tmp_path / "home" / "cache"))
    with pytest.raises(ModelError, match="set MMEC_CACHE"):
        cached("entry", lambda _: None)


def test_without_a_network_the_message_says_how_to_bring_the_models(tmp_path):
    command = [sys.executable, "-c", "from mmec.cli.main import main; exit(main())"]
    offline = os.environ | {"HF_HUB_OFFLINE": "1"}
    result = subprocess.run([*command, "understand", "hi"], env=offline, capture_output=True)
    assert result.returncode == 1 and b"Traceback" not in result.stderr
    assert f"copy its {tmp_path} here".encode() in result.stderr


def test_a_replaced_network_is_deleted_after_a_day(tmp_path):
    def entry(name, made_days_ago, used_days_ago):
        folder = tmp_path / name
        folder.mkdir(parents=True)
        (folder / "model.blob").touch()
        for path, days in (folder / "model.blob", made_days_ago), (folder, used_days_ago):
            os.utime(path, (time.time() - days * 86_400,) * 2)
        return folder

    kept = [
        entry(f"native/detr-{NEW}", 5, 5),
        entry(f"native/detr-{OTHER}", 9, 3),
        entry(f"native/detr_int8-{OLD}", 9, 9),
        entry("hub/facebook--detr", 400, 400),
        entry("compiled/the-users-own", 400, 400),
    ]
    gone = [
        entry(f"native/detr-{OLD}", 9, 6),
        entry(f"native/retired-{OLD}", 99, 99),
        entry("native/0123456789abcdef", 2, 2),
        entry(f"compiled/detr-{OLD}", 2, 2),
    ]
    prune(kept[0])
    assert all(map(Path.exists, kept)) and not any(map(Path.exists, gone))
    assert len(list(tmp_path.glob("native/*"))) == 3
    yesterdays = entry(f"native/dino-{OLD}", 9, 0.5)
    prune(entry(f"native/dino-{NEW}", 0, 0))
    assert yesterdays.exists()


def test_one_compiled_copy_serves_any_number_of_threads(tmp_path):
    entry = ov.opset13.parameter((4,), np.float32)
    ov.save_model(ov.Model(ov.opset13.relu(entry), [entry]), tmp_path / "relu.xml")
    for threads in range(1, min(len(os.sched_getaffinity(0)), 2) + 1):
        model = Compiled(tmp_path / "relu.xml", threads)._request.get_compiled_model()
        assert model.get_property("INFERENCE_NUM_THREADS") == threads
    assert len(list(tmp_path.glob("native/*/*"))) == 1


def test_a_gpu_that_torch_has_no_kernels_for_is_not_taken(monkeypatch):
    def ones(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available\nCompile with DSA.")

    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(ones=ones, __version__="2"))
    monkeypatch.setattr("mmec.runtime.networks.Path", lambda _: Path("/"))
    assert not uses_cuda.__wrapped__("auto")
    with pytest.raises(ModelError, match=r"no kernel image is available$"):
        uses_cuda.__wrapped__("cuda")


def test_a_folder_without_a_model_is_named(tmp_path):
    assert model_folder(str(tmp_path)) == tmp_path
    recipe = Recipe("mmec.regions.siglip_torch:siglip_text", str(tmp_path))
    with pytest.raises(ModelError, match=str(tmp_path)):
        load(recipe, RuntimeSettings(device="cpu"))


def test_a_process_that_has_released_its_networks_survives_a_signal(monkeypatch):
    monkeypatch.undo()  # The usual cache has the network.
    code = """
import gc, signal
from mmec.runtime.mediapipe import load_network
signal.signal(signal.SIGTERM, lambda *_: None)
networks = [load_network("face_detection_short_range", "", 1) for _ in range(3)]
while networks:
    del networks[0]
gc.collect()
signal.raise_signal(signal.SIGTERM)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_openvino_cannot_report_usage():
    code = "import sys, mmec.runtime.openvino; exit(sys.modules['openvino_telemetry'] is not None)"
    subprocess.run([sys.executable, "-c", code], check=True)
