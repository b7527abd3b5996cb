"""The kernels that workgroups.py runs, and their compiler. Triton 3.9 must be importable."""

import shutil
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def matmul(
    out: tl.tensor,
    a: tl.tensor,
    b: tl.tensor,
    depth: tl.tensor,
    M: tl.constexpr,
    N: tl.constexpr,
    K: tl.constexpr,
    B_BY_ROWS: tl.constexpr,
) -> None:
    rows, columns, steps = tl.arange(0, M), tl.arange(0, N), tl.arange(0, K)
    total = tl.zeros((M, N), out.dtype.element_ty)
    for start in range(0, depth, K):
        left = tl.load(a + rows[:, None] * depth + (start + steps)[None, :])
        if B_BY_ROWS:
            right = tl.load(b + (start + steps)[:, None] * N + columns[None, :])
        else:
            right = tl.load(b + (start + steps)[:, None] + columns[None, :] * depth)
        total = tl.dot(left, right, total, out_dtype=out.dtype.element_ty)
    tl.store(out + rows[:, None] * N + columns[None, :], total)


@triton.jit
def attention(
    out: tl.tensor,
    q: tl.tensor,
    k: tl.tensor,
    v: tl.tensor,
    length: tl.tensor,
    M: tl.constexpr,
    N: tl.constexpr,
    D: tl.constexpr,
) -> None:
    rows, lanes = tl.arange(0, M), tl.arange(0, D)
    queries = tl.load(q + rows[:, None] * D + lanes[None, :])
    peak = tl.full((M,), float("-inf"), tl.float32)
    weight = tl.zeros((M,), tl.float32)
    total = tl.zeros((M, D), tl.float32)
    for start in range(0, length, N):
        keys = start + tl.arange(0, N)
        score = tl.dot(queries, tl.load(k + keys[None, :] * D + lanes[:, None])) * 0.25
        new_peak = tl.maximum(peak, tl.max(score, 1))
        share = tl.exp2(score - new_peak[:, None])
        fade = tl.exp2(peak - new_peak)
        values = tl.load(v + keys[:, None] * D + lanes[None, :])
        total = tl.dot(share.to(values.dtype), values, total * fade[:, None])
        weight = weight * fade + tl.sum(share, 1)
        peak = new_peak
    tl.store(out + rows[:, None] * D + lanes[None, :], total / weight[:, None])


@triton.jit
def softmax(out: tl.tensor, x: tl.tensor, width: tl.tensor, BLOCK: tl.constexpr) -> None:
    at = tl.arange(0, BLOCK)
    value = tl.load(x + at, mask=at < width, other=float("-inf")).to(tl.float32)
    share = tl.exp(value - tl.max(value, 0))
    tl.store(out + at, share / tl.sum(share, 0), mask=at < width)


@triton.jit
def running_sum(out: tl.tensor, x: tl.tensor, width: tl.tensor, BLOCK: tl.constexpr) -> None:
    at = tl.arange(0, BLOCK)
    tl.store(out + at, tl.cumsum(tl.load(x + at, mask=at < width, other=0), 0), mask=at < width)


@triton.jit
def histogram(out: tl.tensor, x: tl.tensor, width: tl.tensor, BLOCK: tl.constexpr) -> None:
    at = tl.arange(0, BLOCK)
    tl.atomic_add(out + tl.load(x + at, mask=at < width, other=0), 1.0, mask=at < width)


@triton.jit
def add(out: tl.tensor, x: tl.tensor, width: tl.tensor, BLOCK: tl.constexpr) -> None:
    at = tl.arange(0, BLOCK)
    tl.store(out + at, tl.load(x + at, mask=at < width) + at, mask=at < width)


KERNELS = {kernel.__name__: kernel for kernel in (matmul, attention, softmax, running_sum, histogram, add)}


def build(name: str, types: list[str], constants: list[int], cpu: str, options: dict[str, int], folder: Path) -> None:
    kernel = KERNELS[name]
    hints = {}
    for place, kind in enumerate(types):
        hints[(place,)] = [["tt.divisibility", 16]] + ([["tt.pointer_range", 32]] if kind.startswith("*") else [])
    signature = dict(zip(kernel.arg_names, types + ["constexpr"] * len(constants), strict=True))
    source = ASTSource(kernel, signature, dict(zip(kernel.arg_names[len(types) :], constants, strict=True)), hints)
    target = GPUTarget("hip", cpu, 64 if cpu.startswith("gfx9") else 32)
    compiled = triton.compile(source, target=target, options=options)
    shutil.copytree(Path(next(iter(compiled.metadata_group.values()))).parent, folder, dirs_exist_ok=True)
