""".npy files as NumPy writes them give their values, or a message that names the cause."""

import numpy as np
import pytest

from support.client import RequestError

TYPES = {
    "char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4",
    "long": "i8", "ulong": "u8", "half": "f2", "float": "f4", "double": "f8",
}  # fmt: skip
OTHERS = ["float2", "float3", "Body", "Padded", "Pair"]
SOURCE = f"""
typedef struct {{ char tag; float4 at; struct {{ short a; long b; }} parts[2]; }} Body;
typedef struct {{ float mass; float4 at; }} Padded;
typedef struct {{ int ids[2]; float weight; }} Pair;
kernel void keep({", ".join(f"global {name}* {name}_" for name in [*TYPES, *OTHERS])}) {{}}
"""
BODY = [("tag", "i1"), ("at", "f4", 4), ("parts", [("a", "i2"), ("b", "i8")], 2)]
NUMBERS = np.arange(210).reshape(2, 3, 5, 7) % 100


@pytest.fixture(scope="module")
def through(server, tmp_path_factory):
    """What a buffer of the type holds when it is given the array."""
    folder = tmp_path_factory.mktemp("npy")
    (folder / "keep.cl").write_text(SOURCE)

    def load(type_name, array, version=None, name="in.npy", change=lambda data: data):
        with open(folder / name, "wb") as file:
            np.lib.format.write_array(file, np.asanyarray(array), version)
        (folder / name).write_bytes(change((folder / name).read_bytes()))
        args = {f"{other}_": 1 for other in [*TYPES, *OTHERS]}
        args[f"{type_name}_"] = f"@{folder}/{name}"
        launch = {"source": folder / "keep.cl", "global": [1], "repeat": 1, "args": args}
        server.request("opencl/run", launch | {"save": {f"{type_name}_": folder / "out.npy"}})
        return np.load(folder / "out.npy")

    return load


@pytest.mark.parametrize("name", TYPES)
def test_each_type_in_each_order(through, name):
    for order in "<>":
        for layout in "CF":
            array = np.asarray(NUMBERS, order + TYPES[name], layout)
            assert np.array_equal(through(name, array), NUMBERS)


def test_shapes_versions_and_names(through):
    wide = np.arange(3 * 200, dtype="f4").reshape(200, 3).T
    for array in (np.float32(7), wide, wide[::2, ::-3], wide.reshape(1, 3, 1, 200)):
        assert through("float", array).ravel().tolist() == array.ravel().tolist()
    for version in ((1, 0), (2, 0), (3, 0)):
        assert np.array_equal(through("float", wide, version), wide)
    for name in ("IN.NPY", "in.dat"):
        assert np.array_equal(through("float", wide, name=name), wide)


def test_booleans_and_complex_numbers(through):
    assert through("uchar", [True, False]).tolist() == [1, 0]
    waves = np.asfortranarray([[1 + 2j, 3 + 4j], [5 + 6j, 7 + 8j]], ">c8")
    assert through("float2", waves).ravel().tolist() == list(range(1, 9))


@pytest.mark.parametrize("align", [False, True])
@pytest.mark.parametrize("order", "<>")
def test_records_take_the_devices_layout(through, align, order):
    bodies = np.zeros((2, 3), np.dtype(BODY, align).newbyteorder(order), "F")
    bodies["tag"], bodies["at"] = NUMBERS[..., 0, 0], NUMBERS[..., 1, :4]
    bodies["parts"]["b"] = NUMBERS[..., 2, :2]
    got = through("Body", bodies).reshape(2, 3)
    assert np.array_equal(got["tag"], bodies["tag"]) and np.array_equal(got["at"], bodies["at"])
    assert np.array_equal(got["parts[1].b"], bodies["parts"]["b"][..., 1])


def test_rows_of_a_structs_members_get_its_padding(through):
    rows = np.arange(40, dtype="f4").reshape(8, 5)
    assert np.array_equal(through("Padded", rows)["at"], rows[:, 1:])


def test_pyopencls_vectors(through):
    names = {"names": ["s0", "s1", "s2", "padding0"], "titles": ["x", "y", "z", None]}
    vectors = np.array([(1, 2, 3, 0), (4, 5, 6, 0)], np.dtype(names | {"formats": ["f4"] * 4}))
    assert through("float3", vectors).tolist() == [[1, 2, 3], [4, 5, 6]]


@pytest.mark.parametrize(
    ("name", "array", "change", "said"),
    [
        ("float", np.zeros(2), None, "astype(numpy.float32)"),
        ("float", np.zeros(0, "f4"), None, "no numbers"),
        ("float", np.array(["text"]), None, "<U4"),
        ("float", np.array([None]), None, "|O"),
        ("long", np.array([1], "M8[s]"), None, "<M8"),
        ("Pair", np.zeros(2, [("id", "i4"), ("at", "f4", 2)]), None, "int32, float32[2], but"),
        ("float", np.zeros(4, "f4"), lambda data: data[:-1], "cut short"),
        ("float", np.zeros(4, "f4"), lambda data: data + data, "several arrays"),
        ("float", np.zeros(4, "f4"), lambda data: data[:30], "header is damaged"),
        ("float", np.zeros(4, "f4"), lambda data: b"PK\3\4" + data, "not a .npy file"),
    ],
)
def test_the_cause_is_named(through, name, array, change, said):
    with pytest.raises(RequestError) as raised:
        through(name, array, change=change or bytes)
    failure = raised.value.data
    assert failure["blame"] == "input" and said in failure["cause"] + failure["fix"]
