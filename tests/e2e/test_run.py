"""Launches: arguments of every kind, data files, outputs and timing."""

import json

import numpy as np
import pytest
from PIL import Image

from support import EXAMPLES
from support.client import clscope, clscope_json

KERNELS = """
#define I get_global_id(0)
typedef struct { char tag; float2 at; long id[2]; } Body;
kernel void saxpy(float a, global const float* x, global float* y) { y[I] += a * x[I]; }
kernel void keep3(global float3* v) {}
kernel void values(global long* out, char c, ulong u, int3 v, Body b, constant short* table) {
  long all[] = {c, u, v.x, v.z, b.tag, b.at.y, b.id[1], table[2]};
  for (int i = 0; i < 8; i++) out[i] = all[i];
}
kernel void bodies(global Body* b) { b[I].at *= 2.0f; b[I].id[1] += b[I].tag; }
kernel void halves(global half* h) { vstore_half(vload_half(I, h) * 2, I, h); }
kernel void reverse(global int* v, local int* t) {
  t[get_local_id(0)] = v[I];
  barrier(CLK_LOCAL_MEM_FENCE);
  v[I] = t[get_local_size(0) - 1 - get_local_id(0)];
}
kernel void two(global int* a, global int* b, global int* none) { b[I] = a[I] + (none == 0); }
kernel void line(read_only image1d_t in, global uint4* out) { out[I] = read_imageui(in, (int)I); }
kernel void volume(read_only image3d_t in, sampler_t s, global float* out) {
  out[0] = read_imagef(in, s, (float4)(1, 0.5f, 1.5f, 0)).x;
}
kernel void spoil(global const int* in, global int* out) {
  if (in[I] % 2) out[I] = in[I];
  if (I % 2 == 0 && out[I] == 7) ((global int*)in)[I] = -1;
}
kernel void hello(void) { printf("Content-Length: %d\\r\\n\\r\\n", (int)I); }
"""


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    path = (
        tmp_path_factory.getbasetemp().parent / f"kernels-{tmp_path_factory.getbasetemp().name}.cl"
    )
    path.write_text(KERNELS)
    return path


@pytest.fixture
def run(server, source, tmp_path):
    """Runs a kernel, and gives what the argument `output` then holds."""

    def run_kernel(kernel, size, output, args, **more):
        saved = tmp_path / "saved.npy"
        launch = {"source": source, "kernel": kernel, "global": [size], "args": args, "repeat": 3}
        server.request("opencl/run", launch | {"save": {output: saved}} | more)
        return np.load(saved)

    return run_kernel


def npy(path, array):
    np.save(path, array)
    return f"@{path}"


def test_outputs_are_those_of_one_launch(run):
    y = run("saxpy", 4, "y", {"a": 2.5, "x": "4:range", "y": [1, 1, 1, "-inf"]})
    assert y.dtype == np.float32
    assert y.tolist() == [1, 3.5, 6, -np.inf]


def test_global_offset(run):
    assert run("saxpy", 2, "y", {"a": 1, "x": "4:7", "y": 4}, offset=[1]).tolist() == [0, 7, 7, 0]


def test_values_keep_every_bit(run):
    body = {"tag": 5, "at": [1, 2], "id": [0, 2**53 + 1]}
    args = {
        "out": 8,
        "c": -128,
        "u": str(2**64 - 1),
        "v": "7,8,0x9",
        "b": body,
        "table": [1, 2, -3],
    }
    assert run("values", 1, "out", args).tolist() == [-128, -1, 7, 9, 5, 2, 2**53 + 1, -3]


def test_structs_round_trip_through_npy(run, tmp_path):
    once = run("bodies", 2, "b", {"b": [{"tag": 3, "at": [1, 2]}, [4, 5, 6, 7, 8]]})
    twice = run("bodies", 2, "b", {"b": npy(tmp_path / "b.npy", once)})
    assert twice["at"].tolist() == [[4, 8], [20, 24]]
    assert twice["id"].tolist() == [[0, 6], [7, 16]]


def test_half(run):
    assert run("halves", 2, "h", {"h": [0.25, -3]}).tolist() == [0.5, -6]


def test_local_pointer(run):
    assert run("reverse", 4, "v", {"v": "4:range", "t": 2}, local=[2]).tolist() == [1, 0, 3, 2]


def test_alias_and_null(run):
    args = {"a": "64:range", "b": {"alias": "a", "offset": 128}, "none": "null"}
    assert run("two", 32, "a", args).tolist() == [*range(32), *range(1, 33)]


def test_images_and_samplers(run):
    assert run("line", 2, "out", {"in": "2:range", "out": 2}).ravel().tolist() == list(range(8))
    image = {"size": [2, 1, 2], "order": "R", "data": [0, 0, 10, 20]}
    assert run("volume", 1, "out", {"in": image, "s": "linear,clamp_to_edge", "out": 1})[0] == 15


def test_random_depends_on_name_and_seed(run):
    args = {"a": 0, "x": "1000:random", "y": "1000:random"}
    x, y = run("saxpy", 1, "x", args), run("saxpy", 1, "y", args)
    assert 0 <= x.min() < 0.01 and 0.99 < x.max() < 1
    assert (x == run("saxpy", 1, "x", args)).all()
    assert (x != y).all() and (x != run("saxpy", 1, "x", args, seed=1)).all()


@pytest.mark.parametrize("change", [np.array, np.asfortranarray, lambda a: a.astype(">f4")])
def test_npy_in_any_order(run, tmp_path, change):
    array = np.arange(24, dtype="f4").reshape(2, 4, 3)
    given = npy(tmp_path / "in.npy", change(array))
    assert np.array_equal(run("saxpy", 1, "y", {"a": 0, "x": 1, "y": given}), array)
    assert np.array_equal(run("keep3", 1, "v", {"v": given}), array)


def test_a_changed_data_file_is_sent_again(run, tmp_path):
    for value in range(3):
        given = npy(tmp_path / "x.npy", np.full(2, value, "f4"))
        assert run("saxpy", 2, "y", {"a": 1, "x": given, "y": 2}).tolist() == [value] * 2


@pytest.mark.parametrize("count", [8, (1 << 21) + 8])
def test_a_run_sees_nothing_that_the_last_left_in_its_buffers(run, count):
    numbers = np.arange(count)
    run("spoil", count, "out", {"in": f"{count}:range", "out": f"{count}:7"})
    for fill in (5, 0):
        args = {"in": f"{count}:range", "out": f"{count}:{fill}"}
        out = run("spoil", count, "out", args)
        assert np.array_equal(out, np.where(numbers % 2, numbers, fill))


def test_a_digest_leaves_out_padding(server, source, tmp_path):
    def digest(*last):
        data = npy(tmp_path / "v.npy", np.array([[1, 2, 3, 4], last], "f4"))
        launch = {"source": source, "kernel": "keep3", "global": [2], "args": {"v": data}}
        return server.request("opencl/run", launch)["outputs"][0]["digest"]

    assert digest(5, 6, 7, 8) == digest(5, 6, 7, 9) != digest(5, 6, 9, 8)


def test_a_digest_takes_in_all_of_a_union(server, write):
    text = """typedef union { uchar tag; uint4 lanes; float4 same_size; } Either;
      kernel void k(global Either* out, Either given) { *out = given; }"""

    def digest(last):
        args = {"out": 1, "given": {"lanes": [1, 2, 3, last]}}
        launch = {"source": write("union.cl", text), "global": [1], "args": args, "repeat": 1}
        return server.request("opencl/run", launch)["outputs"][0]["digest"]

    assert digest(4) == digest(4) != digest(5)


def test_png_through_a_filter(tmp_path):
    pixels = np.zeros((9, 12, 3), "u1")
    pixels[4, 6] = 255, 0, 128
    Image.fromarray(pixels).save(tmp_path / "in é.png")
    clscope(
        "run", EXAMPLES / "blur.cl", "--arg", "in=@in é.png", "--save", "out=out.png", cwd=tmp_path
    )
    blurred = np.asarray(Image.open(tmp_path / "out.png"))
    assert blurred.shape == (9, 12, 4)
    assert blurred[4, 6].tolist() == [36, 0, 18, 255]


@pytest.mark.parametrize(
    ("tolerance", "status"),
    [([], 0), (["--ulp", 2], 1), (["--ulp", 3], 0), (["--atol", 1e-7], 1), (["--rtol", 1e-6], 0)],
)
def test_tolerances(source, tmp_path, tolerance, status):
    np.save(tmp_path / "want.npy", [1, 1 + 3 * 2.0**-23, np.nan])
    launch = ["--kernel", "saxpy", "--arg", "a=0", "--arg", "x=3", "--arg", "y=1,1,nan"]
    expect = ["--expect", f"y={tmp_path}/want.npy", *tolerance]
    printed = clscope("run", source, *launch, *expect, status=status).stdout
    assert ("y[1] is 1, but should be 1.0000004" in printed) == bool(status)


def test_printf_comes_once_and_leaves_the_stream_whole(server, source):
    result = server.request("opencl/run", {"source": source, "kernel": "hello", "global": [1]})
    assert result["printed"] == "Content-Length: 0\r\n\r\n"


def test_timing(server):
    time = server.request("opencl/run", {"source": EXAMPLES / "matmul.cl", "repeat": 5})["time"]
    assert len(time["samplesNs"]) == 5
    assert time["medianNs"] == sorted(time["samplesNs"])[2] > 0
    assert time["uploadBytes"] == 3 * 256 * 256 * 4


def test_assumed_launch_is_stated_and_can_be_saved(tmp_path):
    saved = tmp_path / "m.clrun.json"
    first = clscope_json("run", EXAMPLES / "matmul.cl", "--arg", "n=32", "--save-launch", saved)
    assert first["assumed"][:2] == ["--global 32,32", "--local 16,16"]
    assert not json.loads(saved.read_text())["source"].startswith("/")
    again = clscope_json("run", saved)
    assert again["assumed"] == [] and again["outputs"] == first["outputs"]


def test_flags_override_a_run_file():
    result = clscope_json("run", EXAMPLES / "reduction.clrun.json", "--arg", "n=0", status=1)
    assert result["outputs"][0]["comparison"]["mismatched"] == 64


def test_examples_compute_what_they_say(server, tmp_path):
    a, b = np.random.default_rng(0).random((2, 48, 48), "f4")
    wide = a[:16]
    for name, args, expect in [
        ("matmul", {"a": a, "b": b, "n": 48}, {"c": a.astype("f8") @ b}),
        ("transpose", {"in": wide, "width": 48, "height": 16}, {"out": wide.T}),
    ]:
        args, expect = (
            {k: v if np.isscalar(v) else npy(tmp_path / f"{k}.npy", v) for k, v in values.items()}
            for values in (args, expect)
        )
        launch = {
            "source": EXAMPLES / f"{name}.cl",
            "args": args,
            "expect": expect,
            "pictures": True,
        }
        (output,) = server.request("opencl/run", launch)["outputs"]
        assert output["comparison"]["mismatched"] == 0
        assert output["picture"].startswith("data:image/png;base64,iVBOR")


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"kernel": "nope"}, "saxpy, keep3"),
        ({"kernel": None}, "has 11 kernels"),
        ({"args": {"z": 1}}, "a, x, y"),
        ({"args": {"a": "4:random"}}, "argument a (float a)"),
        ({"args": {"a": [1, 2]}}, "2 values"),
        ({"args": {"a": 1e60}}, "does not fit"),
        ({"args": {"x": 2.5}}, "not a count"),
        ({"args": {"x": "4:noise"}}, "not a fill"),
        ({"args": {"x": "1000000000000"}}, "device's limit"),
        ({"args": {"x": "@missing.npy"}}, "missing.npy"),
        ({"args": {"x": "@doubles.npy"}}, "astype(numpy.float32)"),
        ({"args": {"x": "@short.npy"}}, "cut short"),
        ({"args": {"x": "@odd.bin"}}, "3 bytes"),
        ({"args": {"x": "@odd.png"}}, "not a usable PNG"),
        ({"local": [3]}, "does not divide"),
        ({"local": [2, 2]}, "dimensions"),
        ({"global": [1 << 20], "local": [1 << 20]}, "work-items"),
        ({"global": [0]}, "not possible"),
        ({"expect": {"y": [1, 2]}}, "2 elements are expected"),
        ({"save": {"y": "no/folder.npy"}}, "cannot write"),
        ({"save": {"y": ".bashrc"}}, "not a data file"),
        ({"target": "exec:touch x"}, "may only name a target"),
        ({"options": ["-Xclang -load"]}, "not allowed"),
        ({"device": "no such"}, "no device matches"),
        ({"globl": [4]}, "not a known field"),
        ({"kernel": "reverse", "args": {"t": 1 << 24}}, "argument t"),
    ],
)
def test_bad_input_is_named(server, source, write, tmp_path, change, said):
    np.save(tmp_path / "doubles.npy", np.zeros(40))
    write("short.npy", (tmp_path / "doubles.npy").read_bytes()[:-8])
    write("odd.bin", "abc")
    write("odd.png", "abc")
    launch = {"source": str(source), "kernel": "saxpy", "global": [4]} | change
    failure = server.failure("opencl/run", {"source": write("a.clrun.json", json.dumps(launch))})
    assert failure["blame"] == "input"
    assert said in failure["cause"] + failure["fix"]


@pytest.mark.parametrize("repeat", [1, 2])
def test_a_huge_buffer_holds_one_launch(server, source, repeat):
    args = {"a": 1, "x": "2:5", "y": "70000000:range"}
    launch = {"source": source, "kernel": "saxpy", "global": [2], "args": args, "repeat": repeat}
    for _ in range(2):
        assert server.request("opencl/run", launch)["outputs"][0]["preview"][:3] == ["5", "6", "2"]
