#!/usr/bin/env python3
"""Judge mirstep's estimate of a loop's cycles against times that AMD measured on an MI355X.

TABLE has a row for each GEMM loop of ROCm/gfx950-gluon-tutorials, with tabs between the columns `release`, `kernel`,
`setting`, `mfma_efficiency` (AMD's measurement, in percent) and `opcodes` (the loop's, in order, with a wait written as
`s_waitcnt:vmcnt(0)+lgkmcnt(0)`). Each row is written out as a gfx950 kernel with one wave to a SIMD and made-up,
independent operands, and `mirstep survey` estimates it.

Exits 0 when the median error is at most 5%, at least 22 rows are within 10%, and every two settings of one kernel that
differ by over 2% are in the right order.
"""

import csv
import itertools
import statistics
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from common import argument_parser, records, run

MFMA_CYCLES = 16
OPERANDS = {
    "v_mfma_f32_16x16x32_f16": "{a4}, v[8:11], v[12:15], {a4}",
    "buffer_load_dwordx4": "v1, s[0:3], 0 offen lds",
    "ds_read_b128": "{v4}, v2",
    "scratch_load_dword": "{v}, off, off",
    "scratch_load_dwordx4": "{v4}, off, off",
    "scratch_store_dwordx4": "off, v[4:7], off",
    "v_accvgpr_read_b32": "{v}, a0",
    "v_accvgpr_write_b32": "a1, v3",
    "v_accvgpr_mov_b32": "a2, a3",
    "v_add_u32_e32": "{v}, s4, v3",
    "v_mov_b32_e32": "{v}, v3",
    "v_mov_b64_e32": "{v2}, v[4:5]",
    "s_mov_b32": "s5, s4",
    "s_cmp_lg_u32": "s4, 0",
    "s_cmpk_lt_u32": "s4, 0x7c",
    "s_barrier": "",
    "s_cbranch_scc1": ".LBB0_1",
}
KERNEL = """\
	.amdgcn_target "amdgcn-amd-amdhsa--gfx950"
	.text
	.globl	gemm
	.p2align	8
	.type	gemm,@function
gemm:
	s_mov_b32 s4, 0
.LBB0_1:
{loop}
	s_endpgm
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel gemm
		.amdhsa_group_segment_fixed_size 131072
		.amdhsa_next_free_vgpr 512
		.amdhsa_next_free_sgpr 16
		.amdhsa_accum_offset 256
	.end_amdhsa_kernel
	.text
.Lfunc_end0:
	.size	gemm, .Lfunc_end0-gemm
	.amdgpu_metadata
---
amdhsa.kernels:
  - .name: gemm
    .symbol: gemm.kd
    .agpr_count: 256
    .vgpr_count: 512
    .sgpr_count: 22
    .group_segment_fixed_size: 131072
    .private_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 0
    .max_flat_workgroup_size: 256
    .wavefront_size: 64
amdhsa.target: amdgcn-amd-amdhsa--gfx950
amdhsa.version: [1, 2]
...
	.end_amdgpu_metadata
"""


def assembly(opcodes: list[str]) -> str:
    lines = []
    for index, word in enumerate(opcodes):
        opcode, _, detail = word.partition(":")
        first = 16 + index % 60 * 4
        operands = OPERANDS.get(opcode, "s5, s4, 1").format(
            v=f"v{first}", v2=f"v[{first}:{first + 1}]", v4=f"v[{first}:{first + 3}]", a4=f"a[{first}:{first + 3}]"
        )
        lines.append(f"\t{opcode} {detail.replace('+', ' ') if opcode in ('s_nop', 's_waitcnt') else operands}")
    return KERNEL.format(loop="\n".join(lines))


class Loop(NamedTuple):
    """Its times are multiples of what its MFMAs alone would take."""

    kernel: str
    measured: float
    estimated: float


def estimate(mirstep: str, path: Path) -> float:
    for loop in records(run([mirstep, "survey", str(path), "--json"]), "loop"):
        if loop["cycles"]:
            return float(loop["cycles"])
    sys.exit(f"{path.name}: no estimate")


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("table", type=Path, metavar="TABLE")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the kernels there")
    options = parser.parse_args()
    loops = []
    with options.table.open() as table, tempfile.TemporaryDirectory() as scratch:
        for number, row in enumerate(csv.DictReader(table, delimiter="\t")):
            opcodes = row["opcodes"].split()
            path = (options.keep or Path(scratch)) / f"{number}.s"
            path.write_text(assembly(opcodes))
            ideal = MFMA_CYCLES * sum(opcode.startswith("v_mfma") for opcode in opcodes)
            measured, estimated = ideal * 100 / float(row["mfma_efficiency"]), estimate(options.bin, path)
            kernel = f"{row['release']} {row['kernel']}"
            print(f"{kernel} {row['setting']}: {estimated:.0f} for {measured:.0f} cycles")
            loops.append(Loop(kernel, measured / ideal, estimated / ideal))

    errors = [abs(loop.estimated / loop.measured - 1) for loop in loops]
    ordered = []
    for one, other in itertools.combinations(loops, 2):
        if one.kernel == other.kernel and abs(one.measured / other.measured - 1) > 0.02:
            ordered.append((one.measured - other.measured) * (one.estimated - other.estimated) > 0)
    median, close = statistics.median(errors), sum(error <= 0.1 for error in errors)
    print(f"median error {median:.1%}; {close}/{len(errors)} within 10%; {sum(ordered)}/{len(ordered)} pairs in order")
    return 0 if median <= 0.05 and close >= 22 and all(ordered) else 1


if __name__ == "__main__":
    sys.exit(main())
