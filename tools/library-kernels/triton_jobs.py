"""Calls into flash-linear-attention and Liger. Each job has its CPUs, and parts of the names of the kernels to keep."""

import torch


def tensor(*shape: int, dtype: torch.dtype = torch.bfloat16) -> torch.Tensor:
    return torch.empty(*shape, dtype=dtype).requires_grad_()


def and_back(output: torch.Tensor) -> None:
    output.backward(torch.empty_like(output))


def heads(count: int) -> list[torch.Tensor]:
    return [tensor(2, 2048, 16, 128) for _ in range(count)]


def attention() -> None:
    from fla.ops.attn.parallel import parallel_attn

    and_back(parallel_attn(*heads(3)))


def gated_delta_rule() -> None:
    from fla.ops.gated_delta_rule import chunk_gated_delta_rule

    and_back(chunk_gated_delta_rule(*heads(3), tensor(2, 2048, 16, dtype=torch.float32), tensor(2, 2048, 16))[0])


def gated_linear_attention() -> None:
    from fla.ops.gla import chunk_gla

    and_back(chunk_gla(*heads(4))[0])


def cross_entropy() -> None:
    from liger_kernel.ops.cross_entropy import LigerCrossEntropyFunction

    LigerCrossEntropyFunction.apply(tensor(64, 128256), torch.zeros(64, dtype=torch.int64), None)


def rms_norm() -> None:
    from liger_kernel.ops.rms_norm import LigerRMSNormFunction

    and_back(LigerRMSNormFunction.apply(tensor(4096, 8192), tensor(8192), 1e-6))


JOBS = [
    (attention, "gfx942 gfx950", ["attn_fwd", "kernel_dq", "kernel_dkv"]),
    (attention, "gfx1201", ["attn_fwd"]),
    (gated_delta_rule, "gfx950", ["fwd_kernel_h", "bwd_kernel_dhu"]),
    (gated_linear_attention, "gfx942", ["bwd_kernel_inter", "bwd_kernel_intra"]),
    (cross_entropy, "gfx942", ["cross_entropy"]),
    (rms_norm, "gfx942 gfx1201", ["backward"]),
]
