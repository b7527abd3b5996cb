"""Print the release and the folder of the Triton that this Python would import, without importing it."""

import importlib.util
import re
import sys
from pathlib import Path

spec = importlib.util.find_spec("triton")
if spec is None or spec.origin is None:
    sys.exit(1)
release = re.search(r"__version__ = ['\"]([^'\"]+)", Path(spec.origin).read_text())
folder = Path(spec.origin).parent
if release is None or not (folder / "backends" / "amd").is_dir():
    sys.exit(1)
print(release[1])
print(folder)
