"""Random kernels that mix uniform and divergent values, branches and loops, and have no undefined behaviour."""

import random
import re
from dataclasses import dataclass

from common import run

WAVE_SIZES = {"gfx803": 64, "gfx90a": 64, "gfx942": 64, "gfx950": 64, "gfx1030": 32, "gfx1100": 32, "gfx1201": 32}
INPUT_WORDS = 256
EDGES = (0, 1, 2, 31, 32, 0xFFFF, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF)


@dataclass(frozen=True)
class Variable:
    name: str
    bits: int
    reads_only_uniform: bool


VARIABLES = [
    Variable(f"{'u' if uniform else 'd'}{index}", bits, uniform)
    for uniform in (True, False)
    for index, bits in enumerate((32, 32, 32, 64, 16))
]
OUTPUT_WORDS = sum((variable.bits + 31) // 32 for variable in VARIABLES)


class Kernel:
    """Writes a kernel whose variables live in allocas; mem2reg then makes the PHIs."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.cpu = self.random.choice(list(WAVE_SIZES))
        self.inputs = [self.word() for _ in range(INPUT_WORDS)]
        self.n, self.w = self.word(), self.word() << 32 | self.word()
        self.lines: list[str] = []
        self.names = 0

    def word(self) -> int:
        return self.random.choice(EDGES) if self.random.random() < 0.3 else self.random.getrandbits(32)

    def fresh(self) -> str:
        self.names += 1
        return f"t{self.names}"

    def let(self, expression: str) -> str:
        name = "%" + self.fresh()
        self.lines.append(f"  {name} = {expression}")
        return name

    def resize(self, value: str, bits: int, wanted: int) -> str:
        if bits == wanted:
            return value
        cast = "trunc" if wanted < bits else self.random.choice(("zext", "sext"))
        return self.let(f"{cast} i{bits} {value} to i{wanted}")

    def load(self, index: str) -> str:
        """A volatile load is a vector load even from a uniform address, which makes illegal copies."""
        address = self.let(f"getelementptr i32, ptr addrspace(1) %in, i32 {index}")
        return self.let(f"load volatile i32, ptr addrspace(1) {address}")

    def operand(self, bits: int, uniform: bool) -> str:
        if self.random.random() < 0.15:
            return str(self.word() % (1 << bits - 1))
        variable = self.random.choice([v for v in VARIABLES if v.reads_only_uniform or not uniform])
        return self.resize(self.let(f"load i{variable.bits}, ptr %{variable.name}"), variable.bits, bits)

    def condition(self, uniform: bool) -> str:
        bits = self.random.choice((32, 32, 64, 16))
        predicate = self.random.choice(["eq", "ne", "ult", "ule", "ugt", "slt", "sge", "sgt"])
        return self.let(f"icmp {predicate} i{bits} {self.operand(bits, uniform)}, {self.operand(bits, uniform)}")

    def expression(self, bits: int, uniform: bool) -> str:
        kind, pick = f"i{bits}", self.random.choice
        a, b = self.operand(bits, uniform), self.operand(bits, uniform)
        shape = pick(
            [
                "plain",
                "plain",
                "plain",
                "plain",
                "shift",
                "shift-add",
                "select",
                "pair",
                "count",
                "abs",
                "divide",
                "float",
                "load",
            ]
        )
        if shape == "plain":
            return self.let(f"{pick(('add', 'sub', 'mul', 'and', 'or', 'xor'))} {kind} {a}, {b}")
        if shape == "shift":
            return self.let(f"{pick(('shl', 'lshr', 'ashr'))} {kind} {a}, {self.let(f'and {kind} {b}, {bits - 1}')}")
        if shape == "shift-add":
            return self.let(f"add {kind} {self.let(f'shl {kind} {a}, {self.random.randint(1, 5)}')}, {b}")
        if shape == "select":
            return self.let(f"select i1 {self.condition(uniform)}, {kind} {a}, {kind} {b}")
        if shape == "pair":
            name = pick(("smin", "smax", "umin", "umax", "uadd.sat", "usub.sat"))
            return self.let(f"call {kind} @llvm.{name}.{kind}({kind} {a}, {kind} {b})")
        if shape == "count":
            name = pick(("ctpop", "bitreverse", "bswap", "ctlz", "cttz"))
            return self.let(f"call {kind} @llvm.{name}.{kind}({kind} {a}{', i1 false' if name.endswith('z') else ''})")
        if shape == "abs":
            return self.let(f"call {kind} @llvm.abs.{kind}({kind} {a}, i1 false)")
        if shape == "divide" and bits == 32:
            return self.let(f"{pick(('udiv', 'urem'))} i32 {a}, {self.let(f'or i32 {b}, 1')}")
        small = self.let(f"and i32 {self.resize(a, bits, 32)}, {INPUT_WORDS - 1}")
        if shape == "load":
            return self.resize(self.load(small), 32, bits)
        scaled = self.let(f"fmul float {self.let(f'sitofp i32 {small} to float')}, 2.625")
        return self.resize(self.let(f"fptosi float {scaled} to i32"), 32, bits)

    def assign(self, variable: Variable, value: str) -> None:
        self.lines.append(f"  store i{variable.bits} {value}, ptr %{variable.name}")

    def statements(self, depth: int) -> None:
        for _ in range(self.random.randint(2, 12 - 4 * depth)):
            roll, uniform = self.random.random(), self.random.random() < 0.5
            if depth < 2 and roll < 0.12:
                self.branch(depth, uniform)
            elif depth < 2 and roll < 0.24:
                self.loop(depth, uniform)
            else:
                variable = self.random.choice([v for v in VARIABLES if v.reads_only_uniform == uniform])
                for _ in range(self.random.choice((1, 1, 2, 4))):
                    value = self.expression(variable.bits, uniform)
                    old = self.let(f"load i{variable.bits}, ptr %{variable.name}")
                    self.assign(
                        variable, self.let(f"{self.random.choice(('add', 'xor'))} i{variable.bits} {value}, {old}")
                    )

    def branch(self, depth: int, uniform: bool) -> None:
        yes, no, join = self.fresh(), self.fresh(), self.fresh()
        self.lines.append(f"  br i1 {self.condition(uniform)}, label %{yes}, label %{no}")
        for arm in yes, no:
            self.lines.append(f"{arm}:")
            self.statements(depth + 1)
            self.lines.append(f"  br label %{join}")
        self.lines.append(f"{join}:")

    def loop(self, depth: int, uniform: bool) -> None:
        head, done, counter = self.fresh(), self.fresh(), f"%trip{depth}"
        last = self.let(f"and i32 {self.operand(32, uniform)}, 7")
        self.lines += [f"  store i32 0, ptr {counter}", f"  br label %{head}", f"{head}:"]
        self.statements(depth + 1)
        trip = self.let(f"load i32, ptr {counter}")
        self.lines.append(f"  store i32 {self.let(f'add i32 {trip}, 1')}, ptr {counter}")
        self.lines += [f"  br i1 {self.let(f'icmp ult i32 {trip}, {last}')}, label %{head}, label %{done}", f"{done}:"]

    def store_results(self) -> None:
        words = []
        for variable in VARIABLES:
            value = self.let(f"load i{variable.bits}, ptr %{variable.name}")
            words.append(self.resize(value, variable.bits, 32))
            if variable.bits == 64:
                words.append(self.resize(self.let(f"lshr i64 {value}, 32"), 64, 32))
        first = self.let(f"mul i32 %id, {OUTPUT_WORDS}")
        for place, word in enumerate(words):
            address = self.let(f"getelementptr i32, ptr addrspace(1) %out, i32 {self.let(f'add i32 {first}, {place}')}")
            self.lines.append(f"  store i32 {word}, ptr addrspace(1) {address}")

    def text(self) -> str:
        self.lines = [f"  %{v.name} = alloca i{v.bits}" for v in VARIABLES] + [
            f"  %trip{d} = alloca i32" for d in (0, 1)
        ]
        self.lines.append("  %id = call i32 @llvm.amdgcn.workitem.id.x()")
        for place, variable in enumerate(VARIABLES):
            if variable.name in ("u0", "u3"):
                self.assign(variable, "%n" if variable.bits == 32 else "%w")
            else:
                index = str(place) if variable.reads_only_uniform else self.let(f"add i32 %id, {16 * place}")
                self.assign(variable, self.resize(self.load(index), 32, variable.bits))
        self.statements(0)
        self.store_results()
        header = "define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n, i64 %w) #0 {"
        size = f'attributes #0 = {{ "amdgpu-flat-work-group-size"="1,{WAVE_SIZES[self.cpu]}" }}'
        ssa = run(["opt-22", "-S", "-passes=mem2reg"], "\n".join([header, *self.lines, "  ret void", "}", size]))
        # Every LLVM from 19 on declares an intrinsic when it is called, but not all know 22's attributes.
        body = re.search(r"^define.*?^}$", ssa, re.MULTILINE | re.DOTALL)
        assert body
        return f"; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu={self.cpu}\n{body[0]}\n{size}\n"
