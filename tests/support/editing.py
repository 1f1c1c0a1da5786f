"""An editor's side of LSP: documents, edits and positions marked in the source."""

import itertools
import re

from support.client import Client

MARKDOWN = ["markdown", "plaintext"]
CAPABILITIES = {
    "textDocument": {
        "publishDiagnostics": {"relatedInformation": True},
        "hover": {"contentFormat": MARKDOWN},
        "completion": {
            "completionItem": {"snippetSupport": True, "documentationFormat": MARKDOWN},
            "completionItemKind": {},
        },
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}},
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True, "symbolKind": {}},
        "rename": {"prepareSupport": True},
    }
}


def position(text, offset):
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    return {"line": text.count("\n", 0, offset), "character": len(line.encode("utf-16-le")) // 2}


def offset(text, place):
    lines = text.split("\n")
    before = lines[place["line"]].encode("utf-16-le")[: 2 * place["character"]]
    return sum(len(line) + 1 for line in lines[: place["line"]]) + len(before.decode("utf-16-le"))


def covered(text, extent):
    return text[offset(text, extent["start"]) : offset(text, extent["end"])]


def edited(text, edits):
    spans = [(offset(text, e["range"]["start"]), offset(text, e["range"]["end"]), e) for e in edits]
    for start, end, edit in sorted(spans, key=lambda span: span[:2], reverse=True):
        text = text[:start] + edit["newText"] + text[end:]
    return text


def errors(diagnostics):
    return [diagnostic for diagnostic in diagnostics if diagnostic["severity"] == 1]


def messages(diagnostics):
    return [diagnostic["message"] for diagnostic in diagnostics]


class Editor(Client):
    versions = itertools.count(1)

    def start_in(self, folder=None, capabilities=CAPABILITIES, **params):
        return self.initialize(
            rootUri=folder and folder.as_uri(), capabilities=capabilities, **params
        )

    def open(self, path, text=None, language="opencl"):
        text = path.read_text(errors="replace") if text is None else text
        return Document(self, path, text, language)


class Document:
    """In the text, `‸` marks the cursor."""

    def __init__(self, editor, path, text, language):
        self.editor, self.path, self.uri = editor, path, path.as_uri()
        self.cursor = text.find("‸")
        self.text = text.replace("‸", "")
        self.version = next(editor.versions)
        item = {"uri": self.uri, "languageId": language, "version": self.version, "text": self.text}
        editor.notify("textDocument/didOpen", {"textDocument": item})

    def close(self):
        self.editor.notify("textDocument/didClose", {"textDocument": {"uri": self.uri}})

    def change(self, start, end, text, **extra):
        extent = {"start": position(self.text, start), "end": position(self.text, end)}
        self.text = self.text[:start] + text + self.text[end:]
        self.send_change({"range": extent, "text": text}, **extra)
        return self

    def send_change(self, change, **extra):
        self.version = next(self.editor.versions)
        item = {"uri": self.uri, "version": self.version}
        self.editor.notify(
            "textDocument/didChange", {"textDocument": item, "contentChanges": [change]} | extra
        )

    def replace(self, old, new):
        start = self.text.index(old)
        return self.change(start, start + len(old), new)

    def diagnostics(self, until=lambda diagnostics: True):
        """The next ones for the current text of which `until` holds."""

        def wanted(message):
            params = message.get("params") or {}
            return (
                message.get("method") == "textDocument/publishDiagnostics"
                and (params["uri"], params.get("version")) == (self.uri, self.version)
                and until(params["diagnostics"])
            )

        return self.editor.wait_for(wanted)["params"]["diagnostics"]

    def ask(self, method, at=None, **params):
        """`at` is a pattern whose match starts at the position; by default, the cursor."""
        cursor = self.cursor if at is None else re.search(at, self.text).start()
        if cursor >= 0 and "range" not in params:
            params["position"] = position(self.text, cursor)
        return self.editor.request(
            f"textDocument/{method}", {"textDocument": {"uri": self.uri}} | params
        )

    def whole(self):
        return {"start": position(self.text, 0), "end": position(self.text, len(self.text))}

    def fixes(self, diagnostic):
        actions = self.ask("codeAction", range=diagnostic["range"], context={"diagnostics": []})
        return {action["title"]: action for action in actions}

    def apply(self, action):
        if "edit" in action:
            self.change(0, len(self.text), edited(self.text, action["edit"]["changes"][self.uri]))
        else:
            self.editor.request("workspace/executeCommand", action["command"])
        return self
