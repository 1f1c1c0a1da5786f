import pytest

from support.client import clscope_json
from support.schema import validator
from support.tracing import build_host


@pytest.fixture(scope="session")
def host(tmp_path_factory):
    return build_host(tmp_path_factory.mktemp("host") / "host")


@pytest.fixture
def trace(tmp_path):
    """Runs `clscope trace` in the test's folder, with the log in "log" there."""

    def run(*arguments, **options):
        result = clscope_json("trace", "--log", "log", *arguments, cwd=tmp_path, **options)
        validator("trace").validate({"result": result})
        return result

    return run


@pytest.fixture
def replay(server):
    """Runs a capture, checks that its outputs are the application's exactly, gives its launch."""

    def run(capture):
        assert "runFile" in capture, capture["refused"]
        result = server.request("opencl/run", {"source": capture["runFile"], "repeat": 1})
        comparisons = [out["comparison"] for out in result["outputs"] if "comparison" in out]
        assert comparisons and (result["findings"], result["assumed"]) == ([], [])
        assert all(c["compared"] > 0 and c["maxAbsoluteError"] == 0 for c in comparisons)
        return result["launch"]

    return run
