"""piglit's program tests, through each command that launches a kernel."""

import random

import pytest

from support import SWEEP, piglit, sample_of
from support.client import RequestError

METHODS = ["opencl/run", "opencl/sanitize", "opencl/profile"]
SHARDS = 8 if SWEEP else 2


def failures(server, method, cases, folder):
    """The cases that piglit's own runner passes and clscope does not, each with the reason."""
    device = server.request("opencl/devices")["platforms"][0]["devices"][0]
    cases = [case for case in cases if case.applies_to(device)]
    assert cases
    failed = []
    for case in cases:
        try:
            result = server.request(method, case.launch(server, folder))
            same = not any("clscope sanitize" in caveat for caveat in result.get("caveats", []))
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


def one_case_of_each(files, chooser):
    return [chooser.choice(cases) for cases in map(piglit.cases, files) if cases]


@pytest.mark.parametrize("method", METHODS)
def test_a_sample(server, tmp_path, method):
    chooser = random.Random(method)
    sample = one_case_of_each(chooser.sample(piglit.files(), 12), chooser)
    assert failures(server, method, sample, tmp_path) == []


@pytest.mark.full
@pytest.mark.parametrize("shard", range(SHARDS))
@pytest.mark.parametrize("method", METHODS)
def test_more(server, tmp_path, method, shard):
    files = sample_of(piglit.files(), 48, f"more of {method}")[shard::SHARDS]
    if SWEEP:
        cases = [case for file in files for case in piglit.cases(file)]
    else:
        cases = one_case_of_each(files, random.Random(shard))
    assert failures(server, method, cases, tmp_path) == []
