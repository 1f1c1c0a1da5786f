"""Files as people save them give what clean ones do, with the right positions."""

import json
from dataclasses import dataclass

import numpy as np
import pytest

from support.client import clscope, clscope_json
from support.editing import Editor, covered, errors, position

# A form puts a comment for each §.
FILES = {
    "k.cl": """§constant int first = FIRST;
#include "scale.h"
#define TWICE(x) \\
    ((x) + (x))
kernel void shift(global const int* in, global int* out) {
    int i = get_global_id(0);
    if (i % 2 == 0)
        §out[i + OFFSET] = TWICE(scaled(in[i]));
}
""",
    "headers/scale.h": "§int scaled(int x) {\n    return x * FACTOR;\n}\n// The end.\n",
    "clscope.json": """§{
    "defines": {"FIRST": 0, "OFFSET": 0, "FACTOR": 3},
    "includes": ["headers"]
}
""",
    "k.clrun.json": """§{
    "source": "k.cl", "global": [4], "local": [2], "repeat": 1, // A remark.
    "args": {"in": "@in.npy", "out": 4},
    "expect": {"out": [6, 0, 18, 0]}
}
""",
}


@dataclass
class Form:
    newline: str = "\n"
    encoding: str = "utf-8"
    indent: str = "    "
    comment: str = ""
    ends_line: bool = True
    folder: str = "plain"
    linked: bool = False

    def text(self, name):
        text = FILES[name].replace("§", self.comment).replace("    ", self.indent)
        return (text if self.ends_line else text.rstrip()).replace("\n", self.newline)

    def place(self, name, word):
        """The line and the byte column where the word first is."""
        lines = self.text(name).split(word)[0].split(self.newline)
        return len(lines), len(lines[-1].encode(self.encoding.removesuffix("-sig"))) + 1

    def save(self, parent):
        folder = parent / self.folder
        real = parent / "elsewhere/real" if self.linked else folder
        (real / "headers").mkdir(parents=True)
        if self.linked:
            folder.symlink_to(real)
        for name in FILES:
            (folder / name).write_bytes(self.text(name).encode(self.encoding))
        np.save(folder / "in.npy", np.array([1, 2, 3, 4], "i4"))
        return folder


SINGLE = {
    "clean": Form(),
    "crlf": Form(newline="\r\n"),
    "bom": Form(encoding="utf-8-sig"),
    "tabs": Form(indent="\t"),
    "latin-1": Form(encoding="latin-1", comment="/* déjà vu, ÿ */ "),
    "cjk": Form(comment="/* 卷积 🚀 */ "),
    "no final newline": Form(ends_line=False),
    "odd path": Form(folder="mes noyaux é 卷积 (1) 100% #2"),
    "link": Form(linked=True),
}
MIXED = {
    "windows": Form("\r\n", "utf-8-sig", "\t", "/* 卷积 🚀 */ ", False, "Mes documents é", True),
    "old windows": Form("\r\n", "latin-1", comment="/* déjà vu */ ", folder='it\'s "here"'),
}
FORMS = SINGLE | MIXED
every_form = pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)


def places(result):
    return [
        (finding["rule"], finding["file"], finding["line"], finding["column"])
        for finding in result["findings"]
        if finding["severity"] == "error"
    ]


@every_form
def test_analysis(server, tmp_path, form):
    folder = form.save(tmp_path)

    def analyze(**defines):
        launch = {"source": folder / "k.clrun.json", "defines": defines}
        return places(server.request("opencl/analyze", launch))

    assert analyze() == []
    assert analyze(FIRST="no") == [("compile", f"{folder}/k.cl", *form.place("k.cl", "FIRST"))]
    header = f"{folder}/headers/scale.h", *form.place("headers/scale.h", "FACTOR")
    assert analyze(FACTOR="no") == [("compile", *header)]
    assert analyze(OFFSET=2) == [("out-of-bounds", f"{folder}/k.cl", *form.place("k.cl", "out["))]


@every_form
def test_the_editor(tmp_path, form):
    folder = form.save(tmp_path)
    with Editor() as editor:
        document = editor.start_in(folder).open(folder / "k.cl", form.text("k.cl"))
        assert document.diagnostics() == []
        (target,) = document.ask("definition", at="scaled")
        header = form.text("headers/scale.h")
        assert target["uri"] == (folder / "headers/scale.h").as_uri()
        assert target["range"]["start"] == position(header, header.index("scaled"))
        (error,) = errors(document.replace("OFFSET", "typo").diagnostics())
        assert covered(document.text, error["range"]) == "typo"
        renamed = document.replace("typo", "0").ask("rename", at=r"out\[", newName="y")
        assert [covered(document.text, e["range"]) for e in renamed["changes"][document.uri]] == [
            "out"
        ] * 2


@pytest.mark.parametrize(
    "form",
    [
        pytest.param(f, id=n, marks=pytest.mark.full if n in SINGLE else ())
        for n, f in FORMS.items()
    ],
)
def test_commands_on_a_device(tmp_path, form):
    folder = form.save(tmp_path)
    launch, source = folder / "k.clrun.json", f"{folder}/k.cl"
    saved, page = folder / "résultat 1.json", folder / "page 1.html"

    broken = clscope_json("build", launch, "-DFIRST=no", status=1)
    assert places(broken) == [("compile", source, *form.place("k.cl", "FIRST"))]
    assert clscope_json("run", launch)["outputs"][0]["comparison"]["mismatched"] == 0
    overrun = ("out-of-bounds", source, *form.place("k.cl", "out["))
    assert overrun in places(clscope_json("sanitize", launch, "-DOFFSET=2", status=1))

    lines = clscope_json("profile", launch, "--output", saved, "--html", page)["lines"]
    counts = {(line["file"], line["line"]): line["executions"] for line in lines}
    assert (counts[source, 7], counts[source, 8]) == (4, 2)
    assert counts[f"{folder}/headers/scale.h", 2] == 4
    assert "TWICE(scaled(in[i]))" in page.read_text()
    assert clscope_json("compare", saved, saved)["lines"] == []

    clscope("tune", launch, "--sweep", "local_x=1", "--write")
    rewritten = launch.read_bytes().decode(form.encoding)
    assert rewritten.startswith(form.comment) and f"// A remark.{form.newline}" in rewritten
    assert clscope_json("run", launch)["launch"]["local"] == [1]


@pytest.mark.parametrize("name", FILES)
def test_utf_16_is_named(server, tmp_path, name):
    folder = Form().save(tmp_path)
    (folder / name).write_bytes(Form().text(name).encode("utf-16"))
    reply = server.start("opencl/run", {"source": folder / "k.clrun.json"}).result()
    assert "UTF-16" in json.dumps(reply["error"])
