#!/usr/bin/env python3
"""Finish the compile after each PHI rule, and count what ends up inside loops.

For every kernel and rule this runs `mirstep run --rule RULE`, then `llc -start-after=si-fix-sgpr-copies
-verify-machineinstrs`, and prints instructions / register moves / scratch accesses, all inside loops, and / occupancy.
It counts in llc's assembly for itself, so that no figure rests on mirstep.

One result beats another by higher occupancy; then by fewer scratch accesses; then by fewer moves, beyond a scheduling
noise of 2 moves or 5%. preserve-agpr loses a kernel when a rival beats it, and wins when it beats every rival. skip-av is
shown but is no rival, since it miscompiles. Kernels that stock llc cannot compile cleanly are left out.

The column vgpr-form is stock llc with -amdgpu-mfma-vgpr-form, which switches every MFMA at instruction selection. It is
no PHI rule, so it is counted apart, as the mark to reach. Exits 0 when preserve-agpr loses nothing.
"""

import os
import re
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from common import Failed, add_input_arguments, argument_parser, input_files, llc_for, run

PASS = "si-fix-sgpr-copies"
OURS = "preserve-agpr"
RIVALS = ("llvm22", "result-class")
RULES = ("skip-av", *RIVALS, OURS)
FLAG = "vgpr-form"
COLUMNS = (*RULES, FLAG)


class Cost(NamedTuple):
    instructions: int
    moves: int
    scratch: int
    occupancy: int

    def beats(self, other: "Cost") -> bool:
        if self.occupancy != other.occupancy:
            return self.occupancy > other.occupancy
        if self.scratch != other.scratch:
            return self.scratch < other.scratch
        return self.moves < other.moves - max(2, 0.05 * other.moves)


def cost_of(assembly: str) -> Cost:
    blocks = re.split(r"^(?:\.LBB\d+_\d+:|; %bb\.\d+:)", assembly, flags=re.MULTILINE)
    loops = "".join(block for block in blocks if re.search(r"Loop Header|in Loop:", block))

    def count(pattern: str) -> int:
        return len(re.findall(rf"^\t{pattern}", loops, re.MULTILINE))

    occupancy = min(map(int, re.findall(r"; Occupancy: (\d+)", assembly)), default=0)
    return Cost(count("[a-z]"), count("v_(?:accvgpr|mov|pk_mov)_"), count(r"(?:scratch_|buffer_.*Folded)"), occupancy)


def target_flags(text: str) -> list[str]:
    line = re.search(r"RUN:.*\bllc\b.*", text)
    return re.findall(r"-m(?:triple|cpu|attr)=\S+", line[0]) if line else []


@dataclass
class Judge:
    mirstep: str
    llc: str
    version: str

    def measure(self, path: Path) -> dict[str, Cost] | Failed | None:
        """Each column's cost, or what failed, or None where stock llc fails too."""
        text = path.read_text()
        flags = target_flags(text)
        llc = [self.llc, *flags, "-o", "-"]
        finish = [*llc, "-x", "mir", "-verify-machineinstrs"]
        is_ir = path.suffix == ".ll"
        try:
            before = run([*llc, f"-stop-before={PASS}"], text) if is_ir else text
        except Failed:
            return None

        costs: dict[str, Cost] = {}
        by_output: dict[str, Cost] = {}
        for rule in RULES:
            command = [self.mirstep, "run", "-", "--rule", rule, "--llvm", self.version, *flags]
            try:
                # With no PATH, mirstep cannot lean on llc.
                after = run(command, before, PATH="")
                if after not in by_output:
                    by_output[after] = cost_of(run([*finish, f"-start-after={PASS}"], after))
            except Failed as failure:
                try:
                    run([*finish, f"-start-before={PASS}"], before)
                except Failed:
                    return None
                return Failed(f"{rule}: {failure}")
            costs[rule] = by_output[after]
        if is_ir and "V_MFMA" in before:
            with suppress(Failed):
                costs[FLAG] = cost_of(run([*llc, "-amdgpu-mfma-vgpr-form"], text))
        return costs


def verdict_on(costs: dict[str, Cost]) -> str:
    if any(costs[rival].beats(costs[OURS]) for rival in RIVALS):
        return "lost"
    return "won" if all(costs[OURS].beats(costs[rival]) for rival in RIVALS) else "tied"


def main() -> int:
    parser = argument_parser(__doc__)
    add_input_arguments(parser)
    options = parser.parse_args()
    judge = Judge(options.bin, llc_for(options.llvm), options.llvm)

    tally: Counter[str] = Counter()
    print(f"{'':60}", *(f"{column:>16}" for column in COLUMNS))
    with input_files(options.inputs, options.every) as paths, ThreadPoolExecutor(os.cpu_count()) as pool:
        for path, costs in zip(paths, pool.map(judge.measure, paths), strict=True):
            if costs is None:
                row = "left out"
            elif isinstance(costs, Failed):
                tally["failed"] += 1
                row = str(costs)
            else:
                verdict = verdict_on(costs)
                tally[verdict] += 1
                tally["ahead"] += FLAG in costs and costs[OURS].beats(costs[FLAG])
                tally["behind"] += FLAG in costs and costs[FLAG].beats(costs[OURS])
                cells = ["/".join(map(str, costs.get(column, "-"))) for column in COLUMNS]
                row = " ".join([*(f"{cell:>16}" for cell in cells), verdict])
            print(f"{path.stem:60} {row}", flush=True)

    verdicts = ", ".join(f"{tally[verdict]} {verdict}" for verdict in ("won", "tied", "lost", "failed"))
    print(f"{OURS}: {verdicts}; against {FLAG}: {tally['ahead']} ahead, {tally['behind']} behind")
    return 0 if tally["won"] + tally["tied"] > 0 and tally["lost"] + tally["failed"] == 0 else 1


if __name__ == "__main__":
    sys.exit(main())
