"""Editing beside clangd 22 with its delay off. Both servers take turns on the same keystrokes.

With CLSCOPE_BENCH_SEED set, the files are drawn at random from the rest of each project.
"""

import json
import os
import random
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from bench import row
from support import packages
from support.editing import Editor, position
from support.processes import descendants, memory_bytes

CLANGD = ["clangd-22", "--log=error", "--background-index=false"]
FLAGS = ["-xcl", "-cl-std=CL1.2", "--target=spir64", "-D__OPENCL_VERSION__=300"]
TYPED = "int probe = get_local_id(0) + 1;"
SAMPLES = {
    "darktable": [
        "blurs.cl",
        "sharpen.cl",
        "demosaic_ppg.cl",
        "filmic.cl",
        "blendop.cl",
        "basic.cl",
    ],
    "hashcat": ["m00000_a3-optimized.cl", "m01400_a0-pure.cl", "m03200-pure.cl", "m13721-pure.cl"],
}


def timed(job):
    start = time.perf_counter()
    job()
    return (time.perf_counter() - start) * 1000


def megabytes(pid):
    return memory_bytes(pid) / 2**20


def project(scratch, name):
    folder = Path(scratch) / name
    shutil.copytree(getattr(packages, name)(), folder)
    defines = packages.hashcat_defines() | {"INCLUDE_PATH": "."} if name == "hashcat" else {}
    (folder / "clscope.json").write_text(json.dumps({"defines": defines}))
    flags = FLAGS + [f"-D{macro}={value}" for macro, value in defines.items()]
    (folder / "compile_flags.txt").write_text("\n".join(flags))
    return folder


def start(path, *command):
    # In sessions of their own, as workers are, so that a busy scheduler treats all alike.
    editor = Editor(*command, stderr=subprocess.DEVNULL, start_new_session=True).start_in(
        path.parent
    )
    document = editor.open(path)
    document.diagnostics()
    return document


def drawn(folder, usual, seed):
    """Of the files that have a place to type in."""
    names = [
        path.name
        for path in sorted(folder.glob("[!i]*.cl"))
        if path.name not in usual and middle_of_a_function(path.read_text(errors="replace"))
    ]
    return random.Random(seed).sample(names, 8)


def middle_of_a_function(text):
    """The start of the line after the first statement that ends in the file's second half."""
    found = re.compile(r"^ +\w[^\n(]* = [^\n]*;\r?\n", re.M).search(text, len(text) // 2)
    return found and found.end()


def keystroke(document, at, old, new):
    """Leaves out the client's own work on the text."""
    extent = {"start": position(document.text, at), "end": position(document.text, at + old)}
    document.text = document.text[:at] + new + document.text[at + old :]

    def job():
        document.send_change({"range": extent, "text": new}, wantDiagnostics=True)
        document.diagnostics()

    return timed(job)


def question(document, method, at):
    params = {"textDocument": {"uri": document.uri}, "position": position(document.text, at)}
    return timed(lambda: document.editor.request(f"textDocument/{method}", params))


def compare(path):
    samples = {what: ([], []) for what in ("keystroke", "start", "completion", "hover")}
    for _ in range(5):
        for side, command in enumerate([(), (CLANGD,)]):
            begun = time.perf_counter()
            with start(path, *command).editor:
                samples["start"][side].append((time.perf_counter() - begun) * 1000)

    documents = [start(path), start(path, CLANGD)]
    at = middle_of_a_function(documents[0].text)
    for document in documents:
        keystroke(document, at, 0, "\n")
    for index, letter in enumerate(TYPED):
        for side, document in enumerate(documents):
            samples["keystroke"][side].append(keystroke(document, at + index, 0, letter))
    for _ in range(25):
        for side, document in enumerate(documents):
            for word in ("get_local_id", "probe"):
                samples["hover"][side].append(question(document, "hover", at + TYPED.index(word)))
            inside = at + TYPED.index("_local")
            samples["completion"][side].append(question(document, "completion", inside))
    # The slow analyses have a worker of their own, which ends when they have been idle for a while.
    server, peak = documents[0].editor.process.pid, 0
    for tenth in range(600):
        peak = max(peak, megabytes(server))
        if tenth > 30 and len(descendants(server)) == 1:
            break
        time.sleep(0.1)
    ours, theirs = (megabytes(document.editor.process.pid) for document in documents)
    for document in documents:
        document.editor.__exit__()

    lines = path.read_text().count("\n")
    for what, sides in samples.items():
        mine, peer = map(statistics.median, sides)
        wanted = 1 if what != "keystroke" else 5 if lines >= 1000 else 2
        figures = f"{mine:7.1f} ms, clangd {peer:7.1f} ms, {peer / mine:5.1f}x"
        row(f"{path.name} ({lines} lines) {what}", figures, f"{wanted}x", peer / mine >= wanted)
    figures = f"{ours:7.0f} MB, clangd {theirs:7.0f} MB; {peak:.0f} MB while the checks run"
    row(f"{path.name} memory at rest", figures, "1x", ours <= theirs)


def endurance(folder):
    document = start(folder / "sharpen.cl")
    editor, at = document.editor, middle_of_a_function(document.text)
    sources = sorted(folder.glob("[a-r]*.cl"))

    def work(edits, files):
        for index in range(edits // 2):
            statement = f"int probe{index} = {index};"
            keystroke(document, at, 0, statement)
            keystroke(document, at, len(statement), "")
        for index in range(files):
            other = editor.open(
                folder / f"copy{index}.cl", sources[index % len(sources)].read_text()
            )
            other.diagnostics()
            other.close()
        time.sleep(3)
        return megabytes(editor.process.pid)

    with editor:
        before, after = work(200, len(sources)), work(10_000, 200)
    figures = f"{before:.0f} MB, then {after:.0f} MB"
    row("10,000 edits and 200 files", figures, "within 10%", after <= 1.1 * before)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        for name, files in SAMPLES.items():
            folder = project(scratch, name)
            seed = os.environ.get("CLSCOPE_BENCH_SEED")
            for file in drawn(folder, files, seed) if seed else files:
                compare(folder / file)
        endurance(Path(scratch) / "darktable")
