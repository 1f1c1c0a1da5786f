"""Builds the programs that tracing is tested and measured with."""

import re
import subprocess
from pathlib import Path

from support import ROOT

PYTHON = "/usr/bin/python3"
HOSTS = ROOT / "tests/trace"

# Every argument and result in OpenCL's API fits an integer register, so one signature serves all.
COUNTER = """
#include <stdio.h>
#include <stdlib.h>
#define ALL(T) T a, T b, T c, T d, T e, T f, T g, T h, T i, T j, T k, T l, T m, T n
static long (**beneath)(ALL(long));
static long counts[256];
#define COUNT(at, name) static long name(ALL(long)) { \\
  __sync_fetch_and_add(&counts[at], 1); return beneath[at](ALL()); }
#define ADDRESS(at, name) name,
#define REPORT(at, name) if (counts[at]) fprintf(file, #name " %ld\\n", counts[at]);
FUNCTIONS(COUNT)
static void* table[] = {FUNCTIONS(ADDRESS)};
int clGetLayerInfo(int what, size_t size, int* version) { *version = 100; return 0; }
int clInitLayer(int entries, void* target, int* own, void** functions) {
  beneath = target, *own = sizeof table / sizeof *table, *functions = table;
  return 0;
}
__attribute__((destructor)) static void report(void) {
  FILE* file = fopen(getenv("COUNTS"), "a");
  FUNCTIONS(REPORT)
  fclose(file);
}
"""


def build_host(path, *flags):
    command = ["cc", "-O2", "-pthread", HOSTS / "host.c", "-o", path]
    subprocess.run([*command, *(flags or ["-l:libOpenCL.so.1"])], check=True)
    return path


def build_counter(path):
    """A layer that shares nothing with the tracer, and writes its counts to the file $COUNTS."""
    table = Path("/usr/include/CL/cl_icd.h").read_text().split("struct _cl_icd_dispatch {")[1]
    names = re.findall(r"(\w+);", table.split("}")[0])
    listed = " ".join(f"X({at}, {name})" for at, name in enumerate(names))
    source = f"#define FUNCTIONS(X) {listed}\n{COUNTER}"
    command = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", path]
    subprocess.run(command, input=source, text=True, check=True)
    return path


def by_name(entries, field=None):
    return {entry["name"]: entry[field] if field else entry for entry in entries}


def spans_of(timeline, kind):
    """The spans of all lanes of a kind, with their names spelt out."""
    lanes = [lane for lane in timeline["lanes"] if lane["kind"] == kind]
    return [span | timeline["names"][span["name"]] for lane in lanes for span in lane["spans"]]
