"""compile_only.py CPU OUT: runs triton_jobs.JOBS on host tensors, and copies each kernel's cache folder to OUT.

A stand-in driver has Triton compile for CPU and launch nothing. real-builds sets up the paths.
"""

import contextlib
import os
import shutil
import sys
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch
import triton
from triton.backends.compiler import GPUTarget
from triton.runtime.autotuner import Autotuner
from triton.runtime.jit import JITFunction

COMPUTE_UNITS = 256


class Driver:
    def __init__(self, cpu: str) -> None:
        self.cpu = cpu
        self.wave_size = 64 if cpu.startswith("gfx9") else 32
        self.utils = self

    def get_device_properties(self, device: int = 0) -> dict[str, int | str]:
        return {
            "multiprocessor_count": COMPUTE_UNITS,
            "max_shared_mem": 163840 if self.cpu == "gfx950" else 65536,
            "warpSize": self.wave_size,
            "max_num_regs": 65536,
            "arch": self.cpu,
        }

    def get_current_target(self) -> GPUTarget:
        return GPUTarget("hip", self.cpu, self.wave_size)

    def get_current_device(self) -> int:
        return 0

    def get_current_stream(self, device: int | None = None) -> int:
        return 0

    def get_active_torch_device(self) -> torch.device:
        return torch.device("cpu")


class Device(contextlib.nullcontext[None]):
    def __init__(self, *_: object) -> None:
        super().__init__()


@dataclass
class Harvest:
    """The kernels that one job has compiled, of those whose names hold a wanted part."""

    wanted: list[str] = field(default_factory=list)
    kernels: dict[str, Any] = field(default_factory=dict)


def pretend_to_have_a_gpu(driver: Driver) -> None:
    triton.runtime.driver.set_active(driver)
    torch.version.hip = "7.0"
    torch.Tensor.is_cuda = property(lambda _: True)
    torch.cuda.device = Device
    torch.cuda.current_device = lambda: 0
    torch.cuda.device_count = lambda: 1
    torch.cuda.set_device = lambda _: None
    torch.cuda.get_device_capability = lambda _=0: (9, 4)
    torch.cuda.get_device_name = lambda _=0: "AMD Instinct"
    torch.cuda.get_device_properties = lambda _=0: SimpleNamespace(
        multi_processor_count=COMPUTE_UNITS,
        gcnArchName=driver.cpu,
        name="AMD",
        major=9,
        minor=4,
        warp_size=driver.wave_size,
    )


def compile_instead_of_launching(harvest: Harvest) -> None:
    launch, start_tuner = JITFunction.run, Autotuner.__init__

    def compile_if_wanted(kernel: JITFunction, *arguments: object, grid: object, **options: object) -> None:
        name = kernel.__name__
        if name not in harvest.kernels and any(part in name for part in harvest.wanted):
            harvest.kernels[name] = launch(kernel, *arguments, grid=grid, **{**options, "warmup": True})

    def take_the_middle_setting(tuner: Autotuner, *arguments: object, **options: object) -> object:
        tuner.nargs = dict(zip(tuner.arg_names, arguments))
        settings = tuner.prune_configs(options)
        return tuner.fn.run(*arguments, **options, **settings[len(settings) // 2].all_kwargs())

    def drop_unknown_keys(
        tuner: Autotuner,
        function: object,
        names: list[str],
        settings: object,
        keys: list[str],
        *rest: object,
        **options: object,
    ) -> None:
        start_tuner(tuner, function, names, settings, [key for key in keys if key in names], *rest, **options)

    JITFunction.run = compile_if_wanted
    Autotuner.run = take_the_middle_setting
    Autotuner.__init__ = drop_unknown_keys


def main() -> None:
    cpu, out = sys.argv[1], Path(sys.argv[2])
    harvest = Harvest()
    pretend_to_have_a_gpu(Driver(cpu))
    compile_instead_of_launching(harvest)

    from triton_jobs import JOBS  # The libraries look at the device when they are imported.

    for job, cpus, wanted in JOBS:
        if cpu not in cpus.split():
            continue
        harvest.wanted, harvest.kernels = wanted, {}
        job()
        if not harvest.kernels:
            sys.exit(f"{job.__name__} launched none of {wanted}")
        for name, kernel in harvest.kernels.items():
            folder = out / f"triton-{triton.__version__[:3]}-{name.strip('_')}.{cpu}"
            shutil.copytree(Path(next(iter(kernel.metadata_group.values()))).parent, folder, dirs_exist_ok=True)
            print(folder.name, flush=True)
    os._exit(0)


if __name__ == "__main__":
    main()
