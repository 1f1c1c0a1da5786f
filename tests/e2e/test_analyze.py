import json
import os
import re
import subprocess

import jsonschema
import pytest

from support import EXAMPLES, ROOT
from support.client import clscope, clscope_json
from support.packages import conda, sarif_schema

RACY = """__kernel void racy(__global int *out) {
    out[0] = get_global_id(0);
}
"""
STENCIL = """__kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void stencil(__global const float4 *in, __global float *out) {
    __local float tile[SIZE];
    float sum = 0;
    for (int i = 0; i < 10; i++)
        sum += dot(in[get_global_id(0) + i], (float4)(2.0f));
    tile[get_local_id(0)] = sqrt(sum);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0) * 8] = tile[63 - get_local_id(0)];
}
"""


def rules(result):
    return [(one["rule"], one["severity"]) for one in result["findings"]]


def test_compile_errors_need_no_device(write, tmp_path):
    write("inc/broken.h", "int f(void) { return nothing; }\n")
    source = write("a.cl", '#include "inc/broken.h"\n')
    done = clscope("analyze", source, status=1, env=os.environ | {"OCL_ICD_VENDORS": str(tmp_path)})
    assert "inc/broken.h:1:22: error: use of undeclared identifier 'nothing'" in done.stdout


def test_cost_per_kernel_and_line(server, write):
    request = {"source": write("s.cl", STENCIL), "defines": {"SIZE": 64}, "ir": True}
    (kernel,) = server.request("opencl/analyze", request)["kernels"]
    assert [parameter["name"] for parameter in kernel["parameters"]] == ["in", "out"]
    cost = kernel["cost"]
    counts = {"global": 2, "local": 2, "barrier": 1, "special": 1, "branch": 1, "image": 0}
    assert counts.items() <= cost["instructions"].items()
    assert cost["perWorkItem"]["global"] == 11
    assert (cost["globalBytesRead"], cost["globalBytesWritten"]) == (160, 4)
    assert [(loop["line"], loop["trips"]) for loop in kernel["loops"]] == [(5, 10)]
    assert {line["line"]: line["globalBytesRead"] for line in kernel["lines"]}[6] == 160
    assert [access["strideBytes"] for access in kernel["accesses"]] == [16, 4, -4, 32]
    assert kernel["localMemoryBytes"] == 256
    assert kernel["registers"]["origin"] == "modelled" and 4 < kernel["registers"]["vector"] < 20
    assert "define" in kernel["ir"]


def test_the_terminal_shows_signature_verdicts_and_mix():
    printed = clscope("analyze", EXAMPLES / "reduction.cl").stdout
    assert "reduce(const __global float *values" in printed
    assert len(re.findall(r"no \S+ +proved", printed)) == 4
    assert re.search(r"alu +float +special +global", printed)


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.cl")), ids=lambda path: path.name)
def test_amd_registers_are_clangs(server, example):
    command = (
        "clang-19 -cl-std=CL1.2 -target amdgcn-amd-amdhsa -mcpu=gfx1030 -O3 -nogpulib -S -o - "
        "-Xclang -mlink-builtin-bitcode -Xclang /usr/lib/clc/amdgcn--amdhsa.bc "
        "-Rpass-analysis=kernel-resource-usage"
    )
    remarks = subprocess.run([*command.split(), example], capture_output=True, text=True).stderr
    request = {"source": example, "profile": "amd-gfx1030", "assembly": True}
    result = server.request("opencl/analyze", request)
    assert result["findings"] == []
    for kernel in result["kernels"]:
        pattern = rf"Name: {kernel['name']} .*? SGPRs: (\d+).*? VGPRs: (\d+)"
        scalar, vector = map(int, re.search(pattern, remarks, re.S).groups())
        expected = {"origin": "counted", "scalar": scalar, "vector": vector}
        assert expected.items() <= kernel["registers"].items()
        assert "s_endpgm" in "".join(line["text"] for line in kernel["assembly"])


def test_assembly_points_at_its_source(server, write):
    source = write("é d/s.cl", STENCIL)
    for profile, instruction in (("amd", "s_barrier"), ("nvidia", "bar.sync")):
        request = {"source": source, "defines": {"SIZE": 64}, "profile": profile, "assembly": True}
        (kernel,) = server.request("opencl/analyze", request)["kernels"]
        (line,) = [line for line in kernel["assembly"] if instruction in line["text"]]
        assert (line["file"], line["line"]) == (str(source), 8)


def test_occupancy_names_its_limiter(server, write):
    source = write("s.cl", STENCIL.replace("63 - get_local_id(0)", "(int)sum"))
    request = {"source": source, "defines": {"SIZE": 8192}, "profile": "amd"}
    (kernel,) = server.request("opencl/analyze", request)["kernels"]
    expected = {"waves": 8, "maxWaves": 64, "limiter": "local memory"}
    assert expected.items() <= kernel["occupancy"].items()


def test_a_design_gets_no_code_for_a_gpu():
    result = clscope_json("analyze", EXAMPLES / "fpga/pipeline.cl", "--profile=nvidia")
    assert "a GPU has no channels" in result["kernels"][0]["missing"][0]


@pytest.mark.full
def test_ptxas_counts_registers_where_it_is_installed():
    path = f"{conda('ptxas', 'cuda-nvcc-tools=12') / 'bin'}:{os.environ['PATH']}"
    environment = os.environ | {"PATH": path}
    result = clscope_json("analyze", *EXAMPLES.glob("*.cl"), "--profile=nvidia", env=environment)
    for kernel in result["kernels"]:
        assert kernel["registers"]["method"].startswith("ptxas"), kernel["missing"]
        assert kernel["registers"]["vector"] >= 8


def test_profiles_bring_limits(server, write):
    source = write("s.cl", STENCIL.replace("sqrt(sum)", "sqrt(sum * 0.5)"))
    request = {"source": source, "defines": {"SIZE": 9000}}
    assert ("accidental-double", "hint") in rules(server.request("opencl/analyze", request))
    for profile in ("adreno", "mali", "vivante"):
        result = server.request("opencl/analyze", request | {"profile": profile})
        assert {("device-limit", "warning"), ("accidental-double", "warning")} <= set(rules(result))
        assert result["kernels"][0]["registers"]["origin"] == "modelled"
        assert result["profile"]["sources"]


def test_a_profile_is_captured_from_a_device_and_used_again(write, tmp_path):
    source, saved = write("e.cl", "kernel void e() {}"), tmp_path / "mine.json"
    captured = clscope_json("analyze", source, "--device", "0", "--save-profile", saved)["profile"]
    device = clscope_json("devices")["platforms"][0]["devices"][0]
    assert captured["localMemoryBytes"] == device["localMemoryBytes"]
    assert clscope_json("analyze", source, "--profile", saved)["profile"] == captured


def test_a_run_file_beside_the_source_gives_the_launch(server, write):
    source = write("a.cl", "kernel void a(global int *x) { x[get_global_id(0) + SHIFT] = 0; }")
    launch = {"source": "a.cl", "defines": {"SHIFT": 1}, "global": [8], "args": {"x": "8:zeros"}}
    run_file = write("any.clrun.json", json.dumps(launch))
    write("broken.clrun.json", "{")
    for path in (source, run_file):
        result = server.request("opencl/analyze", {"source": path})
        assert rules(result) == [("out-of-bounds", "error")]


@pytest.mark.parametrize(
    ("text", "silenced"),
    [
        (RACY.replace("(0);", "(0); // clscope-ignore data-race: one work-item"), True),
        (RACY.replace("    out", "    /* clscope-ignore */\r\n    out"), True),
        (RACY + "// clscope-ignore-file out-of-bounds, data-race", True),
        (RACY.replace("(0);", "(0); // clscope-ignore out-of-bounds"), False),
        (RACY.replace("{", "{ // clscope-ignore"), False),
    ],
)
def test_comments_switch_rules_off(server, write, text, silenced):
    assert (
        not server.request("opencl/analyze", {"source": write("r.cl", text)})["findings"]
    ) == silenced


def test_the_project_sets_rules_and_profile(server, write):
    write("clscope.json", '{"profile": "mali", "rules": {"data-race": "warning"}}')
    result = server.request("opencl/analyze", {"source": write("r.cl", RACY)})
    assert rules(result) == [("data-race", "warning")]
    assert result["profile"]["name"].startswith("mali")


def test_a_folder_gives_sarif(write, tmp_path):
    write("src/a b/r.cl", RACY.replace("    out", "/* é */ out"))
    write("src/fine.cl", "kernel void fine() {}")
    write("src/.hidden/r.cl", RACY)
    clscope("analyze", "src", "--sarif", "out.sarif", status=1, cwd=tmp_path)
    log = json.loads((tmp_path / "out.sarif").read_text())
    (result,) = log["runs"][0]["results"]
    assert (log["version"], result["ruleId"], result["level"]) == ("2.1.0", "data-race", "error")
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "src/a%20b/r.cl"},
        "region": {"startLine": 2, "startColumn": 9},
    }


def test_sarif_follows_its_schema(write, tmp_path):
    write("src/notes.cl", RACY)
    write("src/fix.cl", "kernel void k(global float4 *o) { *o = (1, 2, 3, 4); }")
    write("src/broken.cl", '#include "missing.h"')
    write("clean/k.cl", "kernel void fine() {}")
    schema = json.loads(sarif_schema().read_text())
    for folder, status in (("clean", 0), ("src", 1)):
        clscope("analyze", folder, "--sarif", "out.sarif", status=status, cwd=tmp_path)
        log = json.loads((tmp_path / "out.sarif").read_text())
        jsonschema.validate(log, schema)
    assert {"fixes", "relatedLocations"} <= {
        key for one in log["runs"][0]["results"] for key in one
    }


def test_a_project_may_set_only_the_documented_rules(server, write):
    table = (ROOT / "docs/checks.md").read_text().split("## Rules")[1]
    documented = re.findall(r"^\| `([a-z-]+)` \|", table, re.MULTILINE)
    write("clscope.json", json.dumps({"rules": {"data-races": "off"}}))
    failure = server.failure("opencl/analyze", {"source": write("r.cl", RACY)})
    assert '"data-races", which does not exist' in failure["cause"]
    assert failure["fix"] == f"Use one of: {', '.join(sorted(documented))}."


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--kernel", "other"], "racy"),
        (["--arg", "other=1"], "Its arguments are: out"),
        (["--arg", "out=many"], "not a count"),
        (["--local", "0"], "not possible"),
        (["--profile", "voodoo"], "amd-gfx1030"),
        (["missing.cl"], "missing.cl"),
    ],
)
def test_bad_input_is_named(write, flags, words):
    assert words in clscope("analyze", write("r.cl", RACY), *flags, status=2).stderr


@pytest.mark.parametrize(
    "last",
    [
        "int min = max(1, 2); out[min] = max(min, (int)get_global_id(0));",
        "k0(out);",
        "undeclared = 1;",
        "int4 a = a & 1, b = 2; out[get_global_id(0)] = select(b, b, a).x;",
    ],
)
def test_dividing_a_file_among_cores_changes_nothing(server, write, last):
    bodies = [f"fill(out, min({i}, 5));" for i in range(15)] + [last]
    text = "void fill(global int* out, int at) { out[at] = get_global_id(0); }\n"
    text += "".join(f"kernel void k{i}(global int* out) {{ {b} }}\n" for i, b in enumerate(bodies))

    def analysed(text):
        result = server.request("opencl/analyze", {"source": write("many.cl", text)})
        # The solver may give any of the work-items as its example.
        found = json.loads(re.sub(r"items? \d+( and \d+)?|: \d+ writes", "", json.dumps(result)))
        return found["findings"], [kernel | {"analysisNs": 0} for kernel in found["kernels"]]

    # The server counts these words to decide how many workers to use.
    findings, kernels = analysed(text.replace("kernel void", "kernel\tvoid"))
    assert findings and len(kernels) == (0 if "undeclared" in last else 16)
    assert analysed(text) == (findings, kernels)


def test_no_library_is_loaded_from_the_current_folder(write, tmp_path):
    write("libz.so.1", "not a library")
    assert "data-race" in clscope("analyze", write("r.cl", RACY), cwd=tmp_path, status=1).stdout
