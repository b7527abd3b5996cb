import triton
import triton.language as tl


@triton.jit
def matmul(left, right, out, depth, SCALE: tl.constexpr):
    side, step = tl.arange(0, 256), tl.arange(0, 64)
    left += side[:, None] * depth + step[None, :]
    right += step[:, None] + side[None, :] * depth
    total = tl.zeros((256, 256), tl.float32)
    for _ in range(depth // 64):
        total = tl.dot(tl.load(left), tl.load(right), total)
        left += 64
        right += 64
    tl.store(out + side[:, None] * 256 + side[None, :], (total * SCALE).to(tl.float16))


def build(scale):
    types = {"left": "*fp16", "right": "*fp16", "out": "*fp16", "depth": "i32", "SCALE": "constexpr"}
    facts = {(place,): [["tt.divisibility", 16], ["tt.pointer_range", 32]] for place in range(3)}
    facts[3,] = [["tt.divisibility", 16]]
    source = triton.compiler.ASTSource(matmul, types, {"SCALE": scale}, facts)
    kernel = triton.compile(source, target=triton.backends.compiler.GPUTarget("hip", "gfx950", 64))
    print(kernel.metadata_group["matmul.amdgcn"])
