import os
import subprocess
import sys

import pytest

from mmec.errors import ModelError
from mmec.runtime.cache import cached
from mmec.runtime.hub import model_folder
from mmec.runtime.networks import Recipe, load
from mmec.runtime.settings import RuntimeSettings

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


def test_without_a_network_the_message_says_how_to_bring_the_models(tmp_path):
    command = [sys.executable, "-c", "from mmec.cli.main import main; exit(main())"]
    offline = os.environ | {"HF_HUB_OFFLINE": "1"}
    result = subprocess.run([*command, "understand", "hi"], env=offline, capture_output=True)
    assert result.returncode == 1 and b"Traceback" not in result.stderr
    assert f"copy its {tmp_path} here".encode() in result.stderr


def test_a_folder_without_a_model_is_named(tmp_path):
    assert model_folder(str(tmp_path)) == tmp_path
    recipe = Recipe("mmec.regions.siglip_torch:siglip_text", str(tmp_path))
    with pytest.raises(ModelError, match=str(tmp_path)):
        load(recipe, RuntimeSettings(device="cpu"))


def test_openvino_cannot_report_usage():
    code = "import sys, mmec.runtime.openvino; exit(sys.modules['openvino_telemetry'] is not None)"
    subprocess.run([sys.executable, "-c", code], check=True)
