"""piglit's program tests, through each command that launches a kernel."""

import random

import pytest

from support import piglit
from support.client import RequestError

METHODS = ["opencl/run", "opencl/sanitize", "opencl/profile"]
SHARDS = 8


def failures(server, method, cases, folder):
    """The cases that piglit's own runner passes and clscope does not, each with the reason."""
    device = server.request("opencl/devices")["platforms"][0]["devices"][0]
    cases = [case for case in cases if case.applies_to(device)]
    assert cases
    failed = []
    for case in cases:
        try:
            result = server.request(method, case.launch(server, folder))
            same = not any("differs" in caveat for caveat in result.get("caveats", []))
            # Some of these kernels really race, and then their outputs depend on luck.
            races = any(finding["rule"] == "data-race" for finding in result["findings"])
            reason = None if races or (same and case.passes(folder)) else "wrong output"
        except RequestError as error:
            reason = error.data["cause"]
        except KeyError as kernel:
            reason = f"there is no kernel {kernel}"
        if reason and case.passes_in_piglit():
            failed.append(f"{case.file.name}, {case.name}: {reason}")
    print(f"{len(cases)} launches, {len(failed)} failed")
    return failed


@pytest.mark.parametrize("method", METHODS)
def test_a_sample(server, tmp_path, method):
    chooser = random.Random(method)
    per_file = (piglit.cases(file) for file in chooser.sample(piglit.files(), 12))
    sample = [chooser.choice(cases) for cases in per_file if cases]
    assert failures(server, method, sample, tmp_path) == []


@pytest.mark.full
@pytest.mark.parametrize("shard", range(SHARDS))
@pytest.mark.parametrize("method", METHODS)
def test_all(server, tmp_path, method, shard):
    cases = [case for file in piglit.files()[shard::SHARDS] for case in piglit.cases(file)]
    assert failures(server, method, cases, tmp_path) == []
