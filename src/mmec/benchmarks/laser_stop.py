"""How soon the beam goes off, with the real `laser` and `pointing` processes and a wall clock.

`python -m mmec.benchmarks.laser_stop [REPEATS]`
"""

import os
import secrets
import signal
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from subprocess import Popen
from tempfile import TemporaryDirectory

from mmec.errors import MmecError
from mmec.geometry import Image
from mmec.graph.environment import isolated
from mmec.media.settings import SourceSettings
from mmec.media.sources import frames
from mmec.people.detector import PeopleDetector
from mmec.people.settings import PeopleSettings
from mmec.runtime.settings import RuntimeSettings
from mmec.testing.laser_bench import Sensor, clutter
from mmec.testing.laser_emulator import MaestroEmulator
from mmec.testing.laser_stage import Stage, staged

_MIDDLE = (320, 240)


def stop_times(repeats: int = 3) -> dict[str, list[float]]:
    """Seconds from each event until an emulated Maestro's beam channel goes low.

    Simulated time gets no real beam, so the paused clock is timed on the simulated head. This
    process's environment is changed, to keep the nodes on loopback.
    """
    private = isolated(os.environ, 1 + secrets.randbelow(100))
    os.environ.clear()
    os.environ.update(private)
    room, sensor = clutter(), Sensor()
    occupied = _with_person(room)
    times: dict[str, list[float]] = {}
    with (
        TemporaryDirectory() as folder,
        MaestroEmulator(Path(folder, "maestro")) as board,
        staged(lambda: sensor(room)) as stage,
    ):
        live = stage.camera

        def timed(name: str, event: Callable[[], object], on: Callable[[], bool]) -> None:
            stage.camera, stage.clock_runs = live, True
            _light(stage, on)
            event()
            started_s = time.monotonic()
            stage.expect(lambda: not on())
            last_s = time.monotonic()
            while stage.run(0.5, on):  # Only the last switching off counts.
                stage.expect(lambda: not on())
                last_s = time.monotonic()
            times.setdefault(name, []).append(last_s - started_s)

        def start_laser() -> Popen[bytes]:
            return stage.start_laser(head="maestro", port=board.port, live_camera=True, beam_s=10)

        def beam_on() -> bool:
            return board.beam_on

        cameras = {
            "a person steps in": lambda: sensor(occupied),
            "frozen picture": lambda: room,
            "silent camera": lambda: None,
        }
        for _ in range(repeats):
            pointing = stage.start("pointing", head="maestro")
            laser = stage.start_laser(head="sim", use_sim_time=True, beam_s=10)
            pause = partial(setattr, stage, "clock_runs", False)
            timed("paused /clock", pause, lambda: stage.state.beam_on)
            _end(laser)
            for number in signal.SIGINT, signal.SIGTERM, signal.SIGKILL, signal.SIGSTOP:
                laser = start_laser()
                timed(number.name, partial(laser.send_signal, number), beam_on)
                _end(laser)
            laser = start_laser()
            for name, camera in cameras.items():
                timed(name, partial(setattr, stage, "camera", camera), beam_on)
            timed("dead pointing node", partial(_end, pointing), beam_on)
            _end(laser)
    return times


def _light(stage: Stage, on: Callable[[], bool]) -> None:
    stage.expect(lambda: stage.count_publishers("pointing"), 1800)
    for _ in range(10):
        stage.trigger("off")
        stage.run(1.0)
        if (reply := stage.reply(stage.ask(_MIDDLE))).lit:
            stage.run(0.3 + secrets.randbelow(200) / 1000)  # Out of step with the detector.
            stage.expect(on)
            return
    raise MmecError(f"The beam stays off: {reply.reason}. Is this machine busy?")


def _end(process: Popen[bytes]) -> None:
    process.kill()
    process.wait()


def _with_person(room: Image) -> Image:
    """The room, with the demo's simulated person in its middle."""
    demo = next(frames(SourceSettings().path)).image
    boxes = PeopleDetector(PeopleSettings(), RuntimeSettings()).detect(demo)
    person = max(boxes, key=lambda box: box.area).cut(demo)[:480]
    height, width = person.shape[:2]
    image = room.copy()
    image[(480 - height) // 2 :, (640 - width) // 2 :][:height, :width] = person
    return image


if __name__ == "__main__":
    for event, times_s in stop_times(*map(int, sys.argv[1:])).items():
        print(f"{event:<20}", *(f"{1000 * each:4.0f} ms" for each in times_s))
