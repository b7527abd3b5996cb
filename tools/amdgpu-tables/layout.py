"""Where each version of LLVM keeps the fields that are read from memory, in bytes on x86-64.

Those of 19 to 22 are from their headers. Those of 23 and 24 were found by comparing their arrays with 22's.
"""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Field:
    offset: int
    size: int


@dataclass(frozen=True)
class Layout:
    # MCInstrDesc. The count of results follows that of operands, and implicit results follow implicit inputs.
    operand_count: Field = Field(2, 2)
    implicit_input_count: Field = Field(8, 1)
    first_operand: Field = Field(12, 2)
    first_implicit: Field = Field(10, 2)
    # The columns of the table that maps a pseudo instruction to its encodings.
    encoding_families: int = 12
    # SubtargetFeatureKV and SubtargetSubTypeKV.
    feature_words: int = 5
    cpu_size: int = 96
    # MCRegisterClass.
    class_size: int = 32
    class_name: Field = Field(16, 4)
    class_member_bytes: Field = Field(22, 2)
    class_bits: Field = Field(26, 2)
    # Whether those three hold offsets from themselves where they once held pointers.
    is_relative: bool = False


LLVM_19 = Layout()
LLVM_21 = replace(
    LLVM_19,
    first_operand=Field(10, 2),
    first_implicit=Field(12, 4),
    encoding_families=13,
    feature_words=6,
    cpu_size=112,
)
LLVM_22 = replace(LLVM_21, first_implicit=Field(12, 2))
LLVM_23 = replace(
    LLVM_22,
    operand_count=Field(4, 2),
    implicit_input_count=Field(10, 1),
    first_operand=Field(12, 2),
    first_implicit=Field(14, 2),
    encoding_families=15,
)
LLVM_24 = replace(
    LLVM_23,
    encoding_families=15,
    feature_words=7,
    cpu_size=120,
    class_size=64,
    class_name=Field(8, 4),
    class_member_bytes=Field(18, 2),
    class_bits=Field(12, 4),
    is_relative=True,
)

LAYOUTS = {19: LLVM_19, 20: LLVM_19, 21: LLVM_21, 22: LLVM_22, 23: LLVM_23, 24: LLVM_24}
