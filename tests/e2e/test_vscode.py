"""A user's work, done in real VS Code. Starting it is slow, so each test is a whole sitting."""

import contextlib
import json
import os
import shutil
import signal
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support import EXAMPLES
from support.browser import APPLICATION, card, open_tab
from support.drivers import name_board
from support.pages import tutorial_edits
from support.processes import descendants, eventually
from support.vscode import SETTINGS, vscode

pytestmark = pytest.mark.unsanitized("it tests the IDE's side")

SHIFT = """\
__kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void shift(__global float* data) {
    __local float staged[64];
    size_t lane = get_local_id(0);
    staged[lane] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = staged[63 - lane];
    // spare
}
"""
HOST = """\
#include <CL/cl.h>
const char* path = "shift.cl";
cl_kernel create(cl_program program) {
    return clCreateKernel(program, "shfit", NULL);
}
"""
ENDLESS = "__kernel void spin(volatile __global int* x) { while (1) x[0]++; }\n"
SERVER = b"/clscope\0serve"
TIME = r"\d\s[nµm]?s"


@pytest.fixture
def workspace(write):
    folder = write("my wörk/shift.cl", SHIFT).parent
    shutil.copy(EXAMPLES / "matmul.cl", folder)
    (folder / "host.c").write_text(HOST)
    launch = {"source": "endless.cl", "global": [1], "args": {"x": 1}, "timeout": 900}
    (folder / "endless.cl").write_text(ENDLESS)
    (folder / "endless.clrun.json").write_text(json.dumps(launch))
    return folder


def running(code, command):
    found = []
    for pid in descendants(code.process.pid):
        with contextlib.suppress(OSError):
            if command in Path(f"/proc/{pid}/cmdline").read_bytes():
                found.append(pid)
    return found


def edit(code):
    code.open("shift.cl")
    code.show_problems()
    code.replace_line("shift.cl", 8, "data[0] = missing;")
    expect(code.editor("shift.cl").locator(".squiggly-error")).to_be_visible()
    expect(code.problems).to_contain_text("undeclared identifier 'missing'")

    code.select_line("shift.cl", 8)
    code.page.keyboard.type("get_num_gr")
    expect(code.page.locator(".suggest-widget .focused")).to_contain_text("get_num_groups")
    code.page.keyboard.press("Tab")
    expect(code.editor("shift.cl").locator(".view-lines")).to_contain_text("get_num_groups")
    code.replace_line("shift.cl", 8, "// spare")

    code.replace_line("shift.cl", 6, "// no wait")
    expect(code.problems).to_contain_text("data-race")
    code.replace_line("shift.cl", 6, "barrier(CLK_LOCAL_MEM_FENCE);")
    expect(code.problems).not_to_contain_text("data-race")


def run_unsaved_text(code):
    code.replace_line("shift.cl", 8, 'if (!get_global_id(0)) printf("unsaved %d", 6 * 7);')
    code.lens("shift.cl", "^Run$").click()
    expect(code.report.locator(".banner")).to_contain_text("Ran in")
    expect(code.page.locator(".output-view")).to_contain_text("unsaved 42")
    expect(code.lens("shift.cl", TIME)).to_be_visible()

    code.replace_line("shift.cl", 8, "// spare")
    expect(code.lens("shift.cl", TIME)).to_be_hidden()
    code.lens("shift.cl", "^Run$").click()
    expect(code.lens("shift.cl", TIME + r" \([+−]")).to_be_visible()
    code.lens("shift.cl", "Compare with previous").click()
    expect(code.report.locator(".figures")).to_contain_text("Speed-up")


def profile(code):
    code.open("matmul.cl")
    code.lens("matmul.cl", "^Profile$").click()
    expect(code.report.locator("h1")).to_have_text("Profile matmul")
    expect(code.editor("matmul.cl").locator(".glyph-margin-widgets > div").first).to_be_visible()
    open_tab(code.report, "Threads")
    for title in ("Execution Units", "Threads per Time", "Ticks per Thread", "Latency"):
        expect(card(code.report, title).locator("svg rect").first).to_be_attached()
    open_tab(code.report, "Source")
    code.report.get_by_role("option").filter(has_text="sum += tileA").click()
    expect(code.page.locator("#status\\.editor\\.selection")).to_contain_text("Ln 24,")


def use_a_remote_target(code, home):
    name_board(home / "config", home)
    status_bar = code.page.locator(".statusbar")
    status_bar.get_by_text("Automatic").click()
    code.pick("board")
    code.page.locator(".quick-input-list .monaco-list-row", has_text="basic").click()
    code.open("shift.cl")
    code.lens("shift.cl", "^Profile$").click()
    expect(code.report.locator("h1")).to_have_text("Profile shift")
    expect(code.report.locator("header").first).to_contain_text("basic")

    status_bar.get_by_text("board: basic").click()
    code.pick("local")
    code.pick("Automatic")


def cancel(code):
    code.open("endless.cl")
    code.lens("endless.cl", "^Run$").click()
    expect(code.toasts).to_contain_text("running spin")
    code.toasts.get_by_role("button", name="Cancel").click()
    expect(code.page.locator(".statusbar")).to_contain_text("cancelled")


def survive_the_server(code):
    [first] = running(code, SERVER)
    os.kill(first, signal.SIGKILL)
    assert eventually(lambda: set(running(code, SERVER)) - {first}, 180)
    code.open("matmul.cl")
    code.command("clscope: Edit Launch")
    expect(code.editor("matmul.clrun.json")).to_contain_text('"kernel": "matmul"')
    assert set(json.loads((code.workspace / "matmul.clrun.json").read_text())["args"]) == set(
        "abcn"
    )

    code.replace_line("matmul.clrun.json", 4, '"global": [17, 17],')
    code.command("clscope: Run")
    expect(code.toasts).to_contain_text("17")
    code.toasts.get_by_role("button", name="Doctor").click()
    expect(code.report.locator(".banner")).to_contain_text("Every step passed")


def fix_host_code(code):
    code.open("host.c")
    code.show_problems()
    expect(code.problems).to_contain_text("no kernel is named `shfit`")
    code.select_line("host.c", 4)
    expect(code.editor("host.c").locator(".lightBulbWidget")).to_be_visible()

    def offers_fix():
        """Soon after the cursor moves, VS Code's own request for the light bulb cancels this one.
        So it is repeated, with the cursor left alone."""
        code.page.keyboard.press("Control+.")
        with contextlib.suppress(AssertionError):
            expect(code.page.get_by_text("Change to 'shift'")).to_be_visible(timeout=15_000)
            return True

    assert eventually(offers_fix)
    code.page.keyboard.press("Enter")
    expect(code.editor("host.c").locator(".view-lines")).to_contain_text('"shift"')
    expect(code.problems).not_to_contain_text("shfit")


def test_a_users_work(tmp_path, workspace):
    with vscode(tmp_path / "home", workspace) as code:
        fix_host_code(code)
        edit(code)
        run_unsaved_text(code)
        profile(code)
        use_a_remote_target(code, tmp_path / "home")
        cancel(code)
        survive_the_server(code)
    assert (workspace / "shift.cl").read_text() == SHIFT


def sanitize_and_tune(code):
    code.open("shift.cl")
    code.show_problems()
    code.replace_line("shift.cl", 8, "data[1] = data[(int)data[0] - 5];")
    code.lens("shift.cl", "^Sanitize$").click()
    expect(code.report.locator("h1")).to_have_text("Sanitize shift")
    expect(code.problems).to_contain_text("out-of-bounds")
    code.replace_line("shift.cl", 8, "// spare")
    expect(code.problems).not_to_contain_text("out-of-bounds")

    code.open("slow.cl")
    code.command("clscope: Tune Macros")
    code.enter("SPINS = 20000, 1")
    expect(card(code.report, "Landscape")).to_be_visible()
    code.toasts.get_by_role("button", name="Put It in the Run File").click()
    expect(code.editor("slow.clrun.json")).to_contain_text('"SPINS": 1')


def trace(code):
    code.command("clscope: Trace an Application")
    code.enter(f'{sys.executable} "the app.py" 3')
    card(code.report, "Kernels").get_by_role("button", name="Open").click()
    expect(code.page.locator('.monaco-editor[data-uri*="clscope-captures"]')).to_be_visible()

    code.command("clscope: Trace an Application")
    code.enter(f'{sys.executable} "the app.py" 3 forever')
    assert eventually(lambda: (code.workspace / "waiting").exists(), 180)
    code.page.locator(".statusbar").get_by_text("Snapshot").click()
    expect(code.report.locator(".banner")).to_contain_text("still running")
    code.toasts.get_by_label("Info: Trace ").get_by_role("button", name="Cancel").click()
    expect(code.report.locator(".banner")).not_to_contain_text("still running")


def side_bar_and_tasks(code):
    code.page.locator(".statusbar").get_by_text("Automatic").click()
    code.page.locator(".quick-input-list .monaco-list-row", has_text="CPU").first.click()
    expect(code.page.locator(".statusbar")).not_to_contain_text("Automatic")
    code.command("View: Show clscope")
    side_bar = code.page.locator(".sidebar")
    side_bar.get_by_role("treeitem").filter(has_text="Portable Computing Language").first.click()
    for text in ("Compute units", "endless", "Sanitize shift"):
        expect(side_bar).to_contain_text(text)

    code.command("Tasks: Run Task")
    code.pick("clscope")
    code.pick("build broken", "clscope: build broken.clrun.json")
    expect(code.page.locator(".panel .terminal").first).to_be_visible()
    code.show_problems()
    expect(code.problems).to_contain_text("left unfinished")


@pytest.mark.full
def test_the_other_commands(tmp_path, workspace):
    waits = "if sys.argv[2:]:\n    open('waiting', 'w')\n    __import__('signal').pause()\n"
    (workspace / "the app.py").write_text(APPLICATION + waits)
    (workspace / "broken.cl").write_text("#error left unfinished\n")
    (workspace / "broken.clrun.json").write_text('{"source": "broken.cl"}')
    (workspace / "slow.clrun.json").write_text('{"source": "slow.cl", "global": [64]}')
    (workspace / "slow.cl").write_text(
        "#ifndef SPINS\n#define SPINS 1\n#endif\nkernel void slow(volatile global int* x) {\n"
        "  for (int i = 0; i < SPINS; i++) x[get_global_id(0)] = 1;\n}\n"
    )
    with vscode(tmp_path / "home", workspace) as code:
        sanitize_and_tune(code)
        trace(code)
        side_bar_and_tasks(code)


@pytest.mark.full
def test_an_untrusted_workspace_is_edited_but_not_run(tmp_path, workspace):
    planted = workspace / "clscope"
    planted.write_text(f"#!/bin/sh\ntouch '{tmp_path}/ran'\n")
    planted.chmod(0o755)
    (workspace / ".vscode").mkdir()
    (workspace / ".vscode/settings.json").write_text(
        json.dumps({"clscope.serverPath": str(planted)})
    )
    with vscode(tmp_path / "home", workspace, trusted=False) as code:
        code.open("shift.cl")
        code.lens("shift.cl", "^Run$").click()
        expect(code.toasts).to_contain_text("nothing runs in Restricted Mode")
        code.replace_line("shift.cl", 8, "data[0] = missing;")
        expect(code.editor("shift.cl").locator(".squiggly-error")).to_be_visible()
        assert not running(code, b"clscope-agent")

        code.open("endless.clrun.json")
        code.replace_line("endless.clrun.json", 1, '{"sorce": "endless.cl"}')
        code.show_problems()
        expect(code.problems).to_contain_text("Property sorce is not allowed")
        code.command("Welcome: Open Walkthrough...")
        code.pick("Get Started with clscope")
        expect(code.page.locator(".gettingStartedDetailsContent")).to_contain_text("Run Doctor")

        machine = tmp_path / "home/data/Machine/settings.json"
        machine.write_text(json.dumps(SETTINGS | {"clscope.serverPath": "/none"}))
        expect(code.toasts).to_contain_text("./dev build")
    assert not (tmp_path / "ran").exists()


@pytest.mark.full
def test_the_tutorial_in_vscode(tmp_path):
    workspace, name = tmp_path / "work", "bilateral.cl"
    workspace.mkdir()
    shutil.copy(EXAMPLES / "denoise.py", workspace)
    with vscode(tmp_path / "home", workspace) as code:
        code.command("clscope: Trace an Application")
        code.enter("./denoise.py")
        code.report.get_by_role("button", name="Open its slowest launch").click()
        expect(code.editor("bilateral.clrun.json")).to_be_visible()
        code.shoot("trace")

        code.open(name)
        lines = next(workspace.rglob(name)).read_text().splitlines()
        code.lens(name, "^Profile$").click()
        expect(code.report.locator(".banner").first).to_contain_text("special functions")
        code.shoot("profile")
        for old, new in reversed(tutorial_edits()):
            code.replace_line(name, lines.index(old) + 1, new)
        code.lens(name, "^Profile$").click()
        code.lens(name, "Compare with previous").click()
        expect(code.report.locator(".figures")).to_contain_text("Speed-up")
        expect(code.report.locator("body")).to_contain_text("6,021,120")
        code.shoot("compare")

        code.lens(name, "^Sanitize$").click()
        expect(code.report.locator(".banner").first).to_contain_text("Found no fault")
        code.lens(name, "^Tune$").click()
        expect(code.report.locator("h1")).to_have_text("Tune bilateral")
        code.shoot("tune")
