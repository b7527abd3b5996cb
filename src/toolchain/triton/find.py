"""Print, as JSON, what is known of the Triton that this Python would import, without importing it."""

import importlib.util
import json
import mmap
import re
import sys
from pathlib import Path


def text_after(image: mmap.mmap, sign: bytes, pattern: bytes) -> str | None:
    """The first match of the pattern that directly follows the sign."""
    start = image.find(sign)
    while start >= 0:
        start += len(sign)
        if found := re.match(pattern, image[start : start + 80]):
            return found[1].decode()
        start = image.find(sign, start)
    return None


spec = importlib.util.find_spec("triton")
if spec is None or spec.origin is None:
    sys.exit(1)
release = re.search(r"__version__ = ['\"]([^'\"]+)", Path(spec.origin).read_text())
package = Path(spec.origin).parent
if release is None or not (package / "backends" / "amd").is_dir():
    sys.exit(1)
with open(package / "_C" / "libtriton.so", "rb") as library:
    image = mmap.mmap(library.fileno(), 0, access=mmap.ACCESS_READ)
answer = {
    "release": release[1],
    "package": str(package),
    "llvm_version": text_after(image, b"LLVM version ", rb"(\d+\.\d+\.\w+)"),
    # Assertions name LLVM's headers, which Triton keeps in a folder named after the revision.
    "revision": text_after(image, b"/llvm/llvm-", rb"([0-9a-f]{8})-"),
    "has_second_llvm": any((package / "backends" / "amd" / "lib").glob("*triton_amd_codegen*")),
}
print(json.dumps(answer))
