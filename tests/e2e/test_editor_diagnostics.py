"""Diagnostics, quick fixes, lenses, and files that do not compile alone."""

import json

import pytest

from support import packages
from support.editing import Editor, covered, errors, messages


@pytest.fixture
def editor(tmp_path):
    with Editor() as client:
        yield client.start_in(tmp_path)


def kernel(body, before=""):
    return f"{before}kernel void k(global int *out) {{\n  {body}\n}}\n"


def is_clean(diagnostics):
    return diagnostics == []


@pytest.mark.parametrize(
    ("broken", "title"),
    [
        ("out[0] = 1", "Insert ';'"),
        ("out[get_globl_id(0)] = 1;", "Change to 'get_global_id'"),
        ("int count = 1; out[get_global_id(0)] = cuont;", "Change to 'count'"),
        ("out[get_global_id(0)] = work_group_reduce_add(1);", "as OpenCL C 2.0"),
    ],
)
def test_a_quick_fix_removes_the_error(editor, write, broken, title):
    document = editor.open(write("k.cl", kernel(broken)))
    (error,) = errors(document.diagnostics())
    (fix,) = [action for name, action in document.fixes(error).items() if title in name]
    document.apply(fix).diagnostics(until=lambda found: not errors(found))


def test_an_error_has_its_range_and_related_places(editor, write):
    document = editor.open(write("k.cl", kernel("/* 😀 */ int twice;\r\n  int twice;")))
    (error,) = errors(document.diagnostics())
    related = error["relatedInformation"][0]["location"]["range"]
    assert (covered(document.text, error["range"]), error["range"]["start"]["line"]) == ("twice", 2)
    assert (covered(document.text, related), related["start"]["line"]) == ("twice", 1)


@pytest.mark.parametrize("padding", [0, 200_000])
def test_an_error_in_a_header_shows_at_the_include(editor, write, padding):
    header = write("a.h", "int f(void) {\n  return nothing;\n}\n" + " " * padding)
    document = editor.open(write("k.cl", '// Top.\n#include "a.h"\n'))
    (error,) = document.diagnostics(until=errors)
    assert covered(document.text, error["range"]) == '#include "a.h"'
    place = error["relatedInformation"][0]["location"]
    assert (place["uri"], place["range"]["start"]["line"]) == (header.as_uri(), 1)


@pytest.mark.parametrize(
    "body",
    [
        "#define LATER 1\n}",
        "#if 1\n if (a) {\n#else\n if (!a) {\n#endif\n }\n}\n#define LATER 1",
        "  OPEN a++;\n  }\n}\n#define LATER 1",
        "  a = '}'; /*\n}*/\n}\n#define LATER 1",
    ],
)
def test_bodies_in_large_headers_hide_nothing(editor, write, body):
    write(
        "a.h", " " * 200000 + f"\n#define OPEN {{\nvoid f(int a) {{\n{body}\nvoid g(void) {{\n}}\n"
    )
    document = editor.open(write("k.cl", '#include "a.h"\nvoid h(void) { f(LATER); g(); }\n'))
    assert document.diagnostics() == []


def test_diagnostics_follow_headers_and_configuration(editor, write):
    document = editor.open(write("k.cl", '#include "sub/a.h"\nconstant int n = ONE;\n'))
    assert "not found" in document.diagnostics()[0]["message"]
    path = write("sub/a.h", "#define ONE 1\n")
    document.diagnostics(until=is_clean)
    header = editor.open(path).replace("ONE", "TWO")
    document.diagnostics(until=errors)
    header.close()
    document.diagnostics(until=is_clean)
    write("sub/a.h", "#define UNO 1\n")
    document.diagnostics(until=errors)
    write("clscope.json", '{"defines": {"ONE": 1}')
    document.diagnostics(until=lambda found: "clscope.json: parse error" in found[0]["message"])
    write("clscope.json", '{"defines": {"ONE": 1}}')
    document.diagnostics(until=is_clean)


def test_a_header_is_read_in_the_context_of_its_includer(editor, write):
    write("main.cl", 'typedef float real;\n#define N 2\n#include "outer.h"\nbroken here\n')
    write("outer.h", '#ifndef OUTER\n#define OUTER\n#include "lib/inner.h"\n#endif\n')
    header = editor.open(write("lib/inner.h", "real scaled(real x) { return N * x; }\n"))
    assert header.diagnostics() == []
    assert header.ask("definition", at="real")[0]["uri"].endswith("main.cl")
    assert messages(header.replace("* x", "* y").diagnostics()) == [
        "use of undeclared identifier 'y'"
    ]


def test_a_fragment_is_read_inside_the_function_that_includes_it(editor, write):
    write("main.cl", kernel('int sum = 0;\n#include "step.cl"\n  out[0] = sum;'))
    fragment = editor.open(write("step.cl", ""), "for (int i = 0; i < 4; ++i)\n  s‸um += out[i];\n")
    assert fragment.diagnostics() == []
    assert "sum" in [item["label"] for item in fragment.ask("completion")["items"]]
    assert "int sum" in fragment.ask("hover")["contents"]["value"]


def test_a_missing_include_is_found_in_the_workspace(editor, write, tmp_path):
    write("third party/lib/a.h", "#define ONE 1\n")
    document = editor.open(write("src/k.cl", '#include "lib/a.h"\nconstant int n = ONE;\n'))
    (warning,) = document.diagnostics()
    assert warning["severity"] == 2
    assert not (tmp_path / "clscope.json").exists()
    document.apply(*document.fixes(warning).values()).diagnostics(until=is_clean)
    assert json.loads((tmp_path / "clscope.json").read_text()) == {"includes": ["third party"]}


def test_a_missing_type_is_found_in_the_workspace(editor, write):
    write("types.h", "typedef struct { int a; } Pair;\n")
    document = editor.open(write("k.cl", "int f(Pair p) { Pair q = p; return q.a; }\n"))
    (warning,) = document.diagnostics()
    assert "types.h" in warning["message"]
    assert document.apply(document.fixes(warning)['Add #include "types.h"']).diagnostics() == []
    document.replace('#include "types.h"\n', "").diagnostics()
    assert document.change(0, 0, "typedef struct { int a; } Pair;\n").diagnostics() == []


@pytest.mark.parametrize(
    ("host", "text", "value"),
    [
        ("main.c", 'clBuildProgram(p, 0, 0, "-DTILE=16 -cl-mad-enable", 0, 0);', "16"),
        ("main.c", '#define SIDE 8\nsprintf(o, "-DA=%d -D TILE=%d", a, SIDE); // k.cl', "8"),
        (
            "main.cpp",
            'int side = 4; cl::Program p; p.build("-DTILE=" + std::to_string(side));',
            "4",
        ),
        ("main.py", 'import pyopencl\ntile = 32\nbuild(f"-DTILE={tile}")', "32"),
        ("notes.txt", "-DTILE=16", "1"),
    ],
)
def test_a_macro_from_the_host_is_one_finding_with_a_fix(editor, write, host, text, value):
    write(host, text)
    config = write("clscope.json", '{\r\n  // Mine.\r\n  "defines": {"A": 1} // Kept.\r\n}\r\n')
    document = editor.open(write("k.cl", "int f(int i) { int a[TILE] = {TILE}; return a[i]; }"))
    (finding,) = [found for found in document.diagnostics() if found["code"] == "compile"]
    document.apply(document.fixes(finding)[f"Define TILE as {value} in clscope.json"])
    document.diagnostics(until=lambda found: all(x["code"] != "compile" for x in found))
    assert config.read_bytes().decode() == (
        f'{{\r\n  // Mine.\r\n  "defines": {{"A": 1, "TILE": "{value}"}} // Kept.\r\n}}\r\n'
    )


def test_a_file_that_crashes_clang_costs_only_its_own_answer(editor, write):
    good = editor.open(write("good.cl", "int ‸f(void) { return 1; }"), "int ‸f(void);")
    bad = editor.open(write("bad.cl", "#pragma clang __debug crash\n"))
    assert "Clang ended unexpectedly" in bad.diagnostics()[0]["message"]
    assert "int f()" in good.ask("hover")["contents"]["value"]
    assert bad.replace("#pragma", "//").diagnostics() == []


def test_a_file_that_stalls_clang_does_not_hold_up_others(editor, write):
    doubling = "".join(f"#define X{i + 1} X{i} X{i}\n" for i in range(40))
    write("slow.cl", "")
    slow = editor.open(write("slow.cl", f"#define X0\n{doubling}X40\n"))
    other = editor.open(write("other.cl", "nonsense"))
    published = editor.wait_for(lambda m: m.get("method") == "textDocument/publishDiagnostics")
    assert published["params"]["uri"] == other.uri != slow.uri


def test_driver_findings_join_and_clear(editor, write):
    source = "#ifdef POCL_DEVICE_ADDRESS_BITS\n#error only here\n#endif\n" + kernel("")
    document = editor.open(write("k.cl", source))
    assert errors(document.diagnostics()) == []
    editor.request("opencl/build", {"source": document.uri})
    (error,) = errors(document.diagnostics(until=errors))
    assert (error["source"], error["range"]["start"]["line"]) == ("driver", 1)
    assert errors(document.replace("only", "not").diagnostics()) == []


def test_a_lens_runs_its_kernel(editor, write):
    source = kernel("out[get_global_id(0)] = 1;") + "kernel void other(void) {}\n"
    launch = {"source": "k.cl", "kernel": "k", "global": [8], "args": {"out": "8"}, "repeat": 1}
    run_file = write("small.clrun.json", json.dumps(launch))
    document = editor.open(write("k.cl", source))
    runs = [x["command"] for x in document.ask("codeLens") if x["command"]["title"] == "Run"]
    assert [run["arguments"] for run in runs] == [
        [{"source": str(run_file), "kernel": "k"}],
        [{"source": str(document.path), "kernel": "other"}],
    ]
    assert editor.request("workspace/executeCommand", runs[0])["time"]["medianNs"] > 0
    shown = editor.wait_for(lambda message: message.get("method") == "window/showMessage")
    assert shown["params"]["message"].startswith("Run k: ")


@pytest.mark.parametrize(
    "title, field", [("Profile", "lines"), ("Sanitize", "checkedNs"), ("Tune", "best")]
)
def test_the_other_lenses(editor, write, title, field):
    launch = {"source": "k.cl", "global": [4], "args": {"out": "4"}}
    write("small.clrun.json", json.dumps(launch))
    document = editor.open(write("k.cl", kernel("out[get_global_id(0)] = 1;")))
    commands = {lens["command"]["title"]: lens["command"] for lens in document.ask("codeLens")}
    assert editor.request("workspace/executeCommand", commands[title])[field]
    shown = editor.wait_for(lambda message: message.get("method") == "window/showMessage")
    assert shown["params"]["message"].startswith(f"{title} k: ")


def test_a_client_may_keep_the_lens_commands_for_itself():
    with Editor() as editor:
        editor.start_in(initializationOptions={"clientCommands": True})
        assert editor.capabilities["executeCommandProvider"]["commands"] == ["clscope.configure"]


def errors_by_file(root, paths):
    found = {}
    with Editor() as editor:
        editor.start_in(root)
        for path in paths:
            document = editor.open(path)
            found[path.name] = messages(errors(document.diagnostics()))
            document.close()
    return found


def test_darktable_has_no_errors():
    folder = packages.darktable()
    found = errors_by_file(folder, sorted([*folder.glob("*.cl"), *folder.glob("*.h")]))
    assert len(found) > 40
    assert {name: said for name, said in found.items() if said} == {}


@pytest.mark.parametrize("levels_up", [0, 2], ids=["kernels alone", "with host code"])
def test_pyfai_shows_few_errors_with_no_configuration(levels_up):
    folder = packages.pyfai()
    found = errors_by_file([folder, *folder.parents][levels_up], sorted(folder.glob("*.cl")))
    assert sum(len(said) <= 3 for said in found.values()) >= 0.9 * len(found), found
    assert any("__kernel__" in message for message in found["ocl_bispev.cl"])


def test_hashcat_is_clean_with_a_short_configuration(write, tmp_path):
    (tmp_path / "OpenCL").symlink_to(packages.hashcat())
    defines = packages.hashcat_defines() | {"INCLUDE_PATH": "."}
    write("clscope.json", json.dumps({"defines": defines}))
    names = ["m00000_a3-optimized.cl", "inc_hash_md5.h", "inc_comp_multi.cl"]
    found = errors_by_file(tmp_path / "OpenCL", [tmp_path / "OpenCL" / name for name in names])
    assert found == dict.fromkeys(names, [])


def test_checks_follow_and_obey_the_configuration(editor, write):
    def rules(found):
        return [diagnostic["code"] for diagnostic in found]

    document = editor.open(write("k.cl", kernel("if (get_local_id(0)) barrier(1);")))
    document.diagnostics(until=lambda found: "barrier-divergence" in rules(found))
    moved = document.change(0, 0, "\n").diagnostics()
    assert moved[rules(moved).index("barrier-divergence")]["range"]["start"]["line"] == 2
    write("clscope.json", '{"rules": {"barrier-divergence": "off"}}')
    document.diagnostics(until=lambda found: "barrier-divergence" not in rules(found))


def test_a_file_may_define_a_function_that_it_first_used_as_a_builtin(editor, write):
    source = "int f(int a) { int min = max(a, 1); return min; }\nint max(void) { return 1; }\n"
    assert editor.open(write("k.cl", source)).diagnostics() == []
