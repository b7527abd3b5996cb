#!/usr/bin/env python3
"""Time `mirstep exec` on a long loop, beside scalar C, and on a matmul. Needs llc-22, cc and `cargo build --release`."""

import json
import resource
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

HERE = Path(__file__).resolve().parent
MIRSTEP = HERE.parent / "target" / "release" / "mirstep"
RUNS = 5
TRIPS = 4_000_000
DEPTH = 65_536


def seconds(command: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before


def extra_seconds(command: Callable[[int], list[str]], short: int, long: int) -> float:
    """User CPU time, less that of a short run, which leaves out starting and compiling. Each is the best of several."""
    return min(seconds(command(long)) for _ in range(RUNS)) - min(seconds(command(short)) for _ in range(RUNS))


def execute(kernel: str, arguments: list[str], *options: str) -> list[str]:
    given = [f"--arg={argument}" for argument in arguments]
    return [str(MIRSTEP), "exec", str(HERE / kernel), "--stage=final", "--steps=1000000000", "--json", *given, *options]


def steps(command: list[str]) -> int:
    first_line = subprocess.check_output(command, text=True).partition("\n")[0]
    return int(json.loads(first_line)["total_steps"])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        native, saved = f"{folder}/long-loop", Path(folder) / "sums"
        subprocess.run(["cc", "-O2", "-fno-tree-vectorize", str(HERE / "long-loop.c"), "-o", native], check=True)
        count = steps(execute("long-loop.ll", ["_", str(TRIPS)], f"--save=0={saved}"))
        if saved.read_bytes() != subprocess.check_output([native, str(TRIPS)]):
            raise SystemExit("mirstep and the C program give different sums")
        ours = extra_seconds(lambda trips: execute("long-loop.ll", ["_", str(trips)]), 1, TRIPS)
        theirs = extra_seconds(lambda trips: [native, str(trips)], 1, TRIPS)
    rate = count / ours / 1e6
    print(
        f"long loop: {ours:.2f} s, {rate:.1f} million instructions a second, {ours / theirs:.1f} times C's {theirs:.2f} s"
    )

    def matmul(depth: int) -> list[str]:
        return execute("tiled-matmul.ll", ["_", "f16", "f16", str(depth)])

    ours = extra_seconds(matmul, 32, DEPTH)
    rate, flops = steps(matmul(DEPTH)) / ours / 1e6, 2 * 64 * 64 * DEPTH / ours / 1e9
    print(f"matmul, 64 by 64 by {DEPTH}: {ours:.2f} s, {rate:.2f} million instructions a second, {flops:.2f} GFLOP/s")


if __name__ == "__main__":
    main()
