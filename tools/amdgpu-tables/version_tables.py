"""The tables of one version. LLVM derives and orders its classes anew in each, and that order decides the output."""

from facts import Facts
from shared_tables import Rows
from text import Table, commas, grouped, optional, ranges


def version_tables(facts: Facts, rows: Rows, index_sets: Table) -> dict[str, Table]:
    features = Table("name, features that it implies")
    for name, implied in facts.features.items():
        features.add(name, commas(implied))

    cpus = Table("name, vector registers per lane, their granule, most waves, features")
    for name, cpu in facts.cpus.items():
        cpus.add(name, cpu.vector_registers, cpu.granule, cpu.most_waves, commas(cpu.features))

    mode_features = Table("for each bit of the mode, lowest first: the features that set it")
    for group in facts.mode_features:
        mode_features.add(commas(group))

    class_sets = Table("rows of classes.txt")
    classes, parts = classes_and_parts(facts, rows, class_sets, index_sets)
    modes = Table("mode, map, then for each result: class=set of classes that map to it")
    for mode, maps in enumerate(facts.modes):
        for name, results in maps.items():
            modes.add(mode, name, *grouped(results, class_sets))

    return {
        "features": features,
        "cpus": cpus,
        "mode_features": mode_features,
        "modes": modes,
        "classes": classes,
        "parts": parts,
        "members": members(facts, rows, class_sets),
        "class_sets": class_sets,
    }


def classes_and_parts(facts: Facts, rows: Rows, class_sets: Table, index_sets: Table) -> tuple[Table, Table]:
    classes = Table("name, bits, banks, set of subclasses, then for each row of parts.txt: row=row of index_sets.txt")
    parts = Table(
        "largest subclass that has the part (= for itself), class of the part, set of classes that hold the part"
    )
    for number, whole in enumerate(facts.classes):
        subclasses = class_sets.row(ranges(whole.subclasses))
        part_rows = {}
        for index, part in whole.parts.items():
            having = "=" if part.largest_subclass_with_it == number else part.largest_subclass_with_it
            holders = class_sets.row(ranges(part.holders))
            part_rows[rows.subregisters[index]] = parts.row(having, optional(part.own_class), holders)
        classes.add(whole.name, whole.bits, commas(whole.banks), subclasses, *grouped(part_rows, index_sets))
    return classes, parts


def members(facts: Facts, rows: Rows, class_sets: Table) -> Table:
    alike: dict[tuple[str, str, int], list[int]] = {}
    for register in facts.registers:
        key = (
            optional(register.base_class),
            optional(register.smallest_class),
            class_sets.row(ranges(register.classes)),
        )
        alike.setdefault(key, []).append(rows.registers[register.name])
    table = Table("base class, smallest class, set of classes, rows of registers.txt")
    for key, registers in alike.items():
        table.add(*key, ranges(sorted(registers)))
    return table
