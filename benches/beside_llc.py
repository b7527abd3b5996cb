#!/usr/bin/env python3
"""Time `mirstep run` beside llc-22, as whole processes. Needs GNU time and `cargo build --release`.

beside_llc.py [INPUT...]: only those inputs. $MIRSTEP names another build.
"""

import os
import statistics
import subprocess
import sys

from inputs import MIRSTEP, target_flags, write_all

SECONDS_PER_INPUT = 3
FEWEST_RUNS = 3


def seconds(command: list[str]) -> float:
    """Of CPU, user and system, which a busy machine changes less than it does the time elapsed."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode != 0:
        sys.exit(f"{command[0]} failed")
    return usage.ru_utime + usage.ru_stime


def peak_mebibytes(command: list[str]) -> float:
    measured = ["/usr/bin/time", "--format=%M", *command]
    done = subprocess.run(measured, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=True)
    return int(done.stderr.split()[-1]) / 1024


def main() -> None:
    print("| Input | mirstep | llc | Times faster | mirstep's peak | llc's peak |\n|---|--:|--:|--:|--:|--:|")
    for path in write_all():
        if sys.argv[1:] and path.stem not in sys.argv[1:]:
            continue
        ours = [MIRSTEP, "run", str(path)]
        theirs = ["llc-22", *target_flags(path.read_text()), "-run-pass=si-fix-sgpr-copies", str(path), "-o", "-"]
        # The two take turns, so that a busy moment on the machine slows both.
        runs: list[tuple[float, float]] = []
        while len(runs) < FEWEST_RUNS or sum(map(sum, runs)) < SECONDS_PER_INPUT:
            runs.append((seconds(ours), seconds(theirs)))
        our_time, their_time = (statistics.median(times) for times in zip(*runs, strict=True))
        print(
            f"| `{path.stem}` | {our_time * 1000:.1f} ms | {their_time * 1000:.0f} ms | {their_time / our_time:.1f} "
            f"| {peak_mebibytes(ours):.0f} MiB | {peak_mebibytes(theirs):.0f} MiB |",
            flush=True,
        )


if __name__ == "__main__":
    main()
