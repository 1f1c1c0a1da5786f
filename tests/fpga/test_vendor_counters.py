"""clGetProfileDataDeviceIntelFPGA. It succeeds only in board.c, which is a mock."""

from pathlib import Path

from support import EXAMPLES
from support.client import clscope_json
from support.schema import validator

LAUNCH = [EXAMPLES / "fpga/pipeline.clrun.json", "--arg=n=2"]


def test_profile_reads_them_at_each_snapshot(board, built, tmp_path):
    (tmp_path / "profile.mon").write_text("the user's own")
    flags = ["--binary", built / "plain.aocx", "--repeat=2"]
    result = clscope_json("profile", *LAUNCH, *flags, env=board, cwd=tmp_path)
    design = result["design"]
    vendor = design["vendor"]
    assert vendor["readings"] == len(design["snapshots"]) == 2 and not design["emulated"]
    assert Path(vendor["file"]).read_text() == "mock reading 1\nmock reading 2\n"
    assert f"aocl profile -x {built / 'plain.aocx'} -no-run {vendor['file']}" in vendor["message"]
    assert (tmp_path / "profile.mon").read_text() == "the user's own"
    assert len(result["time"]["samplesNs"]) == 2 and "--save-source" in result["caveats"][0]


def test_a_board_needs_a_binary_and_one_with_counters(board, built):
    assert "has no compiler" in clscope_json("run", *LAUNCH, env=board, status=2)["error"]["cause"]
    flags = ["--binary", built / "counted.aocx"]
    result = clscope_json("profile", *LAUNCH, *flags, env=board | {"MOCK_NO_COUNTERS": "1"})
    design = result["design"]
    assert [end["items"] for end in design["snapshots"][-1]["ends"]] == [1] * 8
    assert "aoc -profile=autorun" in design["vendor"]["message"] and "file" not in design["vendor"]


def test_trace_reads_them_for_an_unchanged_application(board, emulator, built, tmp_path):
    def trace(environment, *words):
        # The mock is a layer, so the tracer must be above the layers.
        command = ["--hook=preload", "--log=log", "--", built / "host", built / "plain.aocx"]
        result = clscope_json("trace", *command, *words, env=environment, cwd=tmp_path)
        validator("trace").validate({"result": result})
        return result["vendor"]

    assert "the emulator has no hardware counters" in trace(emulator)["message"]
    at_release = trace(board)
    assert at_release["readings"] >= 1 and "aocl profile" in at_release["message"]
    while_running = trace(board, tmp_path / "log/profile.mon")
    assert Path(while_running["file"]).read_text().startswith("mock reading 1\nmock reading 2\n")
