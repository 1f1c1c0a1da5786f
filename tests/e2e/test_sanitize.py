import re

import pytest

from support import EXAMPLES, ROOT
from support.client import clscope, clscope_json
from support.drivers import DRIVERS, server_on

FAULTS = ROOT / "tests/kernels/faults.cl"
LAUNCH = {
    "source": FAULTS,
    "global": [64],
    "local": [32],
    "args": {"a": "64:range", "b": 64, "t": 32, "n": 64},
    "repeat": 1,
}


def marks():
    """By kernel: its (line, rule, severity)."""
    found, kernel = {}, None
    for number, line in enumerate(FAULTS.read_text().splitlines(), 1):
        if start := re.match(r"KERNEL\((\w+)\)", line):
            found.setdefault(kernel := start[1], set())
        if mark := re.search(r"// (finds|hints) ([\w-]+)(?:, for (\w+))?", line):
            severity = "error" if mark[1] == "finds" else "hint"
            found.setdefault(mark[3] or kernel, set()).add((number, mark[2], severity))
    return found


def reported(result):
    found = set()
    for finding in result["findings"]:
        places = [finding, *finding["notes"][-1:]] if finding["rule"] == "data-race" else [finding]
        if finding["rule"] != "compile":
            found |= {(place["line"], finding["rule"], finding["severity"]) for place in places}
    return found


def messages(result):
    return [finding["message"] for finding in result["findings"] if finding["rule"] != "compile"]


@pytest.fixture(scope="module", params=DRIVERS)
def device(request):
    with server_on(request.param) as server:
        yield server


@pytest.mark.parametrize(("kernel", "expected"), marks().items(), ids=marks())
def test_marked_faults_and_no_others(device, tmp_path, kernel, expected):
    launch = LAUNCH | {"kernel": kernel}
    if kernel == "return_after_the_last_barrier":
        # PoCL gets the plain kernel wrong: it takes one work-item's way out of the loop for all.
        launch["expect"] = {"b": ([103] + [3] * 31) * 2}
    elif not expected:
        outputs = {name: tmp_path / f"{name}.npy" for name in "ab"}
        device.request("opencl/run", launch | {"save": outputs})
        launch["expect"] = outputs
    assert reported(device.request("opencl/sanitize", launch)) == expected


def test_witnesses(server):
    def sanitize(kernel):
        return server.request("opencl/sanitize", LAUNCH | {"kernel": kernel})

    assert messages(sanitize("overrun_in_a_macro")) == [
        "work-item 63 reads a[64], but a has 64 elements"
    ]
    assert "times)" in messages(sanitize("early_return"))[0]
    (race,) = messages(sanitize("overlapping_bytes"))
    assert "work-item 0" in race and "work-item 1" in race and "b[0] at its byte 3" in race


def test_several_passes_find_the_same(device):
    launch = LAUNCH | {"kernel": "no_fence_orders_groups", "shadowLimit": 128}
    result = device.request("opencl/sanitize", launch)
    assert result["passes"] > 1 and result["shadowBytes"] <= 128
    assert reported(result) == marks()["no_fence_orders_groups"]


@pytest.mark.parametrize("kernel", ["race_around_a_loop", "unset_local", "tree"])
def test_full_local_memory_is_shadowed_in_global(device, kernel):
    room = device.request("opencl/plan", LAUNCH | {"kernel": kernel})["device"]["localMemoryBytes"]
    launch = LAUNCH | {"kernel": kernel, "args": LAUNCH["args"] | {"t": room // 4 - 64}}
    result = device.request("opencl/sanitize", launch)
    assert result["shadowBytes"] > room
    assert reported(result) == marks()[kernel]


def test_aliased_arguments_race(device, write):
    source = write(
        "k.cl",
        "kernel void k(global const int* a, global int* b) {\n"
        "b[get_global_id(0)] = a[get_global_id(0) ^ 1];\n}",
    )
    launch = {"source": source, "global": [8], "args": {"a": "8:range", "b": {"alias": "a"}}}
    assert reported(device.request("opencl/sanitize", launch)) == {(2, "data-race", "error")}


def test_images_and_what_is_not_checked(device, write):
    source = write(
        "k.cl",
        """kernel void k(read_only image2d_t in, sampler_t s, write_only image2d_t out) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        float4 left = read_imagef(in, s, at - (int2)(1, 0));
        write_imagef(out, at + (int2)(0, 1), left);
    }""",
    )
    for sampler, lines in ("clamp", {4}), ("none", {3, 4}):
        launch = {
            "source": source,
            "global": [4, 4],
            "args": {"in": "4x4", "s": sampler, "out": "4x4"},
        }
        result = device.request("opencl/sanitize", launch)
        assert reported(result) == {(line, "out-of-bounds", "error") for line in lines}
        assert [gap["message"] for gap in result["unchecked"]] == [
            "races on images are not checked"
        ]


def test_nan_is_blamed_on_the_line_that_makes_it(device, write):
    source = write(
        "k.cl",
        """kernel void k(global float* v) {
        float x = fmax(v[get_global_id(0)], -INFINITY);
        float y = log(x - 1);
        y *= 2;
        v[get_global_id(0)] = y + 1;
    }""",
    )
    launch = {"source": source, "global": [4], "args": {"v": "4:range"}}
    assert reported(device.request("opencl/sanitize", launch)) == set()
    assert reported(device.request("opencl/sanitize", launch | {"nan": True})) == {
        (3, "non-finite", "error")
    }


def test_generic_pointers(write):
    source = write(
        "k.cl",
        """int get(int* p, int i) {
        return p[i];
    }
    kernel void k(global int* v) {
        int mine[2] = {1, 2};
        v[0] = get(v, 3) + get(mine, v[1]);
    }""",
    )
    with server_on("intel") as server:
        for index, expected in (1, set()), (2, {(2, "out-of-bounds", "error")}):
            launch = {"source": source, "std": "CL2.0", "global": [1], "args": {"v": f"4:{index}"}}
            assert reported(server.request("opencl/sanitize", launch)) == expected


def test_findings_name_the_users_files(write, tmp_path):
    write(
        "inc/get.h",
        b"\xef\xbb\xbf// caf\xe9\r\n#define GET(p) \\\r\n  p[9]\r\n"
        b"int get(global int* v) { return GET(v) + v[0]; }",
    )
    write("k.cl", '#include "inc/get.h"\nkernel void k(global int* v) { v[0] = get(v); }')
    printed = clscope(
        "sanitize", "k.cl", "--global", 1, "--arg", "v=2", cwd=tmp_path, status=1
    ).stdout
    assert "inc/get.h:4:37: error: work-item 0 reads v[9], but v has 2 elements" in printed
    assert "inc/get.h:3:6: note: inside this macro" in printed


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.cl*")), ids=lambda path: path.name)
def test_examples_are_clean(server, example):
    assert server.request("opencl/sanitize", {"source": example})["findings"] == []


def test_assumed_buffers_grow_to_fit(write):
    source = write(
        "k.cl",
        """kernel void k(global const float* in, global float* out, int n) {
        out[get_global_id(0)] = vload4(get_global_id(0), in).w + in[5 * n];
    }""",
    )
    assumed = clscope_json("run", source, "--global", 64)["launch"]["args"]
    assert 5 * 64 < int(assumed["in"].split(":")[0]) < 6 * 64 and assumed["out"] == "64:zeros"


def test_an_assumed_launch_that_cannot_fit_is_not_run(server, write):
    source = write("k.cl", "kernel void k(global int* v) { v[(int)get_global_id(0) - 1] = 0; }")
    failure = server.failure("opencl/run", {"source": source})
    assert failure["step"] == "assume a launch"
    assert "v[-1]" in failure["findings"][0]["message"]
