"""Opcodes: their traits, their operands and their relatives."""

from dataclasses import dataclass

from layout import Layout
from library import Library, as_bool, as_int, field, signed, store, survives, text_at, unsigned
from modes import Modes
from registers import Registers
from subtargets import Probe, Subtargets

DESCRIPTOR_SIZE = 32
OPERAND_SIZE = 6
MACHINE_OPERAND_SIZE = 32
IMMEDIATE_KIND = 1
VIRTUAL_REGISTER = 1 << 31
SAMPLE_OPERANDS = 6
FIRST_TARGET_OPERAND_TYPE = 13

# Bits of MCInstrDesc::Flags.
GENERIC_TRAITS = [
    ("pre-isel", 0), ("variadic", 1), ("meta", 4), ("terminator", 9), ("branch", 10), ("barrier", 8), ("call", 7),
    ("return", 5), ("compare", 12), ("commutable", 25), ("move-immediate", 13), ("load", 19), ("store", 20),
    ("side-effects", 24),
]  # fmt: skip

# Bits of MCInstrDesc::TSFlags, from SIDefines.h.
TARGET_TRAITS = [
    ("salu", 0), ("valu", 1), ("vop2", 8), ("vopc", 9), ("vop3", 10), ("dpp", 15), ("mubuf", 17), ("mtbuf", 18), ("smem", 19),
    ("image", 20), ("image", 21), ("image", 22), ("flat", 24), ("ds", 25), ("spill", 26), ("segment", 51), ("mai", 54),
    ("segment", 56), ("wmma", 59),
]  # fmt: skip

# Traits that a function of the opcode tells, in the versions that have it.
PREDICATES = [
    ("single-sgpr", "isPackedFP32Inst"),
    ("single-sgpr", "isSingleSGPRReadInst"),
    ("packed-64-bit", "isPackedSingleSGPR64BitInst"),
    ("true16", "isTrue16Inst"),
]

# LLVM knows operand names only as numbers, so each is learnt from an opcode that has it.
NAMED_OPERANDS = {
    "V_FMA_F32_e64": "vdst src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 clamp omod",
    "V_PK_ADD_F16": "vdst src0_modifiers src0 src1_modifiers src1 clamp op_sel",
    "V_MFMA_F32_4X4X1F32_e64": "vdst src0 src1 src2 cbsz abid blgp",
    "V_WRITELANE_B32": "vdst src0 src1 vdst_in",
    "V_WMMA_SCALE_F32_16X16X128_F8F6F4_f8_f8_w32_twoaddr": "vdst src0 src1 src2_modifiers src2 scale_src0 scale_src1",
    "S_LOAD_DWORD_SGPR_IMM": "sdst sbase soffset offset cpol",
    "GLOBAL_STORE_DWORD_SADDR": "vaddr vdata saddr offset cpol",
    "BUFFER_LOAD_DWORD_OFFEN": "vdata vaddr srsrc soffset offset cpol swz",
    "BUFFER_ATOMIC_ADD_OFFSET_RTN": "vdata vdata_in srsrc soffset offset cpol",
    "DS_WRITE2_B32": "addr data0 data1 offset0 offset1 gds",
    "IMAGE_SAMPLE_V1_V1": "vdata vaddr srsrc ssamp dmask",
    "IMAGE_SAMPLE_V1_V1_gfx12": "vdata vaddr0 rsrc samp dmask",
}

# Each family of free constants is recognised by its spelling of 1.0.
CONSTANT_WITNESSES = {
    "any": 12345, "b32": 0x3F800000, "f16": 0x3C00, "bf16": 0x3F80, "b64": 0x3FF0000000000000, "integer": 1,
}  # fmt: skip


@dataclass(frozen=True)
class Operand:
    name: str
    # One class, or one for each mode.
    classes: tuple[str, ...]
    constants: str
    # "early" for early-clobber, the number of the result that it is tied to, or nothing.
    constraint: str


@dataclass(frozen=True)
class Signature:
    results: int
    traits: tuple[str, ...]
    implicit_results: tuple[str, ...]
    implicit_inputs: tuple[str, ...]
    operands: tuple[Operand, ...]


@dataclass
class Opcode:
    signature: Signature
    cpus: frozenset[str]
    relatives: dict[str, str]


class Sample:
    """A MachineInstr, for questions that need one. `None` stands for a register, and zeros follow the operands given."""

    def __init__(self, library: Library, *given: int | None) -> None:
        self.set_descriptor = library.function("MachineInstr::setDesc(")
        self.address = library.zeroed(256)
        self.operands = library.zeroed(MACHINE_OPERAND_SIZE * SAMPLE_OPERANDS)
        for index in range(SAMPLE_OPERANDS):
            operand = self.operands + MACHINE_OPERAND_SIZE * index
            constant = given[index] if index < len(given) else 0
            if constant is None:
                store(operand + 4, 4, VIRTUAL_REGISTER)
            else:
                store(operand, 1, IMMEDIATE_KIND)
                store(operand + 16, 8, constant)
        store(self.address + 32, 8, self.operands)
        store(self.address + 40, 3, SAMPLE_OPERANDS)
        # Stands for the block and the function. Every pointer in it leads back to it.
        self.surroundings = library.zeroed(4096)
        for at in range(0, 4096, 8):
            store(self.surroundings + at, 8, self.surroundings)

    def of(self, descriptor: int) -> int:
        store(self.address + 24, 8, 0)
        self.set_descriptor(self.address, descriptor)
        store(self.address + 24, 8, self.surroundings)
        return self.address


class Opcodes:
    def __init__(self, library: Library, layout: Layout, subtargets: Subtargets, registers: Registers, modes: Modes):
        self.library = library
        self.layout = layout
        self.subtargets = subtargets
        self.registers = registers
        self.modes = modes
        indices = library.symbols["AMDGPUInstrNameIndices"]
        strings = library.symbols["AMDGPUInstrNameData"].address
        self.names = [text_at(strings + unsigned(indices.address + at, 4)) for at in range(0, indices.size, 4)]
        # Descriptors are stored last first, and their operands follow them.
        self.after_descriptors = library.symbols["AMDGPUDescs"].address + DESCRIPTOR_SIZE * len(self.names)
        self.last_generic = self.names.index("G_UBFX")
        self.with_constant = Sample(library, None, 7)
        self.with_register = Sample(library, None, None)
        self.with_no_register = Sample(library, 7)
        self.operand_index = library.function("AMDGPU::getNamedOperandIdx(")
        self.operand_names = self.learn_operand_names()
        self.constants_by_type: dict[int, str] = {0: "untyped"}

    def read_all(self) -> dict[str, Opcode]:
        encoding = self.library.function("AMDGPU::getMCOpcode(")
        encodings = set()
        for opcode in range(len(self.names)):
            for family in range(self.layout.encoding_families):
                real = as_int(encoding(opcode, family))
                if real != opcode:
                    encodings.add(real)
        return {
            name: Opcode(self.signature(opcode), self.cpus_with(opcode), self.relatives(opcode))
            for opcode, name in enumerate(self.names)
            if opcode not in encodings
        }

    def descriptor(self, opcode: int) -> int:
        return self.after_descriptors - DESCRIPTOR_SIZE * (opcode + 1)

    def learn_operand_names(self) -> dict[str, int]:
        numbers: dict[str, int] = {}
        for witness, names in NAMED_OPERANDS.items():
            if witness not in self.names:
                continue
            opcode = self.names.index(witness)
            for index, name in enumerate(names.split()):
                number = next(n for n in range(256) if as_int(self.operand_index(opcode, n), 16) == index)
                if numbers.setdefault(name, number) != number:
                    raise ValueError(f"the operands of {witness} have changed")
        return numbers

    def signature(self, opcode: int) -> Signature:
        layout = self.layout
        descriptor = self.descriptor(opcode)
        results = unsigned(descriptor + layout.operand_count.offset + 2, 1)
        input_count = field(descriptor, layout.implicit_input_count)
        result_count = unsigned(descriptor + layout.implicit_input_count.offset + 1, 1)
        start = self.after_descriptors + 2 * field(descriptor, layout.first_implicit)
        implicit = tuple(
            self.registers.registers[unsigned(start + 2 * place, 2)].name for place in range(input_count + result_count)
        )
        names = {as_int(self.operand_index(opcode, number), 16): name for name, number in self.operand_names.items()}
        operands = tuple(
            self.operand(descriptor, index, names.get(index, "-"), index < results)
            for index in range(field(descriptor, layout.operand_count))
        )
        return Signature(results, tuple(self.traits(opcode)), implicit[input_count:], implicit[:input_count], operands)

    def operand(self, descriptor: int, index: int, name: str, is_result: bool) -> Operand:
        record = self.after_descriptors + OPERAND_SIZE * (field(descriptor, self.layout.first_operand) + index)
        number = signed(record, 2)
        if "AMDGPURegClassByHwModeTables" not in self.library.symbols:
            numbers = self.resolved(number)
        elif unsigned(record + 2, 1) & 1:
            ask = self.library.function("TargetInstrInfo::getRegClass(")
            numbers = [
                self.registers.numbers.get(ask(one.instructions, descriptor, index), -1) for one in self.modes.probes
            ]
        else:
            numbers = [number]
        classes = tuple("-" if one < 0 else self.registers.classes[one].name for one in numbers)

        constraints = unsigned(record + 4, 2)
        constraint = ""
        if constraints & 2:
            constraint = "early"
        elif constraints & 1:
            constraint = str(constraints >> 4 & 0xF)
        operand_type = unsigned(record + 3, 1)
        constants = "any" if is_result and operand_type else self.constants(operand_type)
        return Operand(name, classes if len(set(classes)) > 1 else classes[:1], constants, constraint)

    def resolved(self, number: int) -> list[int]:
        """Before there were classes by mode, the back end itself replaced those of lane masks."""
        if number < 0 or not self.registers.classes[number].name.startswith("sreg_1"):
            return [number]
        ask = self.library.function("SIRegisterInfo::getRegClass(unsigned")
        return [self.registers.numbers[ask(one.registers, number)] for one in self.modes.probes]

    def constants(self, operand_type: int) -> str:
        if operand_type not in self.constants_by_type:
            family = "any"
            if operand_type >= FIRST_TARGET_OPERAND_TYPE and survives(lambda: self.is_free(1, operand_type)):
                free = [name for name, value in CONSTANT_WITNESSES.items() if self.is_free(value, operand_type)]
                family = free[0] if free else "none"
            self.constants_by_type[operand_type] = family
        return self.constants_by_type[operand_type]

    def is_free(self, value: int, operand_type: int) -> bool:
        instructions = self.subtargets.probe("gfx1200").instructions
        of_value = self.library.find("SIInstrInfo::isInlineConstant(long, unsigned char")
        if of_value:
            return as_bool(of_value(instructions, value, operand_type))
        of_operand = self.library.function("SIInstrInfo::isInlineConstant(MachineOperand const&, unsigned char")
        return as_bool(of_operand(instructions, Sample(self.library, value).operands, operand_type))

    def traits(self, opcode: int) -> list[str]:
        library = self.library
        descriptor = self.descriptor(opcode)
        traits = ["generic"] if opcode <= self.last_generic else []
        traits += [name for name, bit in GENERIC_TRAITS if unsigned(descriptor + 16, 8) >> bit & 1]
        traits += [name for name, bit in TARGET_TRAITS if unsigned(descriptor + 24, 8) >> bit & 1]

        instructions = self.subtargets.probe().instructions
        sample = self.with_constant.of(descriptor)
        if as_bool(library.function("SIInstrInfo::isFoldableCopy(")(sample)):
            traits.append("plain-move")
        constant_in = library.find("SIInstrInfo::getConstValDefinedInReg(")
        if constant_in:
            value = self.with_constant.address + 248
            if as_bool(constant_in(instructions, sample, VIRTUAL_REGISTER, value)) and signed(value, 8) == 7:
                traits.append("constant-move")
        is_boundary = library.function("SIInstrInfo::isSchedulingBoundary(")
        if as_bool(is_boundary(instructions, self.with_no_register.of(descriptor), 0, 0)):
            traits.append("boundary")
        bus_limit = library.function("GCNSubtarget::getConstantBusLimit(")
        if as_int(bus_limit(self.subtargets.probe("gfx1200").subtarget, opcode)) == 1:
            traits.append("narrow-bus")
        for name, predicate in PREDICATES:
            holds = library.find(f"AMDGPU::{predicate}(")
            if holds and as_bool(holds(opcode)):
                traits.append(name)
        if self.mapped(opcode, "getIfAddr64Inst"):
            traits.append("addr64")
        return traits

    def cpus_with(self, opcode: int) -> frozenset[str]:
        encode = self.library.function("SIInstrInfo::pseudoToMCOpcode(")
        subtargets = self.subtargets
        # A soft wait becomes a real one before it is encoded.
        if self.names[opcode].endswith("_soft"):
            opcode = self.names.index(self.names[opcode].removesuffix("_soft"))
        return frozenset(
            cpu for cpu in subtargets.cpus if as_int(encode(subtargets.probe(cpu).instructions, opcode)) != -1
        )

    def name_of(self, result: int) -> str | None:
        opcode = as_int(result)
        return self.names[opcode] if 0 <= opcode < len(self.names) else None

    def mapped(self, opcode: int, *mappings: str) -> str | None:
        """The answer of the first of these mappings that this version has and that knows the opcode."""
        for mapping in mappings:
            ask = self.library.find(f"AMDGPU::{mapping}(")
            if ask and (name := self.name_of(ask(opcode))):
                return name
        return None

    def vector_form(self, probe: Probe, opcode: int) -> str | None:
        ask = self.library.function("SIInstrInfo::getVALUOp(MachineInstr")
        return self.name_of(ask(probe.instructions, self.with_register.of(self.descriptor(opcode))))

    def relatives(self, opcode: int) -> dict[str, str]:
        usual = self.vector_form(self.subtargets.probe("gfx1200", "-real-true16"), opcode)
        true16 = self.vector_form(self.subtargets.probe("gfx1200", "+real-true16"), opcode)
        with_carry = self.vector_form(self.subtargets.probe("gfx600"), opcode)
        agpr_form = self.mapped(opcode, "getMFMASrcCVDstAGPROp", "getAGPRFormOp")
        relatives = {
            "commuted": self.mapped(opcode, "getCommuteRev", "getCommuteOrig"),
            "vector-address": self.mapped(opcode, "getGlobalVaddrOp", "getFlatScratchInstSVfromSS"),
            "addr64": self.mapped(opcode, "getAddr64Inst"),
            "agpr-form": agpr_form if agpr_form != self.names[opcode] else None,
            "valu": usual,
            "valu-true16": true16 if true16 != usual else None,
            "valu-with-carry": with_carry if with_carry != usual else None,
        }
        return {relation: name for relation, name in relatives.items() if name}
