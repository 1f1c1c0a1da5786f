"""Each case is a kernel's body. A line that ends in `//! RULE` must have that finding, and no other
line may have an error or a warning, or a hint of a rule that is under test."""

import re

import pytest

from support import ROOT
from support.marks import assert_marked, marked

PRELUDE = """
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define IDS int l = get_local_id(0), g = get_global_id(0)
"""
LAUNCH = {"global": [128], "local": [64], "args": {"in": "128:random", "out": "128:zeros"}}


def kernel(body, parameters="", helpers=""):
    signature = f"__global const float *in, __global float *out{parameters and ', ' + parameters}"
    return f"{PRELUDE}{helpers}\n__kernel void k({signature}) {{\nIDS;\n{body}\n}}\n"


def check(server, write, source, launch=None, hints=()):
    result = server.request("opencl/analyze", {"source": write("k.cl", source)} | (launch or {}))
    actual = {
        (one["line"], one["rule"])
        for one in result["findings"]
        if one["severity"] == "error"
        or (one["severity"] == "warning" and one["rule"] != "compile")
        or one["rule"] in hints
    }
    assert actual == marked(source), result["findings"]
    return result


def verdicts(result):
    return {one["property"]: one["status"] for one in result["kernels"][0]["verdicts"]}


# These hold with a launch and without one.
FAULTY = {
    "neighbour read": """__local float t[64]; t[l] = in[g];
        out[g] = t[63 - l]; //! data-race""",
    "global fence on local memory": """__local float t[64]; t[l] = in[g];
        barrier(CLK_GLOBAL_MEM_FENCE);
        out[g] = t[l ^ 1]; //! data-race""",
    "local fence on global memory": """out[g] = in[g]; SYNC;
        if (l == 0) out[g + 1] += 1.0f; //! data-race""",
    "between groups": """if (l == 0)
        out[0] += in[g]; //! data-race""",
    "in-place scan": """__local float t[64]; t[l] = in[g]; SYNC;
        for (int d = 1; d < 64; d <<= 1) {
            if (l >= d) t[l] += t[l - d]; //! data-race
            SYNC; }
        out[g] = t[l];""",
    "tile reused too soon": """__local float t[64]; float sum = 0;
        for (int i = 0; i < 1000; i++) {
            t[l] = in[g] + i; SYNC;
            sum += t[63 - l]; } //! data-race
        out[g] = sum;""",
    "overlapping bytes": """__local uchar t[256];
        vstore4((uchar4)(l), 0, t + 3 * l); //! data-race""",
    "plain read beside atomics": """__local int n; if (l == 0) n = 0; SYNC; atomic_inc(&n);
        out[g] = n; //! data-race""",
    "copy not waited for": """__local float t[64];
        event_t e = async_work_group_copy(t, in + g - l, 64, 0);
        out[g] = t[l]; //! data-race
        wait_group_events(1, &e);""",
    "barrier in a branch": """if (l < 10)
        SYNC; //! barrier-divergence""",
    "barrier after a return": """if (l % 2) return;
        SYNC; //! barrier-divergence""",
    "barrier in an uneven loop": """for (int i = l; i < 100; i += 64)
        SYNC; //! barrier-divergence""",
    "barrier after a break on data": """for (int i = 0; i < 100; i++) { if (in[g] > 0.5f) break;
        SYNC; } //! barrier-divergence""",
    "barrier on a neighbour's number": """__local int t[64]; t[l] = g; SYNC; if (t[63 - l] % 64 > 9)
        SYNC; //! barrier-divergence""",
    "barrier in a switch": """switch (l & 3) { case 0: break; default:
        SYNC; } //! barrier-divergence""",
    "copy by one work-item": """__local float t[64]; if (l == 0) {
        event_t e = async_work_group_copy(t, in, 64, 0); //! barrier-divergence
        wait_group_events(1, &e); }""",
    "private overrun": """float p[4];
        for (int i = 0; i <= 4; i++)
            p[i] = in[g]; //! out-of-bounds
        out[g] = p[l & 3];""",
    "local underrun": """__local float t[64]; t[l] = in[g]; SYNC;
        out[g] = t[l - 1]; //! out-of-bounds""",
    "histogram not cleared": """__local int h[64];
        atomic_inc(&h[(int)in[g] & 63]); //! uninitialized-read""",
    "half a tile filled": """__local float t[64]; if (l % 2 == 0) t[l] = in[g]; SYNC;
        out[g] = t[l]; //! uninitialized-read""",
    "halo not filled": """__local float t[66]; t[l + 1] = in[g]; if (l == 0) t[0] = 0; SYNC;
        out[g] = t[l] + t[l + 2]; //! uninitialized-read""",
}

PROVED = {
    "tree reduction": """__local float t[64]; t[l] = in[g];
        for (int s = get_local_size(0) / 2; s > 0; s >>= 1) { SYNC; if (l < s) t[l] += t[l + s]; }
        if (l == 0) out[get_group_id(0)] = t[0];""",
    "scan with two barriers": """__local float t[64]; t[l] = in[g];
        for (uint d = 1; d < 64; d *= 2) {
            SYNC; float left = l >= d ? t[l - d] : 0; SYNC; t[l] += left; }
        out[g] = t[l];""",
    "scan between two buffers": """__local float a[64], b[64]; __local float *from = a, *to = b;
        a[l] = in[g];
        for (int d = 1; d < 64; d *= 2) {
            SYNC; to[l] = from[l] + (l >= d ? from[l - d] : 0);
            __local float *old = from; from = to; to = old; }
        out[g] = from[l];""",
    "bitonic sort": """__local float t[64]; t[l] = in[g];
        for (int size = 2; size <= 64; size *= 2) for (int j = size / 2; j > 0; j /= 2) {
            SYNC; int other = l ^ j;
            if (other > l && (t[l] > t[other]) == !(l & size)) {
                float x = t[l]; t[l] = t[other]; t[other] = x; } }
        SYNC; out[g] = t[l];""",
    "long loop of tiles": """__local float t[64]; float sum = 0;
        for (int i = 0; i < 1000000; i++) { t[l] = in[g] + i; SYNC; sum += t[63 - l]; SYNC; }
        out[g] = sum;""",
    "histogram": """__local int h[256];
        for (int i = l; i < 256; i += get_local_size(0)) h[i] = 0;
        SYNC; atomic_inc(&h[(int)in[g] & 255]); SYNC; out[g] = h[l];""",
    "lanes of one vector": """__local float2 t[32];
        if (l & 1) t[l / 2].y = in[g]; else t[l / 2].x = in[g];
        SYNC; out[g] = t[l / 2].x + t[l / 2].y;""",
    "copy waited for": """__local float t[64];
        event_t e = async_work_group_copy(t, in + g - l, 64, 0); wait_group_events(1, &e);
        out[g] = t[63 - l];""",
    "branch on the group": "if (get_group_id(0) == 1) SYNC;",
    "branch on shared data": "if (in[get_group_id(0)] > 0.5f) SYNC;",
    "branch that only looks varied": "if (g - l > 0 && l < 1024) SYNC;",
    "branch on a broadcast": """__local int go; if (l == 0) go = in[g] > 0.5f; SYNC;
        if (go) SYNC;""",
    "uneven loop before a barrier": """float sum = 0;
        for (int i = 0; i < l; i++) { if (in[i] > 0.9f) break; sum += in[i]; }
        SYNC; out[g] = sum;""",
    "one same value": "if (in[g] > 0.5f) out[0] = 1.0f;",
}

# These hold with no launch, where much could be wrong but nothing need be.
SILENT = {
    "scatter": ("out[idx[g]] = in[g];", "__global const int *idx"),
    "pitch": (
        "int y = get_global_id(1); if (g < w) out[y * pitch + g] = in[g];",
        "int w, int pitch",
    ),
    "constant pitch": ("out[get_global_id(1) * 16 + g] = in[g];", ""),
    "one group": ("if (l == 0) out[0] = g;", ""),
    "row each": ("for (int i = 0; i < n; i++) out[g * pitch + i] = 0;", "int n, int pitch"),
    "strides": ("out[g * a + get_global_id(1) * b] = in[g];", "int a, int b"),
    "two halves": ("out[g] = in[g]; out[g + n] = -in[g];", "int n"),
    "bounded by an argument": (
        "float p[8]; for (int i = 0; i < n; i++) p[i] = in[i]; out[g] = p[n - 1];",
        "int n",
    ),
    "two elements each": (
        "__local float t[64]; t[2 * l] = in[g]; t[2 * l + 1] = 0; SYNC; out[g] = t[l];",
        "",
    ),
    "struct with padding": (
        """typedef struct { char a; float b; } Pair; __local Pair t[64];
        t[l].a = 1; t[l].b = in[g]; SYNC; Pair p = t[63 - l]; out[g] = p.b;""",
        "",
    ),
    "ticket": ("if (atomic_inc(n) == 0) out[0] = in[g];", "__global int *n"),
    "lock": (
        "while (atomic_xchg(lock, 1)) {} out[0] += in[g]; atomic_xchg(lock, 0);",
        "__global int *lock",
    ),
}

TRAPS = {
    "comma-vector": """float4 a = (1.0f, 2.0f, 3.0f, 4.0f); //! comma-vector
        a *= (in[0], in[1], in[2], in[3]); //! comma-vector
        a += (float4)(1.0f, 2.0f, 3.0f, 4.0f) + (l++, 2.0f); out[g] = a.x;""",
    "vector-true": """float4 v = vload4(g, in); int4 n = 0, m = 0, below = 0;
        n += v > 0.5f; //! vector-true
        int4 big = isgreater(v, (float4)9); n = n + big; //! vector-true
        v *= convert_float4(v < 0.0f); //! vector-true
        m -= v > 0.5f; m += (v > 0.5f) & 1; m.x += v.x > 0.5f; below += v < 0.0f; m += -below;
        out[g] = n.x + m.x + v.x;""",
    "select-mask": """float4 v = vload4(g, in); int4 i = (int4)(g);
        v = select(v, -v, i & 1); //! select-mask
        v = select(v, -v, (int4)(0, 1, 0, 1)); //! select-mask
        v = select(v, -v, (int4)(g > 3)); //! select-mask
        v = select(v, -v, (i & 1) != 0); v = select(v, -v, (int4)(0, -1, 0, -1));
        out[g] = select(v.x, v.y, g & 1);""",
    "late-widening": """int w = in[0];
        size_t a = g * w + l; //! late-widening
        size_t b = (size_t)g * w + l, c = g * 4, d = l * w;
        out[g] = in[a + b + c + d] + in[g * w];""",
    "accidental-double": """float x = in[g];
        x = x * 0.3 + 1.1; //! accidental-double
        x *= 0.5; //! accidental-double
        if (x > 0.1) x = 0; //! accidental-double
        double precise = x * 0.3; float y = 0.5, z = 1.0 / 3;
        out[g] = x * 0.3f + y + z + (float)precise;""",
    "strided-access": """out[g] = in[g * 32]; //! strided-access""",
    "bank-conflict": """__local float t[2048], padded[2112];
        t[l * 32] = in[g]; //! bank-conflict
        padded[l * 33] = in[g];""",
    "private-array": """float p[64], q[16];
        for (int i = 0; i < 64; i++) p[i] = q[i % 16] = in[i];
        out[g] = q[3] + p[l & 63]; //! private-array""",
}


@pytest.mark.parametrize("launch", [LAUNCH, None], ids=["launch", "alone"])
@pytest.mark.parametrize("name", FAULTY)
def test_faults_are_refuted(server, write, name, launch):
    result = check(server, write, kernel(FAULTY[name]), launch)
    assert verdicts(result)[re.search(r"//! (\S+)", FAULTY[name])[1]] == "refuted"


@pytest.mark.parametrize("name", PROVED)
def test_near_misses_are_proved(server, write, name):
    result = check(server, write, kernel(PROVED[name]), LAUNCH)
    assert set(verdicts(result).values()) == {"proved"}, result["kernels"][0]["verdicts"]
    check(server, write, kernel(PROVED[name]))


@pytest.mark.parametrize("name", SILENT)
def test_what_the_author_plainly_meant_is_silent(server, write, name):
    check(server, write, kernel(*SILENT[name]))


@pytest.mark.parametrize("rule", TRAPS)
def test_traps_and_hints(server, write, rule):
    check(server, write, kernel(TRAPS[rule]), hints=[rule])


def test_samplers_must_suit_their_coordinates(server, write):
    source = """constant sampler_t smooth = CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP;
        constant sampler_t exact = CLK_FILTER_NEAREST | CLK_ADDRESS_CLAMP;
        kernel void k(read_only image2d_t in, global float4 *out) {
            int g = get_global_id(0);
            out[g] = read_imagef(in, smooth, (int2)(g, 0)); //! sampler-mismatch
            out[g] += read_imagef(in, smooth, (float2)(g, 0));
            out[g] += read_imagef(in, exact, (int2)(g, 0));
        }"""
    check(server, write, source)


def test_a_race_has_a_witness_and_both_places(server, write):
    body = """__local float tile[64];
        if (l == 19) tile[l] = in[g];
        if (l == 3) out[g] = tile[l + 16]; //! data-race"""
    (race,) = check(server, write, kernel(body), LAUNCH | {"global": [64]})["findings"]
    assert "work-items 19 and 3 both touch `tile[19]`" in race["message"]
    assert race["notes"][0]["line"] == race["line"] - 1


def test_divergence_in_a_helper_names_the_condition_and_the_call(server, write):
    helper = "inline void step(void) {\nSYNC; //! barrier-divergence\n}"
    source = kernel("if (l < 0) return;\nif (g >= n) return;\nstep();", "int n", helper)
    (finding,) = check(server, write, source)["findings"]
    lines = source.split("\n")
    noted = [lines[note["line"] - 1] for note in finding["notes"][:2]]
    assert noted == ["if (g >= n) return;", "step();"]
    check(server, write, source.replace("//!", "//"), LAUNCH | {"args": {"n": 64}})


def test_work_group_functions_need_the_whole_group(server, write):
    body = """if (work_group_any(in[g] > 0)) SYNC;
        if (l > 0) out[g] = work_group_reduce_add(in[g]); //! barrier-divergence"""
    check(server, write, kernel(body), {"std": "CL2.0"})


def test_a_fault_in_one_of_four_billion_work_items_is_found(server, write):
    source = kernel("size_t i = get_global_id(0);\nout[i == 3000000019 ? 7 : i] = l; //! data-race")
    result = check(server, write, source, {"global": [2**32], "local": [256]})
    assert "3000000019" in result["findings"][0]["message"]


@pytest.mark.parametrize(
    ("fill", "status"),
    [("128:range", "proved"), ("128:5", "refuted"), ("128:random", "unknown"), ("128", "unknown")],
)
def test_a_fill_is_a_fact(server, write, fill, status):
    body = "out[idx[g]] = g;" + (" //! data-race" if status == "refuted" else "")
    launch = LAUNCH | {"args": {"idx": fill}}
    result = check(server, write, kernel(body, "__global const int *idx"), launch)
    assert verdicts(result)["data-race"] == status


@pytest.mark.parametrize(("limit", "mark"), [("31.75f", ""), ("20.0f", "//! barrier-divergence")])
def test_floats_from_a_fill_are_computed(server, write, limit, mark):
    source = kernel(f"if (in[g] * 0.5f + 0.125f > {limit}) SYNC; {mark}")
    result = check(server, write, source, LAUNCH | {"args": {"in": "128:range"}})
    assert verdicts(result)["barrier-divergence"] == ("refuted" if mark else "proved")


def test_buffers_are_bounded_once_their_sizes_are_given(server, write):
    source = kernel("if (g <= n)\nout[g] = 0; //! out-of-bounds", "int n")
    result = check(server, write, source, {"global": [128], "args": {"out": "100", "n": 100}})
    assert "work-item 100 writes `out[100]`" in result["findings"][0]["message"]
    result = check(server, write, source.replace("//!", "//"), {"args": {"out": "100"}})
    assert verdicts(result)["out-of-bounds"] == "unknown"


def test_writes_stay_inside_an_image(server, write):
    body = "write_imagef(picture, (int2)(g, 1), 0.0f); //! out-of-bounds"
    source = kernel(body, "write_only image2d_t picture")
    check(server, write, source, {"global": [8], "args": {"picture": "7x2"}})
    check(server, write, source.replace("//!", "//"), {"global": [8], "args": {"picture": "8x2"}})


def test_writes_of_one_value_are_a_hint(server, write):
    source = kernel("out[get_group_id(0)] = in[0]; //! data-race")
    (finding,) = check(server, write, source, hints=["data-race"])["findings"]
    assert finding["severity"] == "hint"


def test_what_the_solver_cannot_decide_is_unknown(server, write):
    body = """uint h = g; for (int i = 0; i < 8; i++) h = (h ^ (h >> 7)) * 2654435761u;
        out[h] = in[g];"""
    assert verdicts(check(server, write, kernel(body)))["data-race"] == "unknown"


def test_clangs_false_warning_on_local_variables_is_dropped(server, write):
    source = kernel("__local int n; if (l == 0) n = 5; SYNC; out[g] = n;")
    result = check(server, write, source, {"options": ["-Wsometimes-uninitialized"]})
    assert result["findings"] == []


@pytest.mark.parametrize(
    "rule", ["comma-vector", "vector-true", "late-widening", "accidental-double"]
)
def test_quick_fixes_remove_their_findings(server, write, rule):
    source = kernel(TRAPS[rule])
    findings = check(server, write, source, hints=[rule])["findings"]
    lines = source.split("\n")
    for finding in findings:
        if finding["rule"] == rule and finding["fixes"]:
            for edit in sorted(finding["fixes"][0]["replacements"], key=lambda one: -one["column"]):
                line = lines[edit["line"] - 1].replace("//!", "//")
                line = line[: edit["column"] - 1] + edit["text"] + line[edit["endColumn"] - 1 :]
                lines[edit["line"] - 1] = line
    assert "\n".join(lines) != source
    check(server, write, "\n".join(lines), hints=[rule])


def test_everyday_kernels(server):
    path = ROOT / "tests/kernels/everyday.cl"
    faulty = server.request("opencl/analyze", {"source": path, "defines": {"FAULTY": 1}})
    assert_marked(path.read_text(), faulty["findings"])
    assert_marked("", server.request("opencl/analyze", {"source": path})["findings"])
