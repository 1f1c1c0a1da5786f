"""What tests and benchmarks share: the two doors to clscope, and other people's kernels."""

import os
import random
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CLSCOPE = Path(os.environ.get("CLSCOPE", ROOT / "build/bin/clscope"))
EXAMPLES = ROOT / "examples"
CACHE = Path(os.environ.get("CLSCOPE_DEV_CACHE", Path.home() / ".cache/clscope-dev"))

# Asks for the whole of each corpus, which takes hours.
SWEEP = bool(os.environ.get("CLSCOPE_SWEEP"))


def sample_of(items, count, seed):
    """A seeded sample for `--full`, or in a sweep all the items."""
    return list(items) if SWEEP else random.Random(seed).sample(items, min(count, len(items)))
