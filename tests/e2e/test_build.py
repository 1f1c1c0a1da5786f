"""The driver's compiler, on real drivers."""

import os

import pytest

from support import packages
from support.client import clscope, clscope_json

STORE = "kernel void k(global int* out) { *out = VALUE; }"


def value_of(server, source, **more):
    launch = {"source": source, "global": [1], "repeat": 1} | more
    return int(server.request("opencl/run", launch)["outputs"][0]["preview"][0])


@pytest.mark.parametrize("driver", ["pocl", "intel"])
def test_errors_land_on_the_users_lines(write, driver):
    environment = dict(os.environ)
    if driver == "intel":
        environment["OCL_ICD_VENDORS"] = str(packages.intel_vendors())
    header = write("my héaders/a:1.h", b"\xef\xbb\xbf// caf\xe9\r\nint f(void) { return first; }")
    source = write("k.cl", '#include "a:1.h"\n\nkernel void k(void) {\n\tsecond = 1;\n}')
    result = clscope_json("build", source, "-I", header.parent, "-DN=2", status=1, env=environment)
    assert ("Intel" in result["device"]["platform"]) == (driver == "intel")
    found = [(f["file"], f["line"], f["column"], f["severity"]) for f in result["findings"]]
    assert found == [(str(header), 2, 22, "error"), (str(source), 4, 2, "error")]


def test_a_log_with_no_location_is_still_an_error(server, write):
    source = write("k.cl", "int absent(int);\n#define VALUE absent(1)\n" + STORE)
    (finding,) = server.request("opencl/build", {"source": source})["findings"]
    assert finding["severity"] == "error" and "absent" in finding["message"]
    assert server.failure("opencl/run", {"source": source})["findings"] == [finding]


def test_limits_and_binary(write, tmp_path):
    source = write(
        "k.cl", "kernel void k(global int* o) { local int t[100]; t[*o] = 1; *o = t[1]; }"
    )
    (program,) = clscope_json("build", source, "--binary", tmp_path / "k.bin")["programs"]
    assert program["kernels"][0]["localMemoryBytes"] == 400
    assert (tmp_path / "k.bin").read_bytes().startswith(b"poclbin")


def test_rebuilds_only_after_a_change(server, write, tmp_path):
    source = write("k.cl", '#include "value.h"\n#include "value.h"\n' + STORE)
    options = {"includes": [tmp_path / "far"], "defines": {"BASE": "(1 + 9)"}}
    header = "#pragma once\nconstant int once = %d;\n#define VALUE BASE + once"
    write("far/value.h", header % 1)
    assert value_of(server, source, **options) == 11
    assert server.request("opencl/build", {"source": source} | options)["programs"][0]["reused"]
    write("far/value.h", header % 2)
    assert value_of(server, source, **options) == 12
    write("value.h", header % 3)
    assert value_of(server, source, **options) == 13
    assert value_of(server, source, defines={"BASE": 20}) == 23


def test_unsaved_text_is_what_runs(server, write):
    source = write("k.cl", "broken")
    text = "#define VALUE __LINE__\n\n" + STORE
    document = {"uri": source.as_uri(), "languageId": "opencl", "version": 1, "text": text}
    server.notify("textDocument/didOpen", {"textDocument": document})
    assert value_of(server, source) == 3
    server.notify("textDocument/didClose", {"textDocument": {"uri": source.as_uri()}})
    assert server.failure("opencl/run", {"source": source})["blame"] == "code"


def test_the_drivers_own_macros_choose_the_signature(server, write):
    write("pocl.h", "typedef int T;\n#define VALUE 7")
    text = (
        '#if POCL_DEVICE_ADDRESS_BITS > 8 && __has_include("pocl.h")\n#include "pocl.h"\n#endif\n'
    )
    assert value_of(server, write("k.cl", text + STORE.replace("int", "T"))) == 7


def test_terminal_output(write, tmp_path):
    write("k.cl", STORE)
    printed = clscope("build", "k.cl", cwd=tmp_path, status=1).stdout
    assert "\nk.cl:1:41: error: use of undeclared identifier 'VALUE'" in printed
    assert "\x1b" not in printed


def test_a_new_process_sees_a_changed_header(write):
    source = write("k.cl", '#include "value.h"\n' + STORE)
    for value in "1", "1", "2":
        write("value.h", f"#define VALUE {value}")
        result = clscope_json("run", source, "--global", 1, "--arg", "out=1", "--repeat", 1)
        assert result["outputs"][0]["preview"] == [value]
