"""Runs the commands of docs/tutorial.md, and finds the output that it shows."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from support import CLSCOPE, EXAMPLES
from support.client import PATIENCE, clscope
from support.pages import blocks, tutorial_edits


def words(text):
    return " ".join(text.split())


def test_the_tutorial(tmp_path):
    shutil.copy(EXAMPLES / "denoise.py", tmp_path)
    environment = os.environ | {"PATH": f"{CLSCOPE.parent}:{os.environ['PATH']}"}
    folder, printed = tmp_path, ""
    for language, text in blocks("docs/tutorial.md"):
        if language == "sh":
            shell = ["sh", "-ec", text + "pwd"]
            printed = subprocess.check_output(
                shell, cwd=folder, env=environment, text=True, timeout=PATIENCE
            )
            folder = Path(printed.splitlines()[-1])
        elif language == "diff":
            source = folder / "bilateral.cl"
            for old, new in tutorial_edits():
                assert old in source.read_text()
                source.write_text(source.read_text().replace(old, new, 1))
        else:
            shown = ".*".join(re.escape(words(part)) for part in text.split("…"))
            assert re.search(shown, words(printed)), f"{text}\nis not in\n{printed}"

    source.write_text(source.read_text().replace("barrier(CLK_LOCAL_MEM_FENCE);", ""))
    assert "data-race" in clscope("sanitize", folder / "bilateral.clrun.json", status=1).stdout
