#!/usr/bin/env python3
"""Judge `mirstep exec` against lli, on random kernels.

lli-22 runs each seed's kernel on this machine, one work-item at a time. At each stage, mirstep must leave the same words
in the first buffer. A kernel is compiled by the version's llc, so LLVM itself can be the one that is wrong. This tool
cannot tell: it lists every seed that differs, and exits 0 when none does.
"""

import argparse
import os
import re
import struct
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import Failed, argument_parser, first_buffer, llc_for, run, seed_range
from random_kernels import INPUT_WORDS, OUTPUT_WORDS, WAVE_SIZES, Kernel

STAGES = ("ir", "before", "after", "final")


def expected_words(kernel: Kernel, text: str) -> list[int]:
    lanes = WAVE_SIZES[kernel.cpu]
    words = lanes * OUTPUT_WORDS
    host = re.sub(r" addrspace\(1\)|amdgpu_kernel ", "", text)
    host = host.replace("call i32 @llvm.amdgcn.workitem.id.x()", "load i32, ptr @id")
    call = f"call void @k(ptr @out, ptr @in, i32 {kernel.n}, i64 {kernel.w})"
    calls = "".join(f"store i32 {lane}, ptr @id\n{call}\n" for lane in range(lanes))
    host += f"""@id = global i32 0
@in = global [{INPUT_WORDS} x i32] [{", ".join(f"i32 {word}" for word in kernel.inputs)}]
@out = global [{words} x i32] zeroinitializer
declare i64 @write(i32, ptr, i64)
define i32 @main() {{
{calls}call i64 @write(i32 1, ptr @out, i64 {4 * words})
ret i32 0
}}
"""
    output = subprocess.run(["lli-22", "-O0"], input=host.encode(), capture_output=True, check=True).stdout
    return list(struct.unpack(f"<{words}I", output))


def difference(actual: list[int | None], expected: list[int]) -> str | None:
    if len(actual) != len(expected):
        return f"{len(actual)} words, not {len(expected)}"
    for at, (ours, theirs) in enumerate(zip(actual, expected, strict=True)):
        if ours != theirs:
            return f"lane {at // OUTPUT_WORDS}, word {at % OUTPUT_WORDS}: {ours}, not {theirs}"
    return None


def judge(seed: int, options: argparse.Namespace, llc: str) -> dict[str, str]:
    """What went wrong at each stage that differs."""
    kernel = Kernel(seed)
    text = kernel.text()
    expected = expected_words(kernel, text)
    problems = {}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "k.ll").write_text(text)
        Path(folder, "out.bin").write_bytes(bytes(4 * len(expected)))
        Path(folder, "in.bin").write_bytes(struct.pack(f"<{INPUT_WORDS}I", *kernel.inputs))
        command = [options.bin, "exec", f"{folder}/k.ll", "--json", "--llvm", options.llvm, "--llc", llc]
        command += [f"--arg={value}" for value in (f"@{folder}/out.bin", f"@{folder}/in.bin", kernel.n, kernel.w)]
        for stage in options.stage:
            try:
                problem = difference(first_buffer(run([*command, "--stage", stage])), expected)
            except Failed as failure:
                problem = f"mirstep failed: {failure}"
            if problem:
                problems[stage] = problem
    return problems


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--llvm", default="22", metavar="VERSION")
    parser.add_argument("--seeds", default="0:200", type=seed_range, metavar="FROM:TO")
    parser.add_argument("--stage", nargs="+", choices=STAGES, default=STAGES)
    parser.add_argument("--show", type=int, metavar="SEED", help="print that seed's kernel, and judge nothing")
    options = parser.parse_args()
    if options.show is not None:
        print(Kernel(options.show).text(), end="")
        return 0

    llc, seeds = llc_for(options.llvm), options.seeds
    agreed = dict.fromkeys(options.stage, len(seeds))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for seed, problems in zip(seeds, pool.map(lambda seed: judge(seed, options, llc), seeds), strict=True):
            for stage, problem in problems.items():
                agreed[stage] -= 1
                print(f"seed {seed}, {stage}: {problem}", flush=True)
    print("agree with lli:", ", ".join(f"{stage} {count}/{len(seeds)}" for stage, count in agreed.items()))
    return 0 if seeds and set(agreed.values()) == {len(seeds)} else 1


if __name__ == "__main__":
    sys.exit(main())
