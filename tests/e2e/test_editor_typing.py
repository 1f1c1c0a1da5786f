"""Completion, signature help and hover."""

import re
import subprocess

import pytest

from support.editing import Editor, covered


@pytest.fixture(scope="module")
def editor():
    with Editor() as client:
        yield client.start_in()


def in_kernel(body, before=""):
    return f"{before}\nkernel void k(global float4 *v, float8 wide, int count) {{\n  {body}\n}}\n"


PARTICLE = "typedef struct { char tag; float3 position; float mass; } Particle;"


@pytest.mark.parametrize(
    ("source", "offered", "withheld"),
    [
        (in_kernel("int i = get_gl‸"), ["get_global_id", "get_global_size"], ["clamp"]),
        (in_kernel("int i = ggid‸"), ["get_global_id"], []),
        (in_kernel("‸"), ["count", "barrier", "read_imagef", "float4", "__local", "return"], []),
        (in_kernel("{ int inner; } int outer; ‸; int later;"), ["outer"], ["inner", "later"]),
        (in_kernel("convert_uchar4_s‸"), ["convert_uchar4_sat", "convert_uchar4_sat_rte"], []),
        (in_kernel("barrier(CLK_‸"), ["CLK_LOCAL_MEM_FENCE"], []),
        (in_kernel("v[0].‸"), ["x", "w", "xyz", "s3", "lo", "odd"], ["s4", "count", "r"]),
        (in_kernel("v->xy‸"), ["xy", "xyx", "xyw"], []),
        (in_kernel("v[0].xy.‸"), ["x", "y"], ["z", "s2"]),
        (in_kernel("wide.‸"), ["s7", "hi"], ["s8", "x"]),
        (in_kernel("Particle p; p.‸", PARTICLE), ["tag", "position", "mass"], ["count", "sin"]),
        (in_kernel("TW‸", "#define TWICE(x) (2 * (x))"), ["TWICE"], []),
        (in_kernel("// get_gl‸"), [], ["get_global_id"]),
        (in_kernel("float f = 1.‸"), [], ["count"]),
        ("kernel void k(__gl‸", ["__global"], []),
        ("__ker‸", ["__kernel"], []),
        ("kernel __attribute__((re‸", ["reqd_work_group_size"], ["return"]),
        ("#pragma OPENCL EXTENSION cl_khr_fp‸", ["cl_khr_fp64", "cl_khr_fp16"], []),
        ("#ifdef cl_khr_fp‸", ["cl_khr_fp64"], []),
        ("#inc‸", ["include"], []),
        ('#include "‸', ["helper.h", "lib/"], ["notes.txt", "k.cl"]),
        ('#include "lib/d‸"', ["deep.h"], ["helper.h"]),
        (in_kernel("from_‸", '#include "helper.h"'), ["from_header"], []),
    ],
)
def test_completion(editor, write, source, offered, withheld):
    write("helper.h", "int from_header(void);")
    write("lib/deep.h", "")
    write("notes.txt", "")
    document = editor.open(write("k.cl", ""), source)
    labels = [item["label"] for item in document.ask("completion")["items"]]
    assert set(offered) <= set(labels)
    assert not set(withheld) & set(labels)
    assert len(labels) == len(set(labels))


def test_a_builtin_is_offered_once_with_its_documentation(editor, write):
    items = editor.open(write("k.cl", ""), in_kernel("clam‸")).ask("completion")["items"]
    assert items[0]["insertText"] == "clamp(${1:x}, ${2:minval}, ${3:maxval})"
    assert "range" in items[0]["documentation"]["value"]


def test_the_reference_has_every_function_in_clangs_header(editor, write):
    clang = ["clang-19", "-xcl", "-cl-std=CL2.0", "-cl-no-stdinc", "--target=spir64", "-E", "-P"]
    header = subprocess.check_output([*clang, "-"], input="#include <opencl-c.h>", text=True)
    names = set(re.findall(r"overloadable.*?(\w+) ?\([^(]*\);", header))
    names = sorted(name for name in names if not name.startswith(("intel_", "amd_", "arm_")))
    assert len(names) > 900
    document = editor.open(write("k.cl", "#if 0\n" + "\n".join(names) + "\n#endif\n"))
    assert [name for name in names if not document.ask("hover", at=f"(?m)^{name}$")] == []


@pytest.mark.parametrize(
    ("source", "label", "argument"),
    [
        (in_kernel("clamp(v[0], ‸"), "gentype clamp(gentype x, gentype minval, gentype maxval)", 1),
        (in_kernel("mix(max(1, 2), (float2)(0, 1), ‸);"), "gentype mix(", 2),
        (in_kernel("f(1, ‸", "int f(int a, local int *b);"), "int f(int a, __local int *b)", 1),
        (in_kernel("AT(‸", "#define AT(x, y) x"), "AT(x, y)", 0),
    ],
)
def test_signature_help(editor, write, source, label, argument):
    shown = editor.open(write("k.cl", ""), source).ask("signatureHelp")
    assert shown["signatures"][0]["label"].startswith(label)
    assert len(shown["signatures"]) <= 2
    assert shown["activeParameter"] == argument


@pytest.mark.parametrize(
    ("source", "said"),
    [
        (in_kernel("v[0] = ‸sqrt(v[1]);"), ["gentype sqrt(gentype x)", "float4 sqrt(float4)"]),
        (in_kernel("‸work_group_reduce_add(1);"), ["Needs OpenCL C 2.0"]),
        (in_kernel("‸local int x;"), ["one work-group shares"]),
        (in_kernel("‸float3 x;"), ["size 16 bytes, alignment 16 bytes, padding 4 bytes"]),
        (
            in_kernel("‸Particle p;", PARTICLE),
            ["size 48 bytes, alignment 16 bytes, padding 27 bytes", "then 15 bytes of padding"],
        ),
        (in_kernel("Particle p; p.‸mass;", PARTICLE), ["float mass", "offset 32"]),
        (in_kernel("v[0].‸xy;"), ["float2 xy"]),
        (in_kernel("const int n = 6 * 7; count = ‸n;"), ["const int n = 42"]),
        (
            in_kernel("count = ‸AREA(3);", "#define SIDE 4\n#define AREA(n) (SIDE * n)"),
            ["#define AREA(n) (SIDE * n)", "(4 * 3)"],
        ),
        (in_kernel("‸f();", "/// Does <b>little</b>.\nvoid f(void) {}"), ["Does \\<b>little"]),
    ],
)
def test_hover(editor, write, source, said):
    document = editor.open(write("k.cl", ""), source)
    shown = document.ask("hover")
    for words in said:
        assert words in shown["contents"]["value"]
    assert covered(document.text, shown["range"]) == re.search(r"‸(\w+)", source)[1]


def test_nothing_is_said_of_a_word_in_a_comment(editor, write):
    assert editor.open(write("k.cl", ""), in_kernel("// a ‸barrier")).ask("hover") is None


def test_cpp_for_opencl(editor, write):
    source = """
        template <class T> struct Box { T value; T twice() const { return 2 * value; } };
        kernel void k(global int *out) { Box<int> box{1}; out[0] = box.‸twice(); }"""
    document = editor.open(write("k.clcpp", ""), source)
    assert document.diagnostics() == []
    assert {"value", "twice"} <= {item["label"] for item in document.ask("completion")["items"]}
    assert document.ask("definition")[0]["range"]["start"]["line"] == 1
