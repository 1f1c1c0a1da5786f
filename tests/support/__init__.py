"""What tests and benchmarks share: the two doors to clscope, and other people's kernels."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CLSCOPE = Path(os.environ.get("CLSCOPE", ROOT / "build/bin/clscope"))
EXAMPLES = ROOT / "examples"
CACHE = Path(os.environ.get("CLSCOPE_DEV_CACHE", Path.home() / ".cache/clscope-dev"))
