"""A process that teaches until it is killed or the disk is full: `writer.py kill|fill STORE`."""

import os
import random
import signal
import sys
import time
from itertools import count
from pathlib import Path

from mmec.memory.memory import Memory
from mmec.memory.store import Store, StoreError
from support.looks import TextEncoder, crop


def teach(path, prefix, acknowledge):
    memory = Memory(Store(path), TextEncoder())
    for number in count():
        memory.teach(name := f"{prefix}x{number}", [crop(name)])
        acknowledge(name)


def kill(path):
    names, rng = [], random.Random(0)
    for run in range(200):
        reader, writer = os.pipe()
        if not (child := os.fork()):
            teach(path, run, lambda name, pipe=writer: os.write(pipe, f"{name}\n".encode()))
        os.close(writer)
        with os.fdopen(reader) as pipe:
            names.append(pipe.readline().strip())  # By now it is in its next write.
            time.sleep(rng.uniform(0, 0.004))
            os.kill(child, signal.SIGKILL)
            names += pipe.read().split()
        os.waitpid(child, 0)
    return names


def fill(path):
    names = []
    try:
        teach(path, 0, names.append)
    except StoreError as error:
        print(error)
    return names


if __name__ == "__main__":
    store = Path(sys.argv[2])
    acknowledged = {"kill": kill, "fill": fill}[sys.argv[1]](store)
    kept = {entry.name for entry in Memory(Store(store), TextEncoder()).entries() if entry.views}
    print(len(acknowledged), "acknowledged,", len(set(acknowledged) - kept), "lost")
