"""Reads the docs, so that tests run what they show."""

import re

from support import ROOT


def blocks(page, language=r"\w+"):
    """The language and the text of each fenced block."""
    return re.findall(rf"(?ms)^```({language})\n(.*?)^```", (ROOT / page).read_text())


def tutorial_edits():
    """The old line and its new text, for each change that the tutorial makes."""
    [(_, diff)] = blocks("docs/tutorial.md", "diff")
    return [
        tuple("\n".join(re.findall(f"(?m)^[ {sign}](.*)", hunk)) for sign in "-+")
        for hunk in re.split(r"(?m)^@@.*\n", diff)[1:]
    ]
