"""The tables that all versions share. A name stands once, and a cell that holds for some versions says which."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from facts import Facts
from opcodes import Operand, Signature
from text import Table, commas, ranges, short_register_name

# Its order comes first, and a name that it lacks goes at the end.
BASE_VERSION = 22


@dataclass
class Rows:
    """The row of each name in the shared tables."""

    subregisters: dict[str, int]
    registers: dict[str, int]
    cpus: dict[str, int]


@dataclass
class Variant:
    """An opcode as some versions have it."""

    versions: list[int]
    signature: Signature
    cpus: set[str]
    cpus_without: set[str]


def numbered(names: Iterable[str]) -> dict[str, int]:
    return {name: row for row, name in enumerate(dict.fromkeys(names))}


def write_shared(folder: Path, versions: dict[int, Facts]) -> Rows:
    base_first = [versions[BASE_VERSION], *versions.values()]
    rows = Rows(
        subregisters=numbered(part.name for facts in base_first for part in facts.subregisters),
        registers=numbered(register.name for facts in base_first for register in facts.registers),
        cpus=numbered(name for facts in base_first for name in facts.cpus),
    )
    write_registers(folder, base_first)
    cpu_names = Table("name")
    for name in rows.cpus:
        cpu_names.add(name)
    cpu_names.save(folder / "cpu_names.txt")

    names = numbered(name for facts in base_first for name in facts.opcodes)
    write_opcodes(folder, versions, names, rows)
    write_relations(folder, versions, names)
    return rows


def write_registers(folder: Path, base_first: list[Facts]) -> None:
    subregisters = Table("name, first bit, bits")
    registers = Table("name, units")
    units = numbered(unit for facts in base_first for register in facts.registers for unit in register.units)
    listed: set[str] = set()
    for facts in base_first:
        for part in facts.subregisters:
            subregisters.row(part.name, part.first_bit, part.bits)
        for register in facts.registers:
            # The versions differ only on the unused upper halves of some read-only registers.
            if register.name not in listed:
                listed.add(register.name)
                registers.add(short_register_name(register.name), ranges(units[unit] for unit in register.units))
    if len(numbered(line.split()[0] for line in subregisters.lines)) != len(subregisters.lines):
        raise ValueError("the versions disagree on a subregister index")
    subregisters.save(folder / "subregisters.txt")
    registers.save(folder / "registers.txt")


def variants_of(name: str, versions: dict[int, Facts]) -> list[Variant]:
    """Versions share a variant if they agree on its signature, and on every CPU that they both know."""
    variants: list[Variant] = []
    for version, facts in versions.items():
        if name not in facts.opcodes:
            continue
        opcode = facts.opcodes[name]
        own = Variant([version], opcode.signature, set(opcode.cpus), facts.cpus.keys() - opcode.cpus)
        for other in variants:
            if other.signature == own.signature and not (
                other.cpus & own.cpus_without or own.cpus & other.cpus_without
            ):
                other.versions.append(version)
                other.cpus |= own.cpus
                other.cpus_without |= own.cpus_without
                break
        else:
            variants.append(own)
    return variants


def operand_cell(operand: Operand) -> str:
    fields = [operand.name, "/".join(operand.classes), operand.constants, operand.constraint]
    return ":".join(filter(None, fields))


def write_opcodes(folder: Path, versions: dict[int, Facts], names: Iterable[str], rows: Rows) -> None:
    opcodes = Table("name, then for each variant: versions:row of signatures.txt:row of cpu_sets.txt")
    cpu_sets = Table("rows of cpu_names.txt")
    signatures = Table("results, traits, implicit results, implicit inputs, rows of operands.txt")
    operands = Table("name:class (or one for each mode):free constants[:early, or the result that it is tied to]")
    for name in names:
        cells = []
        for variant in variants_of(name, versions):
            signature = variant.signature
            signature_row = signatures.row(
                signature.results,
                commas(signature.traits),
                commas(signature.implicit_results),
                commas(signature.implicit_inputs),
                commas(operands.row(operand_cell(operand)) for operand in signature.operands),
            )
            cpu_row = cpu_sets.row(ranges(sorted(rows.cpus[cpu] for cpu in variant.cpus)))
            cells.append(f"{ranges(variant.versions)}:{signature_row}:{cpu_row}")
        opcodes.add(name, *cells)
    opcodes.save(folder / "opcodes.txt")
    cpu_sets.save(folder / "cpu_sets.txt")
    signatures.save(folder / "signatures.txt")
    operands.save(folder / "operands.txt")


def write_relations(folder: Path, versions: dict[int, Facts], names: Iterable[str]) -> None:
    relations = Table("relation, opcode, related opcode, versions")
    for name in names:
        holders: dict[tuple[str, str], list[int]] = {}
        for version, facts in versions.items():
            if name in facts.opcodes:
                for pair in facts.opcodes[name].relatives.items():
                    holders.setdefault(pair, []).append(version)
        for (relation, relative), those in holders.items():
            relations.add(relation, name, relative, ranges(those))
    relations.save(folder / "relations.txt")
