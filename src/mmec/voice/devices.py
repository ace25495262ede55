"""The microphone and the loudspeaker, each through a program of the system."""

import math
import os
import shlex
import shutil
import subprocess
import time
from collections.abc import Iterator
from subprocess import PIPE

import numpy as np

from mmec.errors import InputError, SettingError
from mmec.geometry import Array
from mmec.voice import ECHO_S, RATE_HZ
from mmec.voice.activity import CHUNK

_LONGEST_LINE_S = 60.0


def read_microphone(device: str) -> Iterator[Array]:
    """Chunks of sound from an ALSA device, until it fails."""
    if not shutil.which("arecord"):
        raise InputError("A microphone needs arecord. Run `sudo apt install alsa-utils`.")
    # arecord settles for the nearest rate that a card has. ALSA's `plug` converts it.
    name = f"plug:'{device}'" if ":" in device and not device.startswith("plug") else device
    command = ["arecord", f"--device={name}", "-t", "raw", "-f", "S16_LE", "-c", "1"]
    command += [f"--rate={RATE_HZ}", f"--period-size={CHUNK}"]
    english = os.environ | {"LC_ALL": "C"}
    with subprocess.Popen(command, stdout=PIPE, stderr=PIPE, env=english) as process:
        assert process.stdout and process.stderr
        os.set_blocking(process.stderr.fileno(), False)
        try:
            while len(data := process.stdout.read(2 * CHUNK)) == 2 * CHUNK:
                if b"rate is not accurate" in (process.stderr.read() or b""):
                    raise InputError(
                        f"The microphone '{device}' cannot record at {RATE_HZ} Hz. "
                        f"Give microphone:=plug:{device}, which converts."
                    )
                yield np.frombuffer(data, "<i2").astype(np.float32) / 32768
        finally:
            process.kill()
    raise InputError(
        f"The microphone '{device}' gives no sound. Is it plugged in, and are you in the group "
        "'audio'? `arecord -L` lists the names that `microphone:=` takes."
    )


class Speaker:
    """`command` speaks its standard input, so a line is never taken for an option."""

    def __init__(self, command: str) -> None:
        try:
            self._command = shlex.split(command)
        except ValueError as error:
            raise SettingError(f"'speaker' is no command: {error}.") from error
        self._quiet_s = -math.inf

    @property
    def fault(self) -> str:
        if not self._command or shutil.which(self._command[0]):
            return ""
        return (
            f"The robot cannot speak: {self._command[0]} is not installed. "
            "Run `sudo apt install espeak-ng`, or set 'speaker'."
        )

    @property
    def audible(self) -> bool:
        """Whether a microphone may be hearing the robot, or its echo."""
        return time.monotonic() < self._quiet_s

    def say(self, text: str) -> None:
        """Returns once the line has been spoken."""
        if not self._command or self.fault:
            return
        self._quiet_s = math.inf
        try:
            subprocess.run(
                self._command,
                input=text.encode(),
                capture_output=True,
                timeout=_LONGEST_LINE_S,
                check=True,
            )
        except (OSError, subprocess.SubprocessError) as error:
            raise InputError(f"The robot cannot speak: {error}") from error
        finally:
            self._quiet_s = time.monotonic() + ECHO_S
