"""Classes that depend on the subtarget. Three features decide them, which gives eight modes."""

from registers import Registers
from subtargets import Probe, Subtargets

ClassMaps = dict[str, dict[int, int]]
MODE_COUNT = 8


class Modes:
    def __init__(self, subtargets: Subtargets, registers: Registers) -> None:
        self.subtargets = subtargets
        self.registers = registers
        # Bit n of a mode says whether any feature of group n is on. Alignment once had no feature of its own.
        alignment = ["vgpr-align2"] if "vgpr-align2" in subtargets.features else ["gfx90a-insts", "gfx1250-insts"]
        self.features = [["mai-insts"], alignment, ["wavefrontsize32"]]
        self.probes = [self.probe(mode) for mode in range(MODE_COUNT)]
        self.maps = [self.class_maps(probe) for probe in self.probes]
        for cpu in subtargets.cpus:
            probe = subtargets.probe(cpu)
            if self.class_maps(probe) != self.maps[self.mode_of(probe)]:
                raise ValueError(f"the classes of {cpu} depend on a feature outside {self.features}")

    def probe(self, mode: int) -> Probe:
        requests = ["-wavefrontsize64" if mode & 4 else "+wavefrontsize64"]
        for bit, group in enumerate(self.features):
            requests.append(("+" if mode >> bit & 1 else "-") + group[0])
        return self.subtargets.probe("gfx1010", ",".join(requests))

    def mode_of(self, probe: Probe) -> int:
        mode = 0
        for bit, group in enumerate(self.features):
            mode |= any(self.subtargets.has(probe, feature) for feature in group) << bit
        return mode

    def class_maps(self, probe: Probe) -> ClassMaps:
        registers = self.registers
        either = {}
        for number, one in enumerate(registers.classes):
            address = registers.for_width(probe, "getVectorSuperClassForBitWidth", one.bits)
            if address:
                either[number] = registers.numbers[address]
        return {
            "vgpr": registers.class_map(probe, "getEquivalentVGPRClass", needs="getVGPRClassForBitWidth"),
            "agpr": registers.class_map(probe, "getEquivalentAGPRClass", needs="getAGPRClassForBitWidth"),
            "sgpr": registers.class_map(probe, "getEquivalentSGPRClass", needs="getSGPRClassForBitWidth"),
            "either": either,
            "widest": registers.class_map(probe, "getLargestLegalSuperClass"),
        }
