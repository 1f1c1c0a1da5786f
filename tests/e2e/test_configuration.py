"""Where a file's options come from, for the editor and the command line alike."""

import json

import pytest

from support.client import clscope_json
from support.editing import Editor, messages

CPROJECT = """<?xml version="1.0"?><?fileVersion 4.0.0?>
<cproject><storageModule><cconfiguration><storageModule><configuration><tool>
  <option superClass="gnu.c.compiler.option.include.paths" valueType="includePath">
    <listOptionValue value="&quot;${workspace_loc:/${ProjName}/my headers}&quot;"/>
  </option>
  <option superClass="gnu.c.compiler.option.preprocessor.def.symbols" valueType="definedSymbols">
    <listOptionValue value="N=4"/>
  </option>
</tool></configuration></storageModule></cconfiguration></storageModule></cproject>"""
SOURCE = '#include "four.h"\n#if N != FOUR\n#error wrong\n#endif\nkernel void k(void) {}\n'


def command(file, line):
    return json.dumps([{"directory": ".", "file": file, "command": line}])


@pytest.mark.parametrize(
    "files",
    [
        {"clscope.json": '\ufeff// Mine.\n{"defines": {"N": 4}, "includes": ["my headers"]}'},
        {
            "clscope.json": """{"defines": {"N": 1}, "includes": ["my headers"], "overrides": [
                {"files": ["src/**/k.cl"], "defines": {"N": 4}},
                {"files": ["*.h", "k.cl/**", "src/*.cl"], "defines": {"N": 2}}]}"""
        },
        {"compile_commands.json": command("src/a/k.cl", "cc -D N=4 '-Imy headers' -fplugin=x.so")},
        {"build/compile_commands.json": command("../src/host.c", 'cc -DN=4 -I "../my headers"')},
        {".cproject": CPROJECT},
        {".cproject": CPROJECT.replace("N=4", "N=3"), "clscope.json": '{"options": ["-DN=4"]}'},
    ],
)
def test_options_reach_both_doors(write, files):
    for name, text in files.items():
        write(name, text)
    write("my headers/four.h", "#define FOUR 4\n")
    path = write("src/a/k.cl", SOURCE)
    with Editor() as editor:
        assert editor.start_in().open(path).diagnostics() == []
    assert clscope_json("build", path)["findings"] == []


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"options": ["-fplugin=evil.so"]}, "is not allowed"),
        ({"overrides": [{"files": ["*"], "options": ["-Xclang", "-load"]}]}, "is not allowed"),
        ({"define": {}}, "not a known field"),
    ],
)
def test_a_bad_configuration_is_refused(write, config, cause):
    write("clscope.json", json.dumps(config))
    path = write("k.cl", "kernel void k(void) {}\n")
    with Editor() as editor:
        (said,) = messages(editor.start_in().open(path).diagnostics())
    assert cause in said and "clscope.json" in said
    assert cause in clscope_json("build", path, status=2)["error"]["cause"]
