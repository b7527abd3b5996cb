#!/usr/bin/env python3
"""Time the commands on large inputs, beside the compilers that they start. Needs Linux, llc-22 and a release build.

at_scale.py [WORD]: only the rows whose label has that word. $MIRSTEP names another build.
"""

import lzma
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from inputs import BIG_KERNEL, FOLDER, MIRSTEP, target_flags

RUN_LINE = "; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942\n"
LOG_BYTES = 199_000_000
STEPS_PER_LOOP = 20
INSTRUCTIONS_PER_LOOP = 270


def loop(number: int, steps: int, salt: int) -> str:
    """A loop of MFMAs, whose accumulator the VALU scales `steps` times on each trip. It starts from the last one's."""
    own = f"l{number}"
    before, start = (f"l{number - 1}", f"%l{number - 1}.a{steps}") if number else ("entry", "zeroinitializer")
    lines = [
        f"{own}:",
        f"  %{own}.trip = phi i32 [ 0, %{before} ], [ %{own}.next, %{own} ]",
        f"  %{own}.a0 = phi <4 x float> [ {start}, %{before} ], [ %{own}.a{steps}, %{own} ]",
    ]
    for step in range(steps):
        operands = f"float %x, float %x, <4 x float> %{own}.a{step}, i32 0, i32 0, i32 0"
        lines.append(f"  %{own}.m{step} = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32({operands})")
        lines.append(f"  %{own}.a{step + 1} = fmul <4 x float> %{own}.m{step}, splat (float {salt + step + 2}.0)")
    lines.append(f"  %{own}.next = add i32 %{own}.trip, 1")
    lines.append(f"  %{own}.more = icmp slt i32 %{own}.next, %trips")
    lines.append(f"  br i1 %{own}.more, label %{own}, label %l{number + 1}")
    return "\n".join(lines)


def kernel(name: str, loops: int, steps: int, salt: int) -> str:
    body = "\n".join(loop(number, steps, salt) for number in range(loops))
    return f"""define amdgpu_kernel void @{name}(ptr addrspace(1) %out, i32 %trips) {{
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x = uitofp i32 %id to float
  br label %l0
{body}
l{loops}:
  %place = getelementptr <4 x float>, ptr addrspace(1) %out, i32 %id
  store <4 x float> %l{loops - 1}.a{steps}, ptr addrspace(1) %place
  ret void
}}
"""


def kernels(count: int) -> Callable[[Path], object]:
    return lambda path: path.write_text(RUN_LINE + "".join(kernel(f"k{n}", 1, 1, n) for n in range(count)))


def long_kernel(instructions: int) -> Callable[[Path], object]:
    """Of about so many instructions of assembly."""
    loops = instructions // INSTRUCTIONS_PER_LOOP
    return lambda path: path.write_text(RUN_LINE + kernel("long", loops, STEPS_PER_LOOP, 0))


def write_log(path: Path) -> None:
    ir = lzma.decompress(BIG_KERNEL.read_bytes()).decode()
    with path.open("w") as log:
        command = ["llc-22", *target_flags(ir), "-print-after-all", "-o", os.devnull]
        subprocess.run(command, input=ir, text=True, stderr=log, check=True)
    os.truncate(path, min(LOG_BYTES, path.stat().st_size))


INPUTS: dict[str, Callable[[Path], object]] = {
    "1-kernel.ll": kernels(1),
    "500-kernels.ll": kernels(500),
    "1500-kernels.ll": kernels(1500),
    "5000-kernels.ll": kernels(5000),
    "10000-instructions.ll": long_kernel(10_000),
    "100000-instructions.ll": long_kernel(100_000),
    "199-MB.log": write_log,
}
ROWS = [
    "blame 1-kernel.ll",
    "blame 5000-kernels.ll --function k0",
    "advise 1-kernel.ll",
    "advise 5000-kernels.ll --function k0",
    "blame 500-kernels.ll",
    "blame 1500-kernels.ll",
    "blame 10000-instructions.ll",
    "blame 100000-instructions.ll",
    "advise 500-kernels.ll",
    "report 500-kernels.ll",
    "report 199-MB.log",
]


def counting_compilers(folder: Path) -> Path:
    """Puts a wrapper for each installed llc in the folder. Each adds a line to the file that is returned."""
    starts = folder / "starts"
    starts.touch()
    for version in range(19, 25):
        if llc := shutil.which(f"llc-{version}"):
            wrapper = folder / f"llc-{version}"
            count = f'[ "$1" = --version ] || echo >> {shlex.quote(str(starts))}'
            wrapper.write_text(f'#!/bin/sh\n{count}\nexec {shlex.quote(llc)} "$@"\n')
            wrapper.chmod(0o755)
    return starts


def measure(arguments: list[str]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        starts = counting_compilers(Path(folder))
        begun, peak = time.perf_counter(), 0
        process = subprocess.Popen([MIRSTEP, *arguments], cwd=FOLDER, env={"PATH": folder}, stdout=subprocess.DEVNULL)
        proc = Path("/proc", str(process.pid))
        # Until it is reaped, its own time and its children's can be read apart.
        while not os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            with suppress(OSError):
                found = re.search(r"VmHWM:\s+(\d+)", (proc / "status").read_text())
                peak = int(found[1]) if found else peak
            time.sleep(0.01)
        elapsed = time.perf_counter() - begun
        ticks = [int(field) / os.sysconf("SC_CLK_TCK") for field in (proc / "stat").read_text().split()[13:17]]
        if process.wait() > 1:
            sys.exit(f"mirstep {' '.join(arguments)} failed")
        own, compilers, started = sum(ticks[:2]), sum(ticks[2:]), starts.stat().st_size
    return f"{elapsed:.1f} s | {own:.1f} s | {compilers:.1f} s | {started} | {peak // 1024} MiB"


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    print("| Command | Elapsed | Own CPU | Compilers' CPU | Compilers started | Own peak |\n|---|--:|--:|--:|--:|--:|")
    for row in ROWS:
        if not all(word in row for word in sys.argv[1:]):
            continue
        arguments = row.split()
        if not (FOLDER / arguments[1]).exists():
            INPUTS[arguments[1]](FOLDER / arguments[1])
        print(f"| `{row}` | {measure(arguments)} |", flush=True)


if __name__ == "__main__":
    main()
