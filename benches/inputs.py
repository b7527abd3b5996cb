#!/usr/bin/env python3
"""Write the benchmarks' inputs to target/bench-inputs. Needs llc-22."""

import lzma
import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MIRSTEP = os.environ.get("MIRSTEP", str(ROOT / "target" / "release" / "mirstep"))
FOLDER = ROOT / "target" / "bench-inputs"
BIG_KERNEL = ROOT / "benches" / "matmul-bf16-256x256x64-w4.gfx1100.ll.xz"


def target_flags(text: str) -> list[str]:
    return re.findall(r"-m(?:triple|cpu|attr)=\S+", text.partition("\n")[0])


def big_kernel() -> str:
    ir = lzma.decompress(BIG_KERNEL.read_bytes()).decode()
    command = ["llc-22", *target_flags(ir), "-stop-before=si-fix-sgpr-copies", "-o", "-"]
    mir = subprocess.run(command, input=ir, capture_output=True, text=True, check=True).stdout
    return f"# RUN: llc {' '.join(target_flags(ir))}\n{mir}"


def renumbered(text: str, pattern: str, shift: int) -> str:
    return re.sub(rf"({pattern})(\d+)", lambda found: f"{found[1]}{int(found[2]) + shift}", text)


def repeated(mir: str, times: int) -> str:
    """One function that runs the kernel's body `times` over. The IR module is not repeated."""
    head, _, body = mir.partition("\nbody:             |\n")
    body = body.removesuffix("...\n")
    listed = "".join(re.findall(r"^  - \{ id: \d+, class:.*\n", head, re.MULTILINE))
    registers, blocks = listed.count("\n"), len(re.findall(r"^  bb\.\d+", body, re.MULTILINE))
    bodies = []
    for turn in range(times):
        copy = renumbered(renumbered(body, "%", turn * registers), r"\bbb\.", turn * blocks)
        if turn > 0:
            copy = re.sub(r"    liveins:.*\n", "", copy)
            copy = re.sub(r"= COPY \$\w+", "= IMPLICIT_DEF", copy)
        if turn + 1 < times:
            copy = copy.replace("S_ENDPGM 0", f"S_BRANCH %bb.{(turn + 1) * blocks}")
        bodies.append(copy)
    all_listed = "".join(renumbered(listed, "id: ", turn * registers) for turn in range(times))
    return f"{head.replace(listed, all_listed)}\nbody:             |\n{''.join(bodies)}...\n"


def long_chain(copies: int, links_per_copy: int) -> str:
    """One scalar chain, with a VGPR-to-SGPR copy joining it every few links."""
    lines = ["%0:vgpr_32 = COPY $vgpr0", "%1:sreg_32 = COPY $sgpr4"]
    for copy in range(copies):
        end = len(lines) - 1
        lines.append(f"%{len(lines)}:vgpr_32 = V_ADD_U32_e64 {copy % 64}, %0, 0, implicit $exec")
        lines.append(f"%{len(lines)}:sreg_32 = COPY %{len(lines) - 1}")
        for _ in range(links_per_copy):
            lines.append(f"%{len(lines)}:sreg_32 = S_XOR_B32 %{len(lines) - 1}, %{end}, implicit-def dead $scc")
    return function([*lines, f"$vgpr0 = COPY %{len(lines) - 1}", "SI_RETURN implicit $vgpr0"])


def m0_writes(count: int) -> str:
    """Writes of two values in turn, one to a block."""
    lines = []
    for block in range(1, count + 1):
        lines += [f"bb.{block}:", f"SI_INIT_M0 {block % 2}, implicit-def $m0", "S_NOP 0, implicit $m0"]
    return function([*lines, "S_ENDPGM 0"])


def waterfalls(count: int) -> str:
    """Loads in one block, all through a descriptor that differs by lane."""
    lines = ["%0:vreg_128_align2 = IMPLICIT_DEF", "%1:sgpr_128 = COPY %0"]
    for load in range(count):
        lines.append(f"%{load + 2}:vgpr_32 = BUFFER_LOAD_DWORD_OFFSET %1, 0, 0, 0, 0, implicit $exec")
    return function([*lines, "S_ENDPGM 0"])


def copies_of_one_value(count: int) -> str:
    lines = ["%0:vgpr_32 = COPY $vgpr0"]
    for copy in range(1, 2 * count, 2):
        lines += [f"%{copy}:sreg_32 = COPY %0", f"%{copy + 1}:sreg_32 = S_NOT_B32 %{copy}, implicit-def dead $scc"]
    return function([*lines, "S_ENDPGM 0"])


def function(lines: list[str]) -> str:
    head = "# RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942\n---\nname: f\ntracksRegLiveness: true\n"
    body = "".join(f"{'  ' if line.startswith('bb.') else '    '}{line}\n" for line in lines)
    return f"{head}body: |\n  bb.0:\n    liveins: $vgpr0, $sgpr4\n{body}...\n"


def write_all() -> list[Path]:
    big = big_kernel()
    texts = {
        "short-chain": (ROOT / "samples" / "short-chain.mir").read_text(),
        "big": big,
        "big-x10": repeated(big, 10),
        "chain-2000x1": long_chain(2000, 1),
        "chain-500x4": long_chain(500, 4),
        "m0-2000": m0_writes(2000),
        "waterfalls-4000": waterfalls(4000),
        "copies-20000": copies_of_one_value(20000),
    }
    FOLDER.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        (FOLDER / f"{name}.mir").write_text(text)
    return [FOLDER / f"{name}.mir" for name in texts]


if __name__ == "__main__":
    write_all()
