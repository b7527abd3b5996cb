#!/usr/bin/env python3
"""Time `check --final` and `advise` on builds, and give the best advice. Needs a release build and each build's compiler.

on_builds.py BUILD...: one run of each. $MIRSTEP names another build of mirstep.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from inputs import MIRSTEP


def check(build: str) -> str:
    begun = time.perf_counter()
    status = subprocess.run([MIRSTEP, "check", "--final", build], capture_output=True, check=False).returncode
    return f"{time.perf_counter() - begun:.1f} s | {status}"


def advise(build: str) -> str:
    begun = time.perf_counter()
    first = "none"
    with tempfile.TemporaryFile() as answer:
        command = [MIRSTEP, "advise", "--json", build]
        with subprocess.Popen(command, stdout=answer, stderr=subprocess.PIPE, text=True) as process:
            for line in process.stderr or []:
                if line.startswith("So far"):
                    first = f"{time.perf_counter() - begun:.1f} s"
        elapsed = time.perf_counter() - begun
        answer.seek(0)
        best = [advice for advice in map(json.loads, answer) if advice.get("best")]
    gain = "none"
    if best and best[0]["ranked_by"] == "cycles":
        before, after = best[0]["hot_cycles"]["before"], best[0]["hot_cycles"]["after"]
        gain = f"{before:,} → {after:,} ({(after - before) / before:.1%})"
    elif best:
        gain = "by counts"
    change = best[0]["change"] if best else ""
    return f"{first} | {elapsed:.1f} s | {gain} | {change}"


def main() -> None:
    print("| Build | `check --final` | Its status | First advice | `advise` | Cycles | Best change |")
    print("|---|--:|--:|--:|--:|--:|---|")
    for build in sys.argv[1:]:
        print(f"| {Path(build).name} | {check(build)} | {advise(build)} |", flush=True)


if __name__ == "__main__":
    main()
