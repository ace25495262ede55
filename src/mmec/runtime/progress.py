"""One line of progress for a first run, in which several nodes download and compile at once.

Each job keeps a few words on itself in a file of `board`, and draws the words of all.
"""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_STDERR = 2  # `sys.stderr` may be no file, as in a notebook.
_PERIOD_S = 0.5
_STALE_S = 3.0  # A killed job leaves its file behind.
_ERASE = "\r\x1b[K"


@contextmanager
def shown(job: str, target: Path, board: Path) -> Iterator[None]:
    """Show `job` while it fills `target`. A log or a pipe gets one plain line instead."""
    if not os.isatty(_STDERR):
        print(f"First run: {job}.", file=sys.stderr, flush=True)
        yield
        return
    board.mkdir(exist_ok=True)
    own, done = board / f"{time.time_ns()}-{os.getpid()}.job", threading.Event()

    def report() -> None:
        began_s = time.monotonic()
        while not done.wait(_PERIOD_S):
            with suppress(OSError):  # Files come and go.
                size = sum(file.stat().st_size for file in target.rglob("*")) // 1_000_000
                extent = f"{size} MB" if size else f"{time.monotonic() - began_s:.0f} s"
                draft = own.with_suffix(".new")  # Another job must not read half of it.
                draft.write_text(f"{job} ({extent})", encoding="utf-8")
                draft.replace(own)
                _draw(board)

    reporter = threading.Thread(target=report, daemon=True)
    reporter.start()
    try:
        yield
    finally:
        done.set()
        reporter.join()
        with suppress(OSError):
            own.unlink()
            _draw(board)


def _draw(board: Path) -> None:
    live = [file for file in board.glob("*.job") if time.time() - file.stat().st_mtime < _STALE_S]
    jobs = [file.read_text(encoding="utf-8") for file in sorted(live)]
    line = f"First run: {jobs[0]}" if jobs else ""
    line += f", and {len(jobs) - 1} more" * (len(jobs) > 1)
    width = os.get_terminal_size(_STDERR).columns or 80
    os.write(_STDERR, f"{_ERASE}{line[: width - 1]}\r".encode())
