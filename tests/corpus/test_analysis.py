from pathlib import Path

import pytest

from support import SWEEP
from support.corpus import programs
from support.mutants import mutants

# Model-labelled: each was read, and is a real fault of the code as it stands.
KNOWN_FAULTS = set()


def faults_in(result):
    return [
        finding
        for finding in result["findings"]
        if finding["severity"] != "hint" and finding["rule"] != "compile"
    ]


def test_other_peoples_kernels_raise_no_false_alarm(server):
    kernels, found = set(), set()
    for program in programs():
        result = server.request("opencl/analyze", program)
        kernels |= {(kernel["file"], kernel["name"]) for kernel in result["kernels"]}
        found |= {(Path(one["file"]).name, one["line"], one["rule"]) for one in faults_in(result)}
    assert len(kernels) > 350
    assert found == KNOWN_FAULTS


@pytest.mark.parametrize(
    "sample", [30, pytest.param(None if SWEEP else 90, marks=pytest.mark.full)]
)
def test_planted_faults_are_found_and_never_proved_absent(server, sample):
    faulty, missed = 0, []
    for mutant in mutants(sample):
        result = server.request("opencl/analyze", mutant.launch)
        verdicts = {one["property"]: one["status"] for one in result["kernels"][0]["verdicts"]}
        assert all(verdicts[rule] != "proved" for rule in mutant.faults), mutant
        faulty += bool(mutant.faults)
        if mutant.faults and all(verdicts[rule] != "refuted" for rule in mutant.faults):
            missed.append(mutant.name)
    print(f"{faulty - len(missed)} of {faulty} faulty mutants found; missed: {missed}")
    assert faulty >= 10
    assert len(missed) <= 0.2 * faulty, missed
