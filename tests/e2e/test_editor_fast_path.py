"""After any edits, skipping known function bodies must give what a whole parse gives."""

import json
import random
import re
import shutil

import pytest

from support import packages
from support.editing import Editor

SOURCE = """/* Licence. */
#include "lib/types.h"
#define TWICE(x) (2 * (x))
struct Pair { int a; float b; };
constant int limit = 4;
int declared_early(int x);
static int narrow(float x) { char c = 300; return x > c; }
int unfinished(int x) { if (x) return declared_early(x); }
int declared_early(int x) {
#define LOCAL 3
#ifdef FAST
  return x;
#else
  return TWICE(x) + LOCAL;
#endif
}
real scaled(real x, struct Pair p) {
  extern constant int elsewhere;
  return x * p.b + narrow(x) + LOCAL;
}
#if 1
void split(int x) { x = undeclared;
#else
void split(int x) {
#endif
}
kernel void k(global real *out, const int n) {
  struct Pair p = {limit, 1.0f};
#pragma unroll
  for (int i = 0; i < n; ++i) { out[i] = halved(scaled(out[i], p)) / 0; }
  n == 1; // A comment.
}
kernel void last(global int *out) { out[0] = unfinished(TWICE(limit)) + missing(1); }
"""
SNIPPETS = [
    *"{}();,*\"'#\n x1",
    *["/*", "*/", "//", "\\\n", "int ", "const ", "static ", "struct Pair ", "return;", "float4 "],
    *["\n#define FAST\n", "\n#undef LOCAL\n", "\n#if 0\n", "\n#endif\n", "\n#else\n"],
    *["\n#define x y\n", '\n#pragma clang diagnostic ignored "-Weverything"\n', "__LINE__"],
    *["int missing(int a) { return a; }\n", "typedef int x;", "int narrow(int);", "enum { p };"],
]


def random_edit(chance, text):
    start = chance.randrange(len(text))
    words = list(re.finditer(r"\w+", text))
    match chance.randrange(5):
        case 0:
            return start, start + chance.choice([1, 1, 2, 10]), ""
        case 1:
            return *chance.choice(words).span(), chance.choice(words)[0]
        case 2:
            start = text.find("\n", start) + 1
    return start, start, chance.choice(SNIPPETS)


def answers(document):
    found = [x for x in document.diagnostics() if x["code"] == "compile"]
    said = [found, document.ask("semanticTokens/full"), document.ask("documentSymbol")]
    return repr(said).replace(document.path.name, "").split("}, ")


def check(tmp_path, name, seed, edits):
    chance = random.Random(seed)
    with Editor() as editor, Editor() as reference:
        # With no workspace, neither finds anything to assume about names that an edit has lost.
        editor.start_in()
        reference.start_in()
        document = editor.open(tmp_path / name)
        undo = []
        for step in range(edits):
            # Undoing keeps the file near enough to valid for most bodies to be skipped.
            if undo and chance.random() < 0.3 + 0.1 * len(undo):
                document.change(*undo.pop())
            else:
                start, end, text = random_edit(chance, document.text)
                undo.append((start, start + len(text), document.text[start:end]))
                document.change(start, min(end, len(document.text)), text)
            fresh = reference.open(tmp_path / f"whole{step}.cl", document.text)
            assert answers(document) == answers(fresh), f"step {step}:\n{document.text}"
            fresh.close()


@pytest.mark.parametrize("seed", [1, *[pytest.param(n, marks=pytest.mark.full) for n in (2, 3, 4)]])
def test_a_file_of_awkward_cases(tmp_path, write, seed):
    write("lib/types.h", "typedef float real;\nreal halved(real x) { return x / 2; }\n")
    write("k.cl", SOURCE)
    check(tmp_path, "k.cl", seed, 400)


@pytest.mark.parametrize(
    ("name", "edits"), [("sharpen.cl", 60), pytest.param("filmic.cl", 300, marks=pytest.mark.full)]
)
def test_darktable(tmp_path, write, name, edits):
    write("clscope.json", json.dumps({"includes": [str(packages.darktable())]}))
    shutil.copy(packages.darktable() / name, tmp_path)
    check(tmp_path, name, 1, edits)
