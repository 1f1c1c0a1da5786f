"""Past each limit of docs/limits.md comes a clear refusal, under a cap on memory and time."""

import json

import pytest

from support.client import Client, clscope
from support.editing import Editor, errors

pytestmark = pytest.mark.unsanitized("ASan cannot start under a cap on memory")

KERNEL = "kernel void k(global int* x) {{ {} }}\n"


def capped(mebibytes=1024, seconds=30):
    """For each process. Processor time, unlike the clock's, does not grow on a busy machine."""
    limits = [f"--data={mebibytes << 20}", f"--cpu={seconds}", "--core=0"]
    return {"prefix": ["prlimit", *limits]}


def doubling(first, levels=40):
    macros = "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(levels))
    return f"#define M0 {first}\n{macros}" + KERNEL.format(f"M{levels}")


NESTED_ARGUMENTS = "#define D(x) x x\n" + KERNEL.format("D(" * 40 + ";" + ")" * 40)
SOURCES = {
    "macros": (doubling("++*x;"), "macros expand more than 2000000 times, at {folder}/k.cl:42"),
    "empty macros": (doubling(""), "macros expand more than"),
    "long macros": (doubling("1" + " " * 100_000 + ";"), "MiB of text"),
    "arguments": (NESTED_ARGUMENTS, "more than 1024 MiB of memory"),
    "includes": ('#include "30.h"\n', "included more than 100000 times"),
    "include loop": ('#include "k.cl"\n' * 2, "nested too deeply"),
    "endless file": ('#include "/dev/zero"\n' + KERNEL.format("absent;"), "absent"),
    "brackets": (KERNEL.format("(" * 300 + "1" + ")" * 300 + ";"), "nesting level exceeded"),
    "operators": (KERNEL.format("*x = " + "- " * 500_000 + "1;"), "nests too deeply"),
    "size": (" " * (65 << 20), "over the limit of 64 MiB"),
}


@pytest.fixture
def source(write, request):
    text, said = SOURCES[request.param]
    write("0.h", "")
    for level in range(30):
        write(f"{level + 1}.h", f'#include "{level}.h"\n' * 2)
    path = write("k.cl", text)
    return path, said.format(folder=path.parent)


@pytest.mark.parametrize("source", SOURCES, indirect=True)
@pytest.mark.parametrize("method", ["analyze", pytest.param("run", marks=pytest.mark.full)])
def test_a_source_is_refused(source, method):
    path, said = source
    with Client(**capped(4096 if method == "run" else 1024)) as client:
        reply = client.initialize().start(f"opencl/{method}", {"source": path}).result()
    assert said.replace("1024", "2048" if method == "run" else "1024") in json.dumps(reply)
    assert "error" not in reply or reply["error"]["data"]["blame"] != "environment"


@pytest.mark.parametrize("source", ["macros"], indirect=True)
def test_the_editor_says_so_and_recovers(source):
    path, said = source
    with Editor(**capped()) as editor:
        document = editor.start_in().open(path)
        assert said in errors(document.diagnostics(errors))[0]["message"]
        assert errors(document.replace("{ M40", "{ M2").diagnostics()) == []


def test_a_message_is_refused():
    with Client(**capped()) as client:
        client.initialize()
        deep = b"[" * (8 << 20)
        for length, body, said in ((len(deep), deep, "nests deeper"), (257 << 20, b"", "limit")):
            client.write(b"Content-Length: %d\r\n\r\n%s" % (length, body))
            assert said in client.wait_for(lambda reply: "error" in reply)["error"]["message"]
        assert client.request("shutdown") is None


def test_findings_are_cut_short(write):
    source = write("k.cl", KERNEL.format("\n*x == 1;" * 30_000))
    findings = json.loads(clscope("analyze", "--json", source, **capped()).stdout)["findings"]
    assert len(findings) < 1100 and "more warnings" in json.dumps(findings)
