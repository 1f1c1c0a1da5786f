import numpy as np
import pytest
from PIL import Image

from support import SWEEP, packages, sample_of


@pytest.mark.full
def test_its_files_build(server):
    files = sample_of(sorted(packages.darktable().glob("*.cl")), 12, "build")
    result = server.request("opencl/build", {"sources": files})
    assert [program["succeeded"] for program in result["programs"]] == [True] * (
        36 if SWEEP else 12
    )


def test_an_image_kernel_runs_on_a_png(server, tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (20, 30, 4), "u1")
    Image.fromarray(pixels).save(tmp_path / "in.png")
    # Bit 0 of the orientation turns the picture upside down.
    args = {"in": f"@{tmp_path}/in.png", "orientation": 1}
    launch = {"source": packages.darktable() / "basic.cl", "kernel": "flip", "args": args}
    server.request("opencl/run", launch | {"save": {"out": tmp_path / "out.png"}})
    assert np.array_equal(Image.open(tmp_path / "out.png"), pixels[::-1])
