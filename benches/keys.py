#!/usr/bin/env python3
"""Time the explorer's keys on a terminal of 200x60, and its exit. Needs Linux, a release build and each input's compiler.

keys.py INPUT...: each is walked through while its compiles run, and again when they have ended. $MIRSTEP names another build.
"""

import fcntl
import os
import pty
import select
import signal
import struct
import sys
import termios
import time
from pathlib import Path

from inputs import MIRSTEP

NAMED = {"Enter": "\r", "Esc": "\x1b", "Tab": "\t", "Ctrl-c": "\x03"}
WALK = """
    1 j j j k Enter Esc Tab j Tab
    2 l l ] ] [ h j j j > > > < < < f j f $ $ $ $ Tab l Tab
    3 l l l ] G h w Esc b Esc u d d g v j Esc m Esc a Esc T Esc ! Esc / Tab s c o r e Enter f Esc f Esc
    O y y j < > Esc A y y j z z Tab Esc I y Esc P l l v v v v $ Esc : w h Esc ? Esc 1
"""
# In seconds. A frame is over when nothing has been written for this long.
QUIET = 0.04
SETTLED = 3.0


class Explorer:
    def __init__(self, path: str) -> None:
        self.pid, self.terminal = pty.fork()
        if self.pid == 0:
            fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("HHHH", 60, 200, 0, 0))
            os.execve(MIRSTEP, [MIRSTEP, path], {**os.environ, "TERM": "xterm-256color"})
        begun = time.perf_counter()
        shown = b""
        while "┌".encode() not in shown:
            shown += os.read(self.terminal, 1 << 16)
        self.first_frame = time.perf_counter() - begun

    def drain(self, quiet: float) -> None:
        while select.select([self.terminal], [], [], quiet)[0]:
            os.read(self.terminal, 1 << 16)

    def screen_seconds(self) -> float:
        """The CPU time of the thread that reads keys and draws."""
        return int(Path(f"/proc/{self.pid}/task/{self.pid}/schedstat").read_text().split()[0]) / 1e9

    def press(self, key: str) -> float:
        self.drain(QUIET)
        before = self.screen_seconds()
        os.write(self.terminal, NAMED.get(key, key).encode())
        self.drain(QUIET)
        return self.screen_seconds() - before

    def walk(self) -> list[tuple[float, str]]:
        keys = WALK.split()
        return [(self.press(key), " ".join(keys[max(0, place - 3) : place + 1])) for place, key in enumerate(keys)]

    def settle(self) -> None:
        """Waits until it has had no compiler running for a while."""
        idle_since = time.perf_counter()
        while time.perf_counter() - idle_since < SETTLED:
            self.drain(QUIET)
            children = Path(f"/proc/{self.pid}/task").glob("*/children")
            try:
                is_busy = any(own.read_text() for own in children)
            except OSError:
                is_busy = True
            if is_busy:
                idle_since = time.perf_counter()

    def end(self, key: str) -> float:
        begun = time.perf_counter()
        os.write(self.terminal, NAMED.get(key, key).encode())
        try:
            self.drain(10)
        except OSError:
            os.waitpid(self.pid, 0)
            return time.perf_counter() - begun
        os.kill(self.pid, signal.SIGTERM)
        sys.exit(f"{key} did not end mirstep")


def exit_while_busy(path: str, key: str) -> float:
    explorer = Explorer(path)
    time.sleep(1)
    explorer.drain(QUIET)
    return explorer.end(key)


def main() -> None:
    print("| Input | First frame | Median key | Slowest key | Its keys | Slowest exit |\n|---|--:|--:|--:|---|--:|")
    for path in sys.argv[1:]:
        explorer = Explorer(path)
        timed = explorer.walk()
        explorer.settle()
        timed = sorted(timed + explorer.walk())
        exits = [explorer.end("Ctrl-c"), exit_while_busy(path, "q"), exit_while_busy(path, "Ctrl-c")]
        (median, _), (slowest, keys) = timed[len(timed) // 2], timed[-1]
        times = f"{explorer.first_frame * 1e3:.0f} ms | {median * 1e3:.1f} ms | {slowest * 1e3:.1f} ms"
        print(f"| {Path(path).name} | {times} | `{keys}` | {max(exits) * 1e3:.0f} ms |", flush=True)


if __name__ == "__main__":
    main()
