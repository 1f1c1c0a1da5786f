"""The sanitizer beside Oclgrind, on faults planted in other people's kernels."""

import pytest

from support import SWEEP
from support.drivers import DRIVERS, server_on
from support.mutants import mutants


def disagreement(server, mutant):
    result = server.request("opencl/sanitize", mutant.launch)
    found = {finding["rule"] for finding in result["findings"] if finding["severity"] == "error"}
    # A shifted index can leave a place in local memory unwritten. Oclgrind reports that only if it
    # can follow the value to an output, which it cannot through images.
    if mutant.name.endswith("index"):
        found -= {"uninitialized-read"} - mutant.faults
    # One fault leads to others, and the two tools follow those differently.
    if bool(found) == bool(mutant.faults) and (not found or found & mutant.faults):
        return None
    said = [finding["message"] for finding in result["findings"] if finding["rule"] != "compile"]
    return f"{mutant.name}: Oclgrind {sorted(mutant.faults)}, clscope {said[:3]}"


def test_a_sample(server):
    assert [text for mutant in mutants(6) if (text := disagreement(server, mutant))] == []


@pytest.mark.full
@pytest.mark.parametrize("driver", DRIVERS)
def test_more(driver):
    sample = mutants(None if SWEEP else 30)
    with server_on(driver) as server:
        assert [text for mutant in sample if (text := disagreement(server, mutant))] == []
