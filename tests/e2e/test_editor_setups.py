"""The set-up snippets of docs/editors.md, in the editors that they are for."""

import os
import pty
import re
import select
import subprocess
import termios

import pytest

from support import CLSCOPE, ROOT, packages

pytestmark = pytest.mark.full

# The package, its program, the snippet's language and file, and what puts errors on the screen.
EDITORS = [
    (
        "nvim=0.12",
        ["nvim"],
        "lua",
        ".config/nvim/init.lua",
        "vim.diagnostic.config({virtual_text=true})",
    ),
    ("helix=25.07", ["hx"], "toml", ".config/helix/languages.toml", ""),
    (
        "emacs=30",
        ["emacs", "-nw"],
        "elisp",
        ".emacs",
        "(setq flymake-show-diagnostics-at-end-of-line t)",
    ),
]


@pytest.mark.parametrize(
    "package, command, language, file, extra", EDITORS, ids=["nvim", "hx", "emacs"]
)
def test_an_error_is_drawn(write, tmp_path, package, command, language, file, extra):
    page = (ROOT / "docs/editors.md").read_text()
    write(file, re.search(f"```{language}\n(.*?)```", page, re.S)[1] + extra)
    write(".config/helix/config.toml", '[editor]\nend-of-line-diagnostics = "error"\n')
    write("k.cl", "kernel void k(global int *out) { out[0] = nothing; }\n")
    programs = packages.conda(package.replace("=", "-"), package) / "bin"
    user = {"HOME": tmp_path, "PATH": f"{CLSCOPE.parent}:{programs}:/usr/bin", "TERM": "xterm"}

    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 160))
    terminal = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    editor = subprocess.Popen(
        ["setsid", "-c", *command, "k.cl"], env=user, cwd=tmp_path, **terminal
    )
    os.close(theirs)
    drawn = b""
    with editor, open(ours, "rb", buffering=0) as screen:
        while b"undeclared" not in drawn and select.select([screen], [], [], 60)[0]:
            drawn += screen.read(65536)
        editor.kill()
    assert b"undeclared" in drawn
