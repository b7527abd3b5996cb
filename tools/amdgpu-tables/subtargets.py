"""Features and CPUs, and live subtargets that can be questioned."""

from dataclasses import dataclass

from layout import Layout
from library import Library, as_bool, as_int, pointer, set_bits, store, text_at, unsigned

TRIPLE = "amdgcn--"


@dataclass
class Cpu:
    vector_registers: int
    granule: int
    most_waves: int
    features: list[str]


@dataclass
class Probe:
    """The addresses of a GCNSubtarget and its two parts."""

    subtarget: int
    instructions: int
    registers: int


class Subtargets:
    def __init__(self, library: Library, layout: Layout) -> None:
        self.library = library
        self.layout = layout
        self.probes: dict[tuple[str, str], Probe] = {}
        self.triple = self.make_triple()
        self.machine = self.make_machine()
        self.feature_names: dict[int, str] = {}
        self.features = self.read_features()
        self.cpus = self.read_cpus()

    def make_triple(self) -> int:
        c_string_then_nothing = 0x0103
        twine = self.library.zeroed(40)
        store(twine, 8, self.library.string(TRIPLE)[0])
        store(twine + 32, 2, c_string_then_nothing)
        triple = self.library.zeroed(256)
        self.library.function("Triple::Triple(Twine const&)")(triple, twine)
        return triple

    def make_machine(self) -> int:
        library = self.library
        for part in ("TargetInfo", "Target", "TargetMC"):
            library.handle[f"LLVMInitializeAMDGPU{part}"]()
        library.function("codegen::RegisterCodeGenFlags::RegisterCodeGenFlags(")(library.zeroed(8))
        result = library.zeroed(64)
        level = 2
        by_triple = library.find("codegen::createTargetMachineForTriple(Triple")
        if by_triple:
            by_triple(result, self.triple, level)
        else:
            library.function("codegen::createTargetMachineForTriple(")(result, *library.string(TRIPLE), level)
        return pointer(result)

    def probe(self, cpu: str = "generic", features: str = "") -> Probe:
        if (cpu, features) not in self.probes:
            library = self.library
            subtarget = library.zeroed(1 << 23)
            # Only LLVM 24 takes these: two options off, and any setting of xnack and sramecc.
            options = (0, 0, 1, 1)
            names = (*library.string(cpu), *library.string(features))
            library.function("GCNSubtarget::GCNSubtarget(")(subtarget, self.triple, *names, self.machine, *options)
            instructions = library.function("GCNSubtarget::getInstrInfo(")(subtarget)
            registers = library.function("GCNSubtarget::getRegisterInfo(")(subtarget)
            self.probes[cpu, features] = Probe(subtarget, instructions, registers)
        return self.probes[cpu, features]

    def has(self, probe: Probe, feature: str) -> bool:
        check = self.library.function("MCSubtargetInfo::checkFeatures(")
        return feature in self.features and as_bool(check(probe.subtarget, *self.library.string(f"+{feature}")))

    def key(self, entry: int) -> str:
        return text_at(entry + unsigned(entry, 2) if self.layout.is_relative else pointer(entry))

    def entries(self, table: str, size: int) -> list[int]:
        if self.layout.is_relative:
            # The names follow the entries, and the first entry points near their start.
            start = self.library.symbols[f"{table}Storage"].address
            length = unsigned(start, 2)
        else:
            start = self.library.symbols[table].address
            length = self.library.symbols[table].size
        return [start + size * place for place in range(length // size)]

    def named_bits(self, address: int) -> list[str]:
        bits = set_bits(unsigned(address, 8 * self.layout.feature_words))
        return sorted(self.feature_names[bit] for bit in bits)

    def read_features(self) -> dict[str, list[str]]:
        """What each feature implies."""
        number_at, implied_at = (4, 8) if self.layout.is_relative else (16, 24)
        entries = self.entries("AMDGPUFeatureKV", implied_at + 8 * self.layout.feature_words)
        for entry in entries:
            self.feature_names[unsigned(entry + number_at, 4)] = self.key(entry)
        return {self.key(entry): self.named_bits(entry + implied_at) for entry in entries}

    def read_cpus(self) -> dict[str, Cpu]:
        entries = self.entries("AMDGPUSubTypeKV", self.layout.cpu_size)
        by_name = {self.key(entry): entry for entry in entries}
        if self.layout.is_relative:
            # Marketing names follow, each with the number of the entry that it stands for.
            alias = entries[-1] + self.layout.cpu_size
            names_start = alias + unsigned(alias, 2)
            for address in range(alias, names_start - 3, 4):
                by_name[self.key(address)] = entries[unsigned(address + 2, 2)]

        cpus = {}
        for name, entry in sorted(by_name.items()):
            subtarget = self.probe(name).subtarget
            limits = [
                as_int(self.library.function(f"AMDGPU::IsaInfo::{question}(")(subtarget, 0, 0))
                for question in ("getTotalNumVGPRs", "getVGPRAllocGranule", "getMaxWavesPerEU")
            ]
            cpus[name] = Cpu(limits[0], limits[1], limits[2], self.named_bits(entry + 8))
        return cpus
