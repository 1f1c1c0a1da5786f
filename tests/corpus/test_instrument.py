"""Other people's kernels must instrument, and the driver must build the result."""

import random

import pytest

from support import SWEEP, corpus, packages, sample_of
from support.client import RequestError

SHARDS = 16 if SWEEP else 2
HASHCAT = ["m00000_a3-optimized.cl", "m00100_a0-pure.cl", "m01400_a1-pure.cl", "m03200-pure.cl"]


def programs():
    options = {"defines": packages.hashcat_defines() | {"FIXED_LOCAL_SIZE": 1}}
    return corpus.programs() + [options | {"source": packages.hashcat() / name} for name in HASHCAT]


def refusals(server, program, most=None):
    built = server.request("opencl/build", program)
    kernels = built["signatures"] if built["programs"][0]["succeeded"] else []
    refused = []
    for kernel in kernels[:most]:
        size = kernel["requiredLocal"] or [4, 1, 1][: kernel["dimensions"]]
        launch = program | {"kernel": kernel["name"], "global": size, "local": size}
        try:
            assert "_cs_fault" in server.request("opencl/instrument", launch)["checking"]
        except RequestError as error:
            refused.append(
                f"{kernel['name']}: {error.data['cause']} {error.data.get('log', '')[:500]}"
            )
    print(f"{len(kernels[:most])} kernels, {len(refused)} refused")
    return refused


def test_a_sample(server):
    sample = random.Random(5).sample(corpus.programs(), 4)
    assert [text for program in sample for text in refusals(server, program, most=1)] == []


@pytest.mark.full
@pytest.mark.parametrize("shard", range(SHARDS))
def test_more(server, shard):
    sample, most = sample_of(programs(), 12, "more")[shard::SHARDS], None if SWEEP else 2
    assert [text for program in sample for text in refusals(server, program, most)] == []
