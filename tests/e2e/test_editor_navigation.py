"""Definitions, references, renaming, and what describes a whole document."""

import pytest

from support.client import RequestError
from support.editing import CAPABILITIES, Editor, covered, edited

HEADER = """#pragma once
#define SCALE 2
typedef struct { float mass; } Body;
float weigh(Body body) { return SCALE * body.mass; }
"""
FIRST = """// Licence.
#include "lib/physics.h"
#define HEAVY(b) (weigh(b) > 1)
kernel void first(global Body *bodies, local float *scratch) {
  int i = get_global_id(0); /* 😀 */ float mass = bodies[i].mass;
  scratch[i] = weigh(bodies[i]) + mass + HEAVY(bodies[0]);
#if SCALE > 2
  scratch[i] = weigh(bodies[1]);
#endif
}
"""
SECOND = '#include "lib/physics.h"\nkernel void second(global Body *b) { b->mass = weigh(*b); }\n'
STRANGER = "float weigh(float mass) { return mass; } // weigh\n"


@pytest.fixture
def editor(tmp_path):
    with Editor() as client:
        yield client.start_in(tmp_path)


@pytest.fixture
def first(editor, write):
    write("lib/physics.h", HEADER)
    write("sécond file.cl", b"// caf\xe9\r\n" + SECOND.replace("\n", "\r\n").encode())
    write("stranger.cl", STRANGER)
    return editor.open(write("first.cl", FIRST))


def places(locations):
    return sorted((x["uri"].rsplit("/")[-1], x["range"]["start"]["line"]) for x in locations)


@pytest.mark.parametrize(
    ("at", "place"),
    [
        (r"weigh\(bodies", ("physics.h", 3)),
        (r"weigh\(b\)", ("physics.h", 3)),
        (r"mass;", ("physics.h", 2)),
        (r"mass \+", ("first.cl", 4)),
        (r"SCALE", ("physics.h", 1)),
        (r"HEAVY\(bodies", ("first.cl", 2)),
        (r"physics", ("physics.h", 0)),
    ],
)
def test_definition(first, at, place):
    assert places(first.ask("definition", at=at)) == [place]


def test_places_follow_edits_to_other_functions(first):
    first.diagnostics()
    first.replace("kernel void", "void added(void) {}\n\nkernel void").replace("Licence", "A\n// B")
    assert places(first.ask("definition", at=r"mass \+")) == [("first.cl", 7)]
    assert places(first.ask("definition", at=r"scratch\[i\]")) == [("first.cl", 6)]
    assert first.ask("documentSymbol")[-1]["range"]["end"]["line"] == 12


def test_references_reach_other_files_but_not_namesakes(first):
    found = first.ask("references", at=r"weigh\(bodies", context={"includeDeclaration": True})
    assert places(found) == [
        *[("first.cl", line) for line in (2, 5, 5, 7)],
        ("physics.h", 3),
        ("s%C3%A9cond%20file.cl", 2),
    ]


def test_highlights_tell_writes_from_reads(first):
    found = first.ask("documentHighlight", at="scratch")
    assert [(x["range"]["start"]["line"], x["kind"]) for x in found[:2]] == [(3, 1), (5, 3)]


def test_rename_changes_macro_bodies_and_inactive_code(first, tmp_path):
    changes = first.ask("rename", at=r"weigh\(bodies", newName="heft")["changes"]
    assert len(changes) == 3
    assert edited(FIRST, changes[first.uri]) == FIRST.replace("weigh", "heft")
    header = changes[(tmp_path / "lib/physics.h").as_uri()]
    assert edited(HEADER, header) == HEADER.replace("weigh", "heft")


def test_rename_of_a_field_leaves_a_variable_of_that_name(first):
    changes = first.ask("rename", at="mass;", newName="kg")["changes"]
    assert edited(FIRST, changes[first.uri]) == FIRST.replace(".mass", ".kg")


@pytest.mark.parametrize(
    ("at", "name", "cause"),
    [
        ("get_global_id", "id", "part of OpenCL C"),
        (r"mass =", "i", "already used"),
        (r"mass =", "global", "word of OpenCL C"),
        (r"mass =", "SCALE", "already declared"),
        (r"mass =", "a b", "not an identifier"),
    ],
)
def test_a_rename_that_would_break_the_code_is_refused(first, at, name, cause):
    with pytest.raises(RequestError, match=cause):
        first.ask("rename", at=at, newName=name)


def test_a_local_that_a_macro_spells_is_not_half_renamed(editor, write):
    document = editor.open(write("k.cl", ""), "#define NEXT i++\nvoid f(int ‸i) { NEXT; }")
    with pytest.raises(RequestError, match="spells 'i' itself"):
        document.ask("rename", newName="j")


def test_outline_and_workspace_symbols(editor, first, tmp_path):
    header = editor.open(tmp_path / "lib/physics.h").ask("documentSymbol")
    assert [(x["name"], x["kind"]) for x in header] == [("SCALE", 14), ("Body", 23), ("weigh", 12)]
    assert [x["name"] for x in header[1]["children"]] == ["mass"]
    found = editor.request("workspace/symbol", {"query": "wgh"})
    assert places(x["location"] for x in found) == [("physics.h", 3), ("stranger.cl", 0)]


def test_links_folds_and_hints(first, tmp_path):
    (link,) = first.ask("documentLink")
    assert covered(FIRST, link["range"]) == '"lib/physics.h"'
    assert link["target"] == (tmp_path / "lib/physics.h").as_uri()
    assert [(x["startLine"], x["endLine"]) for x in first.ask("foldingRange")] == [(3, 8), (6, 7)]
    assert [x["label"] for x in first.ask("inlayHint", range=first.whole())] == ["dim:", "body:"]


def tokens_of(editor, document):
    legend = editor.capabilities["semanticTokensProvider"]["legend"]
    data, line, column, tokens = document.ask("semanticTokens/full")["data"], 0, 0, {}
    for down, across, length, kind, bits in zip(*[iter(data)] * 5, strict=True):
        line, column = line + down, across + (0 if down else column)
        ends = [{"line": line, "character": column + extra} for extra in (0, length)]
        words = {name for bit, name in enumerate(legend["tokenModifiers"]) if bits >> bit & 1}
        text = covered(document.text, {"start": ends[0], "end": ends[1]})
        tokens.setdefault(text, words | {legend["tokenTypes"][kind]})
    return tokens


def test_semantic_tokens(editor, first):
    tokens = tokens_of(editor, first)
    assert tokens["bodies"] == {"parameter", "declaration", "global"}
    assert tokens["scratch"] == {"parameter", "declaration", "local"}
    assert tokens["mass"] == {"variable", "declaration", "private"}
    assert tokens["get_global_id"] == {"function", "defaultLibrary"}
    assert tokens["scratch[i] = weigh(bodies[1]);"] == {"comment"}
    assert "kernel" not in tokens


def test_a_client_with_no_grammar_gets_keywords(write):
    capabilities = {"textDocument": {"semanticTokens": {"augmentsSyntaxTokens": False}}}
    with Editor() as editor:
        editor.start_in(capabilities=capabilities)
        tokens = tokens_of(editor, editor.open(write("k.cl", "kernel void k(int a) {} // if")))
    assert (tokens["kernel"], tokens["int"]) == ({"keyword"}, {"type", "defaultLibrary"})
    assert "if" not in tokens


@pytest.mark.parametrize(
    ("style", "wanted"),
    [
        (None, "kernel void k(global int *a) {\n   a[0] = 1;\n   a[1] = 2;\n}\n"),
        (
            "BreakBeforeBraces: Allman\nPointerAlignment: Left",
            "kernel void k(global int* a)\n{\n  a[0] = 1;\n  a[1] = 2;\n}\n",
        ),
    ],
)
def test_formatting(editor, write, style, wanted):
    if style:
        write(".clang-format", style)
    document = editor.open(write("k.cl", "kernel  void k(global int*a){a[0]=1;a[1]=2;}\n"))
    edits = document.ask("formatting", options={"tabSize": 3, "insertSpaces": True})
    assert edited(document.text, edits) == wanted


def test_positions_in_utf8(write):
    with Editor() as editor:
        editor.start_in(capabilities=CAPABILITIES | {"general": {"positionEncodings": ["utf-8"]}})
        assert editor.capabilities["positionEncoding"] == "utf-8"
        document = editor.open(write("k.cl", "/* 😀é */ constant int a = b;"))
        assert document.diagnostics()[0]["range"]["start"]["character"] == 30
        extent = {"start": {"line": 0, "character": 30}, "end": {"line": 0, "character": 31}}
        document.send_change({"range": extent, "text": "1"})
        assert document.diagnostics() == []
