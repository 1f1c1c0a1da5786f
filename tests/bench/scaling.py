"""What ten times the input costs, in processor time of a warm server and all that it starts."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from bench._inputs import DITHER, launch, long_kernel, many_kernels, unseen
from support import CLSCOPE
from support.editing import Editor
from support.processes import processor_seconds
from support.tracing import build_host


class Cases:
    """Each method takes a size, prepares an input, and gives the work to be measured."""

    def __init__(self, editor, folder):
        self.editor, self.folder = editor, folder

    def write(self, text, name="k.cl"):
        path = Path(tempfile.mkdtemp(dir=self.folder)) / name
        path.write_text(text)
        return path

    def request(self, command, params):
        return lambda: self.editor.request(f"opencl/{command}", params)

    def analyze(self, make):
        return lambda size: self.request("analyze", {"source": self.write(make(size))})

    def analyze_files(self, size):
        header = self.write("int f(int x) { x == 1; return x; }\n", "shared.h")
        for n in range(size):
            header.with_name(f"{n}.cl").write_text(f'#include "shared.h"\n{DITHER}')
        return self.request("analyze", {"source": header.parent})

    def analyze_in_project(self, size):
        source = self.write(DITHER)
        entries = [
            {"directory": "/", "file": f"/{n}.c", "command": f"cc -DN={n} -c {n}.c"}
            for n in range(size)
        ]
        source.with_name("compile_commands.json").write_text(json.dumps(entries))
        return self.request("analyze", {"source": source})

    def build(self, size):
        return self.request("build", {"source": self.write(unseen(many_kernels(size)))})

    def by_items(self, command):
        def case(size):
            work = self.request(command, launch(self.write(DITHER), size))
            work()
            return work

        return case

    def by_statements(self, command):
        return lambda size: self.request(command, launch(self.write(unseen(long_kernel(size))), 64))

    def run_list(self, size):
        args = {"in": list(range(size)), "out": 64}
        return self.request("run", launch(self.write(DITHER), 64, args=args))

    def run_files(self, size):
        source = self.write(DITHER)
        data = source.with_name("in.npy")
        np.save(data, np.zeros((size // 1024, 1024), ">f4", order="F"))
        files = {"args": {"in": f"@{data}", "out": size}, "expect": {"out": data}}
        return self.request("run", launch(source, size, **files, save={"out": f"{data}.npy"}))

    def tune(self, size):
        sweep = {"sweep": {"UNUSED": list(range(size))}, "exhaustive": True, "fresh": True}
        return self.request("tune", launch(self.write(DITHER), 4096, **sweep))

    def trace(self, size):
        log = self.write("").with_name("log")
        command = [build_host(self.folder / "host"), "launches", str(size)]
        subprocess.run([CLSCOPE, "trace", "--log", log, "--", *command], capture_output=True)
        return self.request("trace", {"log": log, "chrome": log.with_name("chrome.json")})

    def profiles(self, size):
        """Two results, of sources that differ in every tenth line."""
        result = self.request("profile", launch(self.write(DITHER), 64))()
        for step in (1, 2):
            lines = [f"x += {n * step if n % 10 == 0 else n};\n" for n in range(size)]
            where = {"file": str(self.write("".join(lines)))}
            counts = [result["lines"][0] | where | {"line": n + 1} for n in range(size)]
            yield result | {"lines": counts}

    def compare(self, size):
        before, after = self.profiles(size)
        return self.request("compare", {"before": before, "after": after})

    def report(self, size):
        return self.request("report", {"result": next(self.profiles(size))})

    def editing(self, make):
        def case(size):
            path = self.write(make(size))

            def work():
                document = self.editor.open(path)
                document.diagnostics()
                for method in ("semanticTokens/full", "documentSymbol", "foldingRange"):
                    document.ask(method)
                document.ask("inlayHint", range=document.whole())
                document.ask("rename", at=r"in\[", newName="samples")
                document.close()

            return work

        return case

    def all(self):
        def races(size):
            return "".join(
                f"kernel void k{n}(global int* x) {{\n  *x = get_global_id(0);\n}}\n"
                for n in range(size)
            )

        def one_line(size):
            return long_kernel(size).replace("\n", " ")

        return [
            ("analyze", "kernels in a file", 30, self.analyze(many_kernels)),
            ("analyze", "statements in a kernel", 100, self.analyze(long_kernel)),
            ("analyze", "findings", 100, self.analyze(races)),
            ("analyze", "files", 10, self.analyze_files),
            ("analyze", "entries in compile_commands.json", 5000, self.analyze_in_project),
            ("build", "kernels in a file", 10, self.build),
            ("run", "work-items", 1 << 20, self.by_items("run")),
            ("run", "numbers in a list", 20_000, self.run_list),
            ("run", "numbers read, checked and saved", 1 << 20, self.run_files),
            ("run", "statements, with compiling", 40, self.by_statements("run")),
            ("sanitize", "work-items", 1 << 19, self.by_items("sanitize")),
            ("sanitize", "statements, with compiling", 40, self.by_statements("sanitize")),
            ("profile", "work-items", 1 << 19, self.by_items("profile")),
            ("profile", "statements, with compiling", 40, self.by_statements("profile")),
            ("tune", "variants", 3, self.tune),
            ("trace", "launches summarised and exported", 20_000, self.trace),
            ("compare", "lines", 1000, self.compare),
            ("report", "lines", 1000, self.report),
            ("serve", "kernels opened, coloured and renamed in", 50, self.editing(many_kernels)),
            ("serve", "statements, all on one line", 500, self.editing(one_line)),
        ]


def main():
    """With CLSCOPE_BENCH set, measures only the rows that hold that text."""
    with tempfile.TemporaryDirectory() as folder, Editor() as editor:
        cases = Cases(editor.start_in(), Path(folder))

        def seconds(work):
            before = processor_seconds(editor.process.pid)
            work()
            return processor_seconds(editor.process.pid) - before

        # A driver's first build loads its libraries.
        cases.by_statements("profile")(1)()
        print("| Command | Input | Usual size | Its cost | Ten times that | Ratio |")
        print("|---|---|---|---|---|---|")
        for command, what, size, case in cases.all():
            if os.environ.get("CLSCOPE_BENCH", "") in f"{command} {what}":
                usual, large = seconds(case(size)), seconds(case(10 * size))
                figures = f"{usual * 1e3:,.0f} ms | {large * 1e3:,.0f} ms | {large / usual:.1f}"
                print(f"| `{command}` | {what} | {size:,} | {figures} |", flush=True)
