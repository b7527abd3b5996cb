#!/usr/bin/env python3
"""Judge `mirstep exec` on whole work-groups of Triton kernels, against plain arithmetic.

Each seed picks a kernel (matmul, attention, softmax, running sum, histogram or sum), its types, tile, waves and CPU.
Triton 3.9 compiles it, for a grid of one work-group. At each stage, mirstep must know every word of the first buffer, and
have the expected numbers there: exactly for matmuls and integers, and within 1% of the largest for softmax and attention.
"""

import math
import os
import random
import struct
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from common import Failed, argument_parser, first_buffer, llc_for, run, seed_range

CPUS = ("gfx90a", "gfx942", "gfx942", "gfx950", "gfx950", "gfx950", "gfx1100", "gfx1201")
STAGES = ("ir", "before", "after", "final")
FORMATS = {"fp16": "e", "fp32": "f", "i8": "b", "i32": "i"}
KINDS = ("matmul", "attention", "matmul", "softmax", "matmul", "running_sum", "attention", "histogram", "matmul", "add")


@dataclass
class Case:
    kernel: str
    out_type: str
    expected: list[float]
    inputs: list[tuple[str, list[float]]]
    number: int
    constants: list[int]
    tolerance: float = 0
    options: dict[str, int] = field(default_factory=dict)


def flat(rows: list[list[float]]) -> list[float]:
    return [value for row in rows for value in row]


def dot(left: list[float], right: list[float]) -> float:
    return sum(a * b for a, b in zip(left, right))


def shares(scores: list[float], base: float) -> list[float]:
    peak = max(scores)
    powers: list[float] = [base ** (score - peak) for score in scores]
    total = sum(powers)
    return [power / total for power in powers]


def choose_case(seed: int) -> Case:
    pick = random.Random(seed)

    def matrix(rows: int, columns: int, step: float = 1) -> list[list[float]]:
        return [[pick.randint(-3, 3) * step for _ in range(columns)] for _ in range(rows)]

    kind = KINDS[seed % len(KINDS)]
    if kind == "matmul":
        element = pick.choice(("fp16", "fp16", "bf16", "bf16", "i8", "fp32"))
        m, n, k = pick.choice((32, 64, 128)), pick.choice((32, 64, 128)), pick.choice((32, 64))
        depth, by_rows = k * pick.randint(2, 4), pick.random() < 0.5
        a, b = matrix(m, depth), matrix(n, depth)
        stored = [list(row) for row in zip(*b)] if by_rows else b
        options = {"matrix_instr_nonkdim": pick.choice((0, 16)), "num_stages": pick.choice((1, 2, 2))}
        expected = [dot(row, column) for row in a for column in b]
        inputs = [(element, flat(a)), (element, flat(stored))]
        return Case(
            "matmul", "i32" if element == "i8" else "fp32", expected, inputs, depth, [m, n, k, by_rows], 0, options
        )
    if kind == "attention":
        element = pick.choice(("fp16", "bf16"))
        m, n, d = pick.choice((32, 64, 128)), pick.choice((32, 64)), pick.choice((32, 64))
        queries, keys, values = matrix(m, d, 0.5), matrix(2 * n, d, 0.5), matrix(2 * n, d)
        weights = [shares([dot(query, key) / 4 for key in keys], 2) for query in queries]
        expected = [dot(row, list(column)) for row in weights for column in zip(*values)]
        inputs = [(element, flat(part)) for part in (queries, keys, values)]
        return Case("attention", "fp32", expected, inputs, 2 * n, [m, n, d], 0.01, {"num_stages": pick.choice((1, 2))})
    block = pick.choice((256, 512, 2048))
    width = block - 16 * pick.randint(0, 3)
    x = matrix(1, width)[0]
    if kind == "softmax":
        return Case(
            "softmax", "fp32", shares(x, math.e), [(pick.choice(("fp16", "bf16", "fp32")), x)], width, [block], 0.01
        )
    if kind == "running_sum":
        return Case("running_sum", "i32", [sum(x[: i + 1]) for i in range(width)], [("i32", x)], width, [block])
    if kind == "histogram":
        return Case(
            "histogram", "fp32", [x.count(slot - 3) for slot in range(7)], [("i32", [i + 3 for i in x])], width, [block]
        )
    return Case("add", "i32", [value + i for i, value in enumerate(x)], [("i32", x)], width, [block])


def pack(element: str, values: Sequence[float]) -> bytes:
    if element == "bf16":
        return b"".join(struct.pack("<f", value)[2:] for value in values)
    return struct.pack(f"<{len(values)}{FORMATS[element]}", *values)


def prepare(case: Case, seed: int, folder: Path) -> tuple[str, list[str]]:
    """Writes the build and its buffers. Gives a description, and the options that pass the arguments."""
    import triton_kernels  # Triton is on the path only once main has found it.

    pick = random.Random(f"launch {seed}")
    cpu, waves = pick.choice(CPUS), pick.choice((1, 2, 4, 4, 8))
    buffers: list[tuple[str, Sequence[float]]] = [(case.out_type, [0] * len(case.expected)), *case.inputs]
    types = [f"*{element}" for element, _ in buffers] + ["i32"]
    options = {"num_warps": waves, **case.options}
    triton_kernels.build(case.kernel, types, case.constants, cpu, options, folder / "build")
    arguments = []
    for index, (element, values) in enumerate(buffers):
        (folder / f"{index}.bin").write_bytes(pack(element, values))
        arguments += ["--arg", f"@{folder}/{index}.bin"]
    description = f"{case.kernel} {case.inputs[0][0]} {case.constants} on {cpu}, {waves} waves"
    return description, [*arguments, "--arg", str(case.number)]


def fault(case: Case, command: list[str]) -> str | None:
    try:
        words = first_buffer(run(command))
    except Failed as failure:
        return f"mirstep failed: {failure}"
    if len(words) < len(case.expected):
        return "the buffer is missing or short"
    if None in words:
        return f"{words.count(None)} of {len(words)} words are not known"
    values = struct.unpack(f"<{len(words)}{FORMATS[case.out_type]}", struct.pack(f"<{len(words)}I", *words))
    margin = case.tolerance * max(map(abs, case.expected))
    for index, (value, expected) in enumerate(zip(values, case.expected)):
        if not abs(value - expected) <= margin:
            return f"word {index} is {value}, not {expected}"
    return None


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--seeds", default="0:40", type=seed_range, metavar="FROM:TO")
    parser.add_argument("--stage", nargs="+", choices=STAGES, default=STAGES)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the builds and their arguments there")
    options = parser.parse_args()
    triton = str(Path(llc_for("24")).parent)
    sys.path.insert(0, triton)

    seeds = options.seeds
    right = dict.fromkeys(options.stage, 0)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(PYTHONPATH=triton, TRITON_CACHE_DIR=f"{scratch}/cache", TRITON_DEFAULT_FP_FUSION="1")
        for seed in seeds:
            case, folder = choose_case(seed), (options.keep or Path(scratch)) / str(seed)
            description, arguments = prepare(case, seed, folder)
            for stage in right:
                problem = fault(
                    case, [options.bin, "exec", str(folder / "build"), "--stage", stage, "--json", *arguments]
                )
                right[stage] += problem is None
                if problem:
                    print(f"seed {seed}, {description}, {stage}: {problem}", flush=True)
    print("right:", ", ".join(f"{stage} {count}/{len(seeds)}" for stage, count in right.items()))
    return 0 if seeds and set(right.values()) == {len(seeds)} else 1


if __name__ == "__main__":
    sys.exit(main())
