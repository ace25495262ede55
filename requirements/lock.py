"""Lock what pyproject.toml needs at the versions that are installed: `make lock`.

ROS has a file of its own, so that a stock ROS install can leave it out. Its wheels are not
upstream's own builds, so they are locked with hashes.
"""

import re
import subprocess
import sys
import tomllib
from importlib.metadata import distributions
from pathlib import Path
from tempfile import NamedTemporaryFile

FOLDER = Path(__file__).parent
# Each build of torch pins its own CUDA, or needs none, and a venv comes with pip.
UNLOCKED = re.compile(r"nvidia-|cuda-|triton|pip$")


def resolve(requirements: list[str], *options: str) -> dict[str, str]:
    installed = {f"{each.name}=={each.version.split('+')[0]}" for each in distributions()}
    with NamedTemporaryFile("w") as pins:
        print(*installed, sep="\n", file=pins, flush=True)
        command = [sys.executable, "-m", "uv", "pip", "compile", "-", "--constraints", pins.name]
        command += ["--quiet", "--system-certs", "--no-annotate", "--no-header", *options]
        text = subprocess.check_output(command, input="\n".join(requirements), text=True)
    entries = re.findall(r"^([\w.-]+)(==.*\n(?: .*\n)*)", text, re.MULTILINE)
    return {name: name + rest for name, rest in entries if not UNLOCKED.match(name)}


def main() -> None:
    document = tomllib.loads((FOLDER.parent / "pyproject.toml").read_text())
    project = document["project"]
    ros = [each for each in project["dependencies"] if each.startswith("ros-")]
    extras = project["optional-dependencies"]
    run = resolve([each for each in project["dependencies"] if each not in ros] + extras["voice"])
    others = {
        "dev": resolve(extras["sim"] + extras["dev"]),
        "ros": resolve(ros + document["build-system"]["requires"], "--generate-hashes"),
    }
    files = {name: {k: v for k, v in pins.items() if k not in run} for name, pins in others.items()}
    for name, pins in (files | {"run": run}).items():
        (FOLDER / f"{name}.txt").write_text("# Written by `make lock`.\n" + "".join(pins.values()))


if __name__ == "__main__":
    main()
