"""Run inside a new network namespace, which becomes the workstation.

The link is a pair of TAP devices, joined here by a relay that delays each packet and can be cut:
not every kernel has netem.
"""

import fcntl
import os
import struct
import subprocess
import sys
import threading
import time
from pathlib import Path
from queue import SimpleQueue

from mmec.graph.description import describe
from mmec.graph.processes import DIES_WITH_PARENT
from mmec.laser.safety import Reason
from mmec.msg import DialogState, LaserState
from mmec.nodes.adapters.graph_client import observed
from mmec.nodes.common.base import LATCHED
from mmec.testing.scripted_person import COMMAND, CORRECTION, ScriptedPerson
from support.demo import TOY

DELAY_S = 0.05
LIT = "lit and confirmed"
TUNSETIFF, TAP_WITHOUT_INFO = 0x400454CA, 0x1002
connected = threading.Event()


def tap(name):
    device = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(device, TUNSETIFF, struct.pack("16sH", name.encode(), TAP_WITHOUT_INFO))
    return device


def relay(source, sink):
    packets = SimpleQueue()

    def deliver():
        while True:
            due_s, packet = packets.get()
            time.sleep(max(due_s - time.monotonic(), 0))
            if connected.is_set():
                os.write(sink, packet)

    threading.Thread(target=deliver, daemon=True).start()
    while True:
        packet = os.read(source, 65536)
        packets.put((time.monotonic() + DELAY_S, packet))


def set_up(device, number):
    return (
        f"ip link set lo up && ip link set {device} mtu 9000 up && "
        f"ip address add 10.77.0.{number}/24 dev {device} && ip route add default dev {device}"
    )


def start_robot(scene):
    """It has a /dev/shm of its own, so that nothing passes through shared memory."""
    script = f"echo && read && mount -t tmpfs tmpfs /dev/shm && {set_up('robot', 2)} && echo && "
    script += 'exec "$0" run nodes:=camera,laser "source:=$1" head:=sim'
    mmec = Path(sys.executable).with_name("mmec")
    robot = subprocess.Popen(
        [*DIES_WITH_PARENT, "unshare", "--net", "--mount", "bash", "-c", script, mmec, scene],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )
    robot.stdout.readline()
    subprocess.run(["ip", "link", "set", "robot", "netns", str(robot.pid)], check=True)
    robot.stdin.write(b"\n")
    robot.stdin.flush()
    robot.stdout.readline()
    return robot


def correct(observer):
    """On a busy machine the detector is sometimes late, but one of the tries must be lit."""
    for _ in range(4):
        outcome = correct_once(observer)
        if Reason.STALE not in outcome:
            break
    print(outcome, flush=True)


def correct_once(observer):
    assert observer.spin(300, lambda: observer.state.state == DialogState.LISTENING)
    person = ScriptedPerson(observer, None)
    observer.log.clear()
    person.say(COMMAND)
    person.say(CORRECTION)
    assert person.answer(TOY), observer.messages("speech")
    lit = any(state.beam_on for state in observer.messages("laser/state"))
    speech = " ".join(line.data for line in observer.messages("speech"))
    return LIT if lit else speech


def main():
    ends = tap("station"), tap("robot")
    subprocess.run(set_up("station", 1), shell=True, check=True)
    robot = start_robot(sys.argv[1])
    connected.set()
    for pair in (ends, ends[::-1]):
        threading.Thread(target=relay, args=pair, daemon=True).start()
    arguments = {"source": "topic", "image": "camera/image_raw/compressed", "head": "sim"}
    arguments |= {"nodes": "pointing,regions,correction,reference,dialog", "store": "temporary"}
    with observed(describe(arguments)) as observer:
        observer.record(LaserState, "laser/state", LATCHED)
        correct(observer)
        connected.clear()
        observer.spin(3)
        connected.set()
        observer.spin(5)
        correct(observer)
    robot.terminate()
    robot.wait()


if __name__ == "__main__":
    main()
