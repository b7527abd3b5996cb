"""A loaded copy of LLVM, reached through its symbol table because Triton's copies come with no headers."""

import ctypes
import os
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from layout import Field

WANTED = (
    "AMDGPU",
    "SIInstr",
    "SIRegister",
    "GCN",
    "RegisterInfo",
    "MachineInstr",
    "SubRegI",
    "MCSubtarget",
    "codegen",
    "6Triple",
    "InstrInfo",
)


@dataclass(frozen=True)
class Symbol:
    address: int
    size: int


class Library:
    def __init__(self, path: Path) -> None:
        self.handle = ctypes.CDLL(str(path), mode=os.RTLD_LAZY)
        listing = subprocess.check_output(["nm", "--defined-only", "--print-size", path], text=True)
        lines = [line for line in listing.splitlines() if any(word in line for word in WANTED)]
        demangled = subprocess.check_output(["c++filt"], input="\n".join(lines), text=True)

        offsets: dict[str, Symbol] = {}
        for line in demangled.replace("llvm::", "").splitlines():
            fields = line.split(" ", 3)
            if len(fields) == 4 and len(fields[1]) > 1:
                symbol = Symbol(int(fields[0], 16), int(fields[1], 16))
                # R600's back end has smaller tables of the same names.
                if fields[3] not in offsets or offsets[fields[3]].size < symbol.size:
                    offsets[fields[3]] = symbol

        anchor = "LLVMInitializeAMDGPUTarget"
        loaded_at = ctypes.cast(self.handle[anchor], ctypes.c_void_p).value or 0
        base = loaded_at - offsets[anchor].address
        self.symbols = {name: Symbol(base + symbol.address, symbol.size) for name, symbol in offsets.items()}
        self.functions: dict[str, Callable[..., int] | None] = {}
        self.handle.calloc.restype = ctypes.c_void_p

    def find(self, start: str) -> Callable[..., int] | None:
        """The function with the shortest demangled name that starts like this, since parameter types vary by version.

        It takes integers and pointers. Callers cut its 64-bit result down to its real type.
        """
        if start not in self.functions:
            name = min((name for name in self.symbols if name.startswith(start)), key=len, default=None)
            self.functions[start] = callable_at(self.symbols[name].address) if name else None
        return self.functions[start]

    def function(self, start: str) -> Callable[..., int]:
        found = self.find(start)
        if found is None:
            raise LookupError(f"this LLVM has no {start}")
        return found

    def zeroed(self, size: int) -> int:
        """Memory that is never freed."""
        return int(self.handle.calloc(size, 1))

    def string(self, text: str) -> tuple[int, int]:
        """The two words of a StringRef."""
        address = self.zeroed(len(text) + 1)
        ctypes.memmove(address, text.encode(), len(text))
        return address, len(text)


def callable_at(address: int) -> Callable[..., int]:
    native = ctypes.CFUNCTYPE(ctypes.c_uint64)(address)
    return lambda *arguments: int(native(*map(ctypes.c_int64, arguments)))


def unsigned(address: int, size: int) -> int:
    return int.from_bytes(ctypes.string_at(address, size), "little")


def signed(address: int, size: int) -> int:
    return int.from_bytes(ctypes.string_at(address, size), "little", signed=True)


def pointer(address: int) -> int:
    return unsigned(address, 8)


def text_at(address: int) -> str:
    return ctypes.string_at(address).decode()


def store(address: int, size: int, value: int) -> None:
    ctypes.memmove(address, (value % (1 << 8 * size)).to_bytes(size, "little"), size)


def as_int(result: int, bits: int = 32) -> int:
    sign = 1 << bits - 1
    return (result % (2 * sign) ^ sign) - sign


def as_bool(result: int) -> bool:
    return result & 0xFF != 0


def set_bits(bits: int) -> list[int]:
    return [place for place, digit in enumerate(reversed(bin(bits))) if digit == "1"]


def survives(question: Callable[[], object]) -> bool:
    """Asks in a child process, since a build with assertions aborts on a question that makes no sense."""
    child = os.fork()
    if child == 0:
        os.close(2)
        question()
        os._exit(0)
    return os.waitpid(child, 0)[1] == 0


def field(address: int, place: Field) -> int:
    return unsigned(address + place.offset, place.size)
