"""Real VS Code, as code-server in Chromium, with the packaged extension installed."""

import contextlib
import json
import os
import re
import signal
import subprocess
import threading
from urllib.parse import quote

from playwright.sync_api import expect

from support import CLSCOPE, ROOT
from support.browser import chromium, new_page
from support.packages import conda, locked

SETTINGS = {
    "chat.disableAIFeatures": True,
    "editor.autoClosingBrackets": "never",
    "editor.autoClosingQuotes": "never",
    "editor.autoSurround": "never",
    "editor.minimap.enabled": False,
    "extensions.autoCheckUpdates": False,
    "files.autoSave": "off",
    "git.enabled": False,
    "json.schemaDownload.enable": False,
    "remote.autoForwardPorts": False,
    "security.workspace.trust.startupPrompt": "never",
    "telemetry.telemetryLevel": "off",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
    "workbench.welcomePage.walkthroughs.openOnInstall": False,
}


class Workbench:
    def __init__(self, page, process, workspace):
        self.page = page
        self.process = process
        self.workspace = workspace
        self.report = page.frame_locator("iframe.webview.ready").frame_locator("#active-frame")
        self.toasts = page.locator(".notifications-toasts")
        self.problems = page.locator(".markers-panel")

    def pick(self, typed, label=None):
        """Types into the open quick pick, and takes the item with this label."""
        self.page.locator(".quick-input-box input").fill(typed)
        name = re.compile(rf"^\s*{re.escape(label or typed)}$")
        self.page.locator(".quick-input-list .label-name", has_text=name).first.click()

    def enter(self, typed):
        """Answers the input box that a command is about to open."""
        expect(self.page.locator(".quick-input-message")).to_be_visible()
        self.page.locator(".quick-input-box input").fill(typed)
        self.page.keyboard.press("Enter")

    def command(self, title):
        self.page.keyboard.press("F1")
        self.pick(f">{title}", title)

    def show_problems(self):
        self.command("View: Focus Problems (Errors, Warnings, Infos)")
        # Until it has taken the focus, it would take it from whatever is typed next.
        expect(self.page.locator(".panel:focus-within .markers-panel")).to_be_visible()

    def open(self, name):
        self.page.keyboard.press("F1")
        self.pick(name)
        expect(self.editor(name)).to_be_visible()

    def editor(self, name):
        return self.page.locator(f'.monaco-editor[data-uri$="/{name}"]').first

    def lens(self, name, title):
        return self.editor(name).locator(".codelens-decoration a", has_text=re.compile(title)).first

    def select_line(self, name, number):
        """By keyboard alone, since lenses move the lines about as they arrive."""
        self.editor(name).get_by_role("textbox").focus()
        for key in ["Escape", "Control+Home", *["ArrowDown"] * (number - 1), "End", "Shift+Home"]:
            self.page.keyboard.press(key)

    def shoot(self, name):
        self.page.screenshot(path=ROOT / f"build/screenshots/vscode/{name}.png")

    def replace_line(self, name, number, text):
        self.select_line(name, number)
        self.page.keyboard.insert_text(text)


@contextlib.contextmanager
def vscode(home, workspace, trusted=True):
    prefix = conda("code-server", "code-server=4.114")
    chosen = SETTINGS | {"security.workspace.trust.enabled": not trusted}
    for scope in ("User", "Machine"):
        (home / "data" / scope).mkdir(parents=True)
        (home / "data" / scope / "settings.json").write_text(json.dumps(chosen))
    # Under another Node the page loads, but no extension starts.
    code = [prefix / "bin/node", prefix / "share/code-server/out/node/entry.js"]
    code += [f"--user-data-dir={home}/data", f"--extensions-dir={home}/extensions"]
    environment = os.environ | {
        "EXTENSIONS_GALLERY": "{}",
        "PATH": f"{CLSCOPE.parent}:{os.environ['PATH']}",
        "TMPDIR": str(home),
        "VSCODE_CLI": "1",  # Or it would take the PATH from a login shell.
        "XDG_CONFIG_HOME": str(home / "config"),
        "XDG_DATA_HOME": str(home / "share"),
    }
    with locked("vsix"):
        subprocess.run([ROOT / "dev", "package", "vscode"], check=True)
        vsix = max((ROOT / "dist").glob("clscope-*.vsix"), key=os.path.getmtime)
        subprocess.run([*code, "--install-extension", vsix], env=environment, check=True)

    flags = ["--bind-addr=127.0.0.1:0", "--auth=none", "--disable-proxy", "--disable-telemetry"]
    process = subprocess.Popen(
        [*code, *flags, "--disable-update-check"],
        env=environment,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    try:
        announced = (re.search(r"listening on (http://\S+)", line) for line in process.stdout)
        address = next(filter(None, announced))[1]
        threading.Thread(target=process.stdout.read, daemon=True).start()
        with chromium() as browser:
            page = new_page(browser, 1600, 950)
            page.goto(f"{address}?folder={quote(str(workspace))}")
            expect(page.locator(".explorer-folders-view .monaco-list-row").first).to_be_visible()
            # Until the extension has been read, the palette lacks its commands.
            expect(page.locator(".activitybar").get_by_label("clscope").first).to_be_visible()
            try:
                yield Workbench(page, process, workspace)
            except Exception:
                page.screenshot(path=home / "failure.png")
                raise
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
