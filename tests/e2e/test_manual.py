"""The man page and the completions, in real shells, against what --help says."""

import os
import re
import subprocess

import pytest

from support import CLSCOPE, ROOT
from support.client import clscope

# Each defines `offers LINE`, which prints what Tab would offer at the end of the line.
BASH = """
source ./_clscope
offers() {
  read -ra COMP_WORDS <<<"$1|"
  COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
  COMP_WORDS[-1]=${COMP_WORDS[-1]%|}
  _clscope clscope "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
  printf '%s\\n' "${COMPREPLY[@]}"
}
"""
FISH = "source ./_clscope; function offers; complete -C $argv[1]; end"
# zsh completes only in its line editor, which needs a terminal.
ZSH = """
zmodload zsh/zpty
offers() {
  zpty shell zsh -f
  zpty -w shell 'fpath=($PWD $fpath); autoload compinit; compinit -u -D; LISTMAX=999
    show() { zle list-choices; zle -R; zle kill-buffer; BUFFER=exit; zle accept-line }
    zle -N show; bindkey "^T" show; echo RE""ADY'
  zpty -r shell seen '*READY*'
  zpty -w -n shell "$1"$'\\x14'
  zpty -r shell
  zpty -d shell
}
"""


def flags_in(text):
    return set(re.findall(r"(?<![\w=-])--[a-z][a-z-]*", text)) - {"--help"}


@pytest.fixture(scope="module")
def flags():
    """By command."""
    listed = re.split(r"(?i)subcommands:", clscope("--help").stdout)[1]
    helps = {name: clscope(name, "--help").stdout for name in re.findall(r"(?m)^  (\w+)", listed)}
    found = {
        name: flags_in("\n".join(re.findall(r"(?m)^ +-\S+", text))) for name, text in helps.items()
    }
    assert {"--sweep", "--output"} < found["tune"]
    return found


@pytest.mark.parametrize(
    "shell, prelude", [("bash", BASH), ("fish", FISH), ("zsh", ZSH)], ids=["bash", "fish", "zsh"]
)
def test_completions(shell, prelude, flags, write, tmp_path):
    write("_clscope", clscope("generate", shell).stdout)
    write("clscope/targets.json", '{"my-board": {"address": "exec:env"}}')
    environment = os.environ | {"XDG_CONFIG_HOME": str(tmp_path), "TERM": "xterm"}
    environment["PATH"] = f"{CLSCOPE.parent}:{environment['PATH']}"

    def offers(line):
        command = [shell, "-c", f"{prelude}\noffers '{line}'"]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300
        )
        assert not done.stderr
        return re.sub(r"\x1b\[[\d;?]*\w", " ", done.stdout)

    assert set(flags) <= set(offers("clscope ").split())
    assert flags_in(offers("clscope tune k.cl --")) >= flags["tune"]
    assert "--sweep" not in offers("clscope run k.cl --")
    assert "my-board" in offers("clscope run k.cl --target ")


def test_the_man_page_has_every_flag(flags, write):
    page = write("clscope.1", clscope("generate", "man").stdout)
    shown = subprocess.run(["man", "--warnings", "-l", page], capture_output=True, text=True)
    assert (shown.returncode, shown.stderr) == (0, "")
    sections = dict(re.findall(r"(?ms)^   clscope (\w+)(.*?)(?=^ {0,3}\S)", shown.stdout))
    assert sections.keys() == flags.keys()
    for name, wanted in flags.items():
        assert flags_in(sections[name]) >= wanted


def test_the_docs_list_every_command(flags):
    page = (ROOT / "docs/cli.md").read_text()
    assert [name for name in flags if not re.search(f"`{name}[ `]", page)] == []


def test_an_unknown_format_is_refused():
    assert "Give man, bash, zsh or fish" in clscope("generate", "csh", status=2).stderr
