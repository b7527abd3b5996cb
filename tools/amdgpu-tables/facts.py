"""Everything that is asked of one version of LLVM."""

from dataclasses import dataclass
from pathlib import Path

from layout import LAYOUTS
from library import Library
from modes import ClassMaps, Modes
from opcodes import Opcode, Opcodes
from registers import Register, RegisterClass, Registers, Subregister
from subtargets import Cpu, Subtargets


@dataclass
class Facts:
    features: dict[str, list[str]]
    cpus: dict[str, Cpu]
    subregisters: list[Subregister]
    classes: list[RegisterClass]
    registers: list[Register]
    mode_features: list[list[str]]
    modes: list[ClassMaps]
    opcodes: dict[str, Opcode]


def ask(version: int, path: Path) -> Facts:
    """Needs a process of its own, because two copies of LLVM cannot share one."""
    library = Library(path)
    layout = LAYOUTS[version]
    subtargets = Subtargets(library, layout)
    registers = Registers(library, layout, subtargets.probe())
    modes = Modes(subtargets, registers)
    opcodes = Opcodes(library, layout, subtargets, registers, modes).read_all()
    for name, opcode in opcodes.items():
        if "agpr-form" in opcode.relatives:
            opcodes[opcode.relatives["agpr-form"]].relatives["vgpr-form"] = name
    return Facts(
        features=subtargets.features,
        cpus=subtargets.cpus,
        subregisters=registers.subregisters,
        classes=registers.classes,
        registers=registers.registers,
        mode_features=modes.features,
        modes=modes.maps,
        opcodes=opcodes,
    )
