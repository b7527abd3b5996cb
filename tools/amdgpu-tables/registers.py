"""Subregister indices, register classes and physical registers."""

from dataclasses import dataclass

from layout import Layout
from library import Library, field, pointer, set_bits, signed, text_at, unsigned
from subtargets import Probe

BANK_BITS = {"vgpr": 2, "agpr": 3, "sgpr": 4}
REGISTER_SIZE = 24


@dataclass
class Subregister:
    name: str
    first_bit: int
    bits: int


@dataclass
class Part:
    """What one subregister index means for one class. Classes are numbers."""

    largest_subclass_with_it: int
    own_class: int | None
    holders: list[int]


@dataclass
class RegisterClass:
    name: str
    bits: int
    banks: list[str]
    subclasses: list[int]
    parts: dict[str, Part]


@dataclass
class Register:
    name: str
    # A unit is named after the register that is exactly it.
    units: list[str]
    classes: list[int]
    base_class: int | None = None
    smallest_class: int | None = None


class Registers:
    def __init__(self, library: Library, layout: Layout, probe: Probe) -> None:
        self.library = library
        self.layout = layout
        self.info = probe.registers
        self.records = self.class_records()
        self.addresses = self.records if layout.is_relative else self.code_generator_classes()
        self.numbers = {address: number for number, address in enumerate(self.addresses)}
        self.mask_bytes = 4 * ((len(self.records) + 31) // 32)
        self.subregisters = self.read_subregisters()
        self.classes = [self.read_class(number) for number in range(len(self.records))]
        self.read_parts()
        self.registers = self.read_registers()

    def address_of(self, name: str) -> int:
        return self.library.symbols[name].address

    def class_records(self) -> list[int]:
        """The MCRegisterClass of each class."""
        if self.layout.is_relative:
            start = self.address_of("AMDGPUMCRegisterClassStorage")
            length = unsigned(start, 4)
        else:
            start = self.address_of("AMDGPUMCRegisterClasses")
            length = self.library.symbols["AMDGPUMCRegisterClasses"].size
        return list(range(start, start + length, self.layout.class_size))

    def code_generator_classes(self) -> list[int]:
        """The TargetRegisterClass of each class, which starts with a pointer to its record."""
        by_record = {}
        for name, symbol in self.library.symbols.items():
            if name.startswith("AMDGPU::") and name.endswith("RegClass"):
                by_record[pointer(symbol.address)] = symbol.address
        return [by_record[record] for record in self.records]

    def subclass_mask(self, number: int) -> int:
        address = self.addresses[number]
        return address + unsigned(address + 28, 4) if self.layout.is_relative else pointer(address + 8)

    def superregister_indices(self, number: int) -> list[int]:
        address = self.addresses[number]
        cursor = address + unsigned(address + 32, 4) if self.layout.is_relative else pointer(address + 16)
        indices = []
        while index := unsigned(cursor, 2):
            indices.append(index)
            cursor += 2
        return indices

    def members(self, number: int) -> list[int]:
        record = self.records[number]
        start = record + unsigned(record + 4, 4) if self.layout.is_relative else pointer(record + 8)
        return set_bits(unsigned(start, field(record, self.layout.class_member_bytes)))

    def read_subregisters(self) -> list[Subregister]:
        symbols = self.library.symbols
        if "AMDGPUSubRegIndexNameOffsets" in symbols:
            table = symbols["AMDGPUSubRegIndexNameOffsets"]
            strings = self.address_of("AMDGPUSubRegIndexStrings")
            names = [text_at(strings + unsigned(table.address + at, 4)) for at in range(0, table.size, 4)]
        else:
            table = symbols["SubRegIndexNameTable"]
            names = [text_at(pointer(table.address + at)) for at in range(0, table.size, 8)]
        first_bit = self.library.function("TargetRegisterInfo::getSubRegIdxOffset(")
        bits = self.library.function("TargetRegisterInfo::getSubRegIdxSize(")
        found = [Subregister("none", 0, 0)]
        for index, name in enumerate(filter(None, names), 1):
            found.append(
                Subregister(name.lower(), first_bit(self.info, index) & 0xFFFF, bits(self.info, index) & 0xFFFF)
            )
        return found

    def read_class(self, number: int) -> RegisterClass:
        record = self.records[number]
        name = text_at(self.address_of("AMDGPURegClassStrings") + field(record, self.layout.class_name))
        flags = unsigned(self.addresses[number] + (50 if self.layout.is_relative else 34), 1)
        return RegisterClass(
            name=name.lower(),
            bits=field(record, self.layout.class_bits),
            banks=[bank for bank, bit in BANK_BITS.items() if flags >> bit & 1],
            subclasses=set_bits(unsigned(self.subclass_mask(number), self.mask_bytes)),
            parts={},
        )

    def read_parts(self) -> None:
        # After a class's own mask comes one for each index: the classes whose part at that index it holds.
        holders: dict[tuple[int, int], list[int]] = {}
        for holder in range(len(self.classes)):
            for place, index in enumerate(self.superregister_indices(holder), 1):
                mask = unsigned(self.subclass_mask(holder) + place * self.mask_bytes, self.mask_bytes)
                for whole in set_bits(mask):
                    holders.setdefault((whole, index), []).append(holder)

        having = self.library.function("AMDGPUGenRegisterInfo::getSubClassWithSubReg(")
        class_of_part = self.library.function("AMDGPUGenRegisterInfo::getSubRegisterClass(")
        for whole, address in enumerate(self.addresses):
            for index in range(1, len(self.subregisters)):
                subclass = having(self.info, address, index)
                if subclass:
                    own = self.numbers.get(class_of_part(self.info, address, index))
                    part = Part(self.numbers[subclass], own, holders.get((whole, index), []))
                    self.classes[whole].parts[self.subregisters[index].name] = part

    def unit_numbers(self, record: int) -> list[int]:
        """The low 12 bits are the first unit, and the rest say where the steps to the others are listed."""
        packed = unsigned(record + 16, 4)
        units = [packed & 0xFFF]
        cursor = self.address_of("AMDGPURegDiffLists") + 2 * (packed >> 12)
        while step := signed(cursor, 2):
            units.append(units[-1] + step)
            cursor += 2
        return units

    def read_registers(self) -> list[Register]:
        table = self.library.symbols["AMDGPURegDesc"]
        records = range(table.address, table.address + table.size, REGISTER_SIZE)
        names = [text_at(self.address_of("AMDGPURegStrings") + unsigned(record, 4)).lower() for record in records]
        roots = self.address_of("AMDGPURegUnitRoots")
        registers = [Register("noreg", [], [])]
        for name, record in zip(names[1:], records[1:], strict=True):
            units = [names[unsigned(roots + 4 * unit, 2)] for unit in self.unit_numbers(record)]
            registers.append(Register(name, units, []))

        subclasses = [set(one.subclasses) for one in self.classes]
        for number in range(len(self.classes)):
            for member in self.members(number):
                register = registers[member]
                register.classes.append(number)
                if register.smallest_class is None or number in subclasses[register.smallest_class]:
                    register.smallest_class = number

        base_class = self.library.function("AMDGPUGenRegisterInfo::getPhysRegBaseClass(")
        for number in range(1, len(registers)):
            registers[number].base_class = self.numbers.get(base_class(self.info, number))
        return registers

    def class_map(self, probe: Probe, method: str, needs: str | None = None) -> dict[int, int]:
        """Asks a method of SIRegisterInfo about every class whose width the method `needs` has a class for."""
        ask = self.library.function(f"SIRegisterInfo::{method}(")
        found = {}
        for number, address in enumerate(self.addresses):
            if needs is None or self.for_width(probe, needs, self.classes[number].bits):
                answer = ask(probe.registers, address, 0)
                if answer:
                    found[number] = self.numbers[answer]
        return found

    def for_width(self, probe: Probe, method: str, bits: int) -> int:
        ask = self.library.function(f"SIRegisterInfo::{method}(")
        is_static = method == "getSGPRClassForBitWidth"
        return ask(bits) if is_static else ask(probe.registers, bits)
