"""Has Triton use the assembly in this folder, which `mirstep advise --write` finished.

Import this before a kernel is compiled. A kernel gets its assembly only if its LLVM IR, its CPU and the release of
Triton are those that the assembly was made for. Anything else is compiled as usual. This file is the same in every
folder, and the kernels are data beside it.
"""

import hashlib
import importlib
import json
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Stage = Callable[[Any, dict[str, Any]], Any]

FORMAT = 1
KERNEL_NAME = re.compile(r"^define amdgpu_kernel void @(\w+)\(", re.MULTILINE)
SOURCE_POSITION = re.compile(r'\b(?:filename|directory): "[^"]*"|\b(?:line|scopeLine|column): \d+')


def without_positions(ir: str) -> list[str]:
    """Moving a source file, or a kernel within it, changes no code."""
    return [
        SOURCE_POSITION.sub("", line) if line.startswith("!") and "!DI" in line else line for line in ir.splitlines()
    ]


@dataclass(frozen=True)
class Kernel:
    name: str
    release: str
    cpu: str
    fuses_floats: bool
    ir: list[str]
    assembly: str

    def mismatch(self, release: str, options: Any, ir: list[str]) -> str | None:
        if self.release != release:
            return f"it was made for Triton {self.release}, and this is {release}"
        if self.cpu != options.arch:
            return f"it was made for {self.cpu}, and this is {options.arch}"
        if self.fuses_floats != options.enable_fp_fusion:
            return "enable_fp_fusion has changed"
        if self.ir != ir:
            return "its IR has changed"
        return None


def read_kernels(folder: Path) -> list[Kernel]:
    kernels = []
    for path in sorted(folder.glob("*.amdgcn")):
        try:
            entry = json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))
            if entry["mirstep_format"] != FORMAT:
                raise ValueError("another version of mirstep wrote it")
            kernels.append(
                Kernel(
                    name=entry["name"],
                    release=entry["triton_version"],
                    cpu=entry["arch"],
                    fuses_floats=entry["enable_fp_fusion"],
                    ir=without_positions(entry["ir"]),
                    assembly=path.read_text(encoding="utf-8"),
                )
            )
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            warnings.warn(f"mirstep_kernels: {path} is not used: {error!r}", stacklevel=2)
    return kernels


class Hook:
    """Triton calls it with a compile's stages, and with no arguments for what to add to the key of its cache."""

    def __init__(self, kernels: list[Kernel], release: str, earlier: Any) -> None:
        self.kernels = kernels
        self.release = release
        self.earlier = earlier
        self.warned: set[str] = set()
        self.digest = hashlib.sha256(repr(kernels).encode()).hexdigest()

    def __call__(
        self,
        backend: Any = None,
        stages: dict[str, Stage] | None = None,
        options: Any = None,
        language: Any = None,
        capability: Any = None,
    ) -> Any:
        if stages is None:
            key, digest = self.earlier() if self.earlier else ("", "")
            return f"{key}mirstep{self.digest}", f"{digest}{self.digest}"
        if "amdgcn" in stages:
            stages["amdgcn"] = self.in_place_of(stages["amdgcn"], options)
        # The earlier hook goes last, so that it can still wrap or replace any stage.
        return self.earlier(backend, stages, options, language, capability) if self.earlier else None

    def in_place_of(self, compile_as_usual: Stage, options: Any) -> Stage:
        def stage(ir: Any, metadata: dict[str, Any]) -> Any:
            kernel = self.kernel_for(str(ir), options)
            if kernel is None:
                return compile_as_usual(ir, metadata)
            metadata["name"] = kernel.name
            return kernel.assembly

        return stage

    def kernel_for(self, ir: str, options: Any) -> Kernel | None:
        names = KERNEL_NAME.findall(ir)
        namesakes = [kernel for kernel in self.kernels if kernel.name in names]
        if not namesakes:
            return None
        lines = without_positions(ir)
        for kernel in namesakes:
            if kernel.mismatch(self.release, options, lines) is None:
                return kernel
        nearest = max(namesakes, key=lambda kernel: (kernel.release == self.release, kernel.cpu == options.arch))
        if nearest.name not in self.warned:
            self.warned.add(nearest.name)
            reason = nearest.mismatch(self.release, options, lines)
            warnings.warn(f"mirstep_kernels: {nearest.name} is compiled as usual, since {reason}", stacklevel=2)
        return None


def install() -> None:
    triton = importlib.import_module("triton")
    kernels = read_kernels(Path(__file__).resolve().parent)
    release = triton.__version__
    # Other releases may lack the hook, or leave it out of the key of their cache.
    if all(kernel.release != release for kernel in kernels):
        warnings.warn(f"mirstep_kernels: no kernel here was made for Triton {release}, so none is used", stacklevel=2)
        return
    runtime = importlib.import_module("triton.knobs").runtime
    runtime.add_stages_inspection_hook = Hook(kernels, release, runtime.add_stages_inspection_hook)


install()
