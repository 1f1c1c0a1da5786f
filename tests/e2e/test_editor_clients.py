"""Real clients: Neovim itself, and the capabilities of others as pytest-lsp recorded them."""

import asyncio
import json
import os
import subprocess

import pytest
import pytest_lsp
from lsprotocol import types as lsp

from support import CLSCOPE
from support.client import PATIENCE

SOURCE = """struct Pair { int a; };
int twice(int x) { return 2 * x; }
kernel void k(global int *out) {
  /* é😀 */ out[get_global_id(0)] = twice(1)
}
"""

NEOVIM = """
local patience, seen = 600000, {}
local command = { vim.env.CLSCOPE, "serve" }
local client = vim.lsp.start_client({ cmd = command, root_dir = vim.fn.getcwd() })
vim.lsp.buf_attach_client(0, client)
local function errors() return vim.diagnostic.get(0, { severity = 1 }) end
local function ask(method, extra)
  local params = vim.tbl_extend("force", vim.lsp.util.make_position_params(), extra or {})
  return vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, patience)[client].result
end

assert(vim.wait(patience, function() return #errors() > 0 end))
local found = errors()[1]
seen.error = found.message
vim.api.nvim_buf_set_text(0, found.lnum, found.col, found.lnum, found.col, { ";" })
assert(vim.wait(patience, function() return #errors() == 0 end))

vim.fn.search("get_global_id")
seen.hover = ask("hover").contents.value
vim.fn.search("twice(1)")
seen.definition = ask("definition")[1].range.start.line
vim.lsp.util.apply_workspace_edit(ask("rename", { newName = "double_it" }), "utf-16")
seen.text = table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\\n") .. "\\n"

vim.lsp.handlers["window/showMessage"] = function(_, shown) seen.ran = shown.message end
vim.lsp.buf.execute_command(ask("codeLens")[1].command)
assert(vim.wait(patience, function() return seen.ran ~= nil end))
io.stdout:write(vim.fn.json_encode(seen))
"""


def test_neovim(write, tmp_path):
    script, source = write("drive.lua", NEOVIM), write("k.cl", SOURCE)
    done = subprocess.run(
        ["nvim", "--headless", "--clean", "-n", source, "-c", f"luafile {script}", "-c", "qa!"],
        env=os.environ | {"CLSCOPE": str(CLSCOPE), "XDG_CACHE_HOME": str(tmp_path / "cache")},
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert done.stdout, done.stderr
    seen = json.loads(done.stdout)
    assert seen["error"] == "expected ';' after expression"
    assert "size_t get_global_id(uint dim)" in seen["hover"]
    assert seen["definition"] == 1
    assert seen["text"] == SOURCE.replace("twice", "double_it").replace("(1)", "(1);")
    assert "(median, measured)" in seen["ran"]


async def use_as(profile, path):
    config = pytest_lsp.ClientServerConfig(server_command=[str(CLSCOPE), "serve"])
    client = await config.start()
    capabilities = pytest_lsp.client_capabilities(profile)
    await client.initialize_session(lsp.InitializeParams(capabilities=capabilities))
    document = lsp.TextDocumentIdentifier(path.as_uri())
    published = client.wait_for_notification(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    item = lsp.TextDocumentItem(document.uri, "opencl", 1, SOURCE)
    client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
    await published
    (error,) = client.diagnostics[document.uri]
    whole = lsp.Range(lsp.Position(0, 0), lsp.Position(5, 0))
    on_name = lsp.Position(3, 22)

    async def ask(name, **params):
        kind = getattr(lsp, name.title().replace("_", "") + "Params")
        return await getattr(client, f"text_document_{name}_async")(
            kind(text_document=document, **params)
        )

    assert "get_global_id" in [x.label for x in (await ask("completion", position=on_name)).items]
    assert "get_global_id" in (await ask("hover", position=on_name)).contents.value
    in_call = lsp.Position(3, 33 if capabilities.general and utf8(capabilities) else 30)
    assert (await ask("signature_help", position=in_call)).signatures[0].parameters
    assert {"Pair", "twice", "k"} <= {x.name for x in await ask("document_symbol")}
    context = lsp.CodeActionContext([error])
    assert await ask("code_action", range=error.range, context=context)
    assert await ask("code_lens")
    assert await ask("inlay_hint", range=whole)
    await client.shutdown_session()
    await client.stop()


def utf8(capabilities):
    return "utf-8" in (capabilities.general.position_encodings or [])


@pytest.mark.filterwarnings("error::pytest_lsp.LspSpecificationWarning")
@pytest.mark.parametrize("profile", ["visual-studio-code", "emacs", "neovim@v0.6.1", "neovim"])
def test_client_profile(write, profile):
    asyncio.run(asyncio.wait_for(use_as(profile, write("k.cl", SOURCE)), PATIENCE))
