import triton
import triton.language as tl

# DEFINITION


@triton.jit
def skipping(data, out, count):
    cells = tl.arange(0, 256)
    skip = tl.max(tl.load(out + cells), 0).to(tl.int32)
    row = data + skip
    total = tl.zeros((256,), tl.float32)
    for _ in range(count):
        total += tl.load(row + cells)
        row += 256
    tl.store(out + cells, total)


source = triton.compiler.ASTSource(skipping, {"data": "*fp32", "out": "*fp32", "count": "i32"})
kernel = triton.compile(source, target=triton.backends.compiler.GPUTarget("hip", "gfx942", 64))
print(kernel.metadata_group["skipping.amdgcn"])
