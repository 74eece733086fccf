"""`fusionc lsp`. The front end checks each edit, and tells where names are declared and used."""

import re
import unicodedata
from argparse import Namespace
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.workspace import TextDocument

from . import VERSION, stages

Json = dict[str, Any]

KEYWORDS = """and at boundary check decompose else evolve extern false field filter grid if import
let not or output param pipeline print repeat return run solve start stencil stop then true using
where while"""
KINDS = {
    "axis": types.CompletionItemKind.TypeParameter,
    "grid": types.CompletionItemKind.Module,
    "field": types.CompletionItemKind.Field,
    "param": types.CompletionItemKind.Constant,
    "function": types.CompletionItemKind.Function,
    "filter": types.CompletionItemKind.Function,
    "pipeline": types.CompletionItemKind.Method,
}
WORD = re.compile(r"\w+")


class Analysis:
    """What is known of one version of a document."""

    def __init__(self, document: TextDocument) -> None:
        self.document = document
        self.lines = self._lines_of(document.source)
        found = stages.index(document.source, document.path)
        self.symbols: list[Json] = found["symbols"]
        self.errors: list[Json] = found["diagnostics"]

    @staticmethod
    def _lines_of(text: str) -> list[str]:
        return re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))

    def _is_here(self, place: Json | None) -> bool:
        return place is not None and place["file"] == self.document.path

    def locate(self, place: Json) -> types.Location:
        """The word that starts at a place, in the units in which the editor counts."""
        uri, lines = self.document.uri, self.lines
        if not self._is_here(place):
            path = Path(place["file"]).resolve()
            uri, lines = path.as_uri(), self._lines_of(path.read_text("utf-8", "replace"))
        row, start = max(place["line"] - 1, 0), max(place["column"] - 1, 0)
        line = lines[row] if row < len(lines) else ""
        end = word.end() if (word := WORD.match(line, start)) else start + 1
        count = self.document.position_codec.client_num_units
        ends = [types.Position(row, count(line[:column])) for column in (start, end)]
        return types.Location(uri, types.Range(*ends))

    def diagnostics(self) -> list[types.Diagnostic]:
        return [self._diagnostic(error) for error in self.errors]

    def _diagnostic(self, error: Json) -> types.Diagnostic:
        place, message = error["place"], error["message"]
        notes = [note for note in error["notes"] if note["place"]]
        if not self._is_here(place):  # It is shown at an import, which leads to it.
            notes.insert(0, error)
            message = f"in '{Path(place['file']).name}', line {place['line']}: {message}"
            imports = [n for n, line in enumerate(self.lines, 1) if re.match(r"\s*import\b", line)]
            place = {"file": self.document.path, "line": min(imports, default=1), "column": 1}
        severities = types.DiagnosticSeverity
        return types.Diagnostic(
            range=self.locate(place).range,
            message="\n".join([message, *(n["message"] for n in error["notes"] if not n["place"])]),
            severity=severities.Error if error["severity"] == "error" else severities.Warning,
            code=error["tag"],
            source="fusionc",
            related_information=[
                types.DiagnosticRelatedInformation(self.locate(note["place"]), note["message"])
                for note in notes
            ],
        )

    def symbol_at(self, position: types.Position) -> Json | None:
        if position.line >= len(self.lines):
            return None
        line, count = self.lines[position.line], self.document.position_codec.client_num_units
        for word in WORD.finditer(line.partition("#")[0]):
            if count(line[: word.start()]) <= position.character <= count(line[: word.end()]):
                name = unicodedata.normalize("NFKC", word[0])
                here = {"file": self.document.path, "line": position.line + 1}
                here["column"] = word.start() + 1
                named = [symbol for symbol in self.symbols if symbol["name"] == name]
                # A pipeline that nothing calls is not checked, so its uses are not known.
                found = [s for s in named if here in s["uses"]] or [s for s in named if s["global"]]
                return found[0] if found else None
        return None

    def visible_at(self, position: types.Position) -> list[Json]:
        """Names of the top level, and local ones since the last of those, if declared above."""
        above = [
            symbol
            for symbol in self.symbols
            if not self._is_here(symbol["place"]) or symbol["place"]["line"] <= position.line + 1
        ]
        own = [symbol for symbol in above if self._is_here(symbol["place"])]
        since = max((symbol["place"]["line"] for symbol in own if symbol["global"]), default=0)
        local = [symbol for symbol in own if symbol["place"]["line"] >= since]
        return list({s["name"]: s for s in [*(s for s in above if s["global"]), *local]}.values())


def _describe(symbol: Json) -> str:
    detail = symbol["detail"]
    gap = "" if detail.startswith("(") or not detail else ": "
    return f"{symbol['kind']} {symbol['name']}{gap}{detail}"


server = LanguageServer("fusionc", VERSION)
analyses: dict[str, Analysis] = {}


def _analyse(uri: str) -> None:
    analysis = analyses[uri] = Analysis(server.workspace.get_text_document(uri))
    server.text_document_publish_diagnostics(
        types.PublishDiagnosticsParams(uri, analysis.diagnostics(), analysis.document.version)
    )


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def opened(params: types.DidOpenTextDocumentParams) -> None:
    _analyse(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def changed(params: types.DidChangeTextDocumentParams) -> None:
    _analyse(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def saved(_: types.DidSaveTextDocumentParams) -> None:
    for uri in list(analyses):  # Any of them may import it.
        _analyse(uri)


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def closed(params: types.DidCloseTextDocumentParams) -> None:
    analyses.pop(params.text_document.uri, None)
    server.text_document_publish_diagnostics(
        types.PublishDiagnosticsParams(params.text_document.uri, [])
    )


@server.feature(types.TEXT_DOCUMENT_HOVER)
def hover(params: types.HoverParams) -> types.Hover | None:
    analysis = analyses.get(params.text_document.uri)
    if not (symbol := analysis and analysis.symbol_at(params.position)):
        return None
    return types.Hover(types.MarkupContent(types.MarkupKind.PlainText, _describe(symbol)))


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
def definition(params: types.DefinitionParams) -> types.Location | None:
    analysis = analyses.get(params.text_document.uri)
    if analysis and (symbol := analysis.symbol_at(params.position)) and symbol["place"]:
        return analysis.locate(symbol["place"])
    return None


@server.feature(types.TEXT_DOCUMENT_COMPLETION)
def completion(params: types.CompletionParams) -> list[types.CompletionItem]:
    analysis = analyses.get(params.text_document.uri)
    names = [
        types.CompletionItem(
            symbol["name"],
            kind=KINDS.get(symbol["kind"], types.CompletionItemKind.Variable),
            detail=_describe(symbol),
        )
        for symbol in (analysis.visible_at(params.position) if analysis else [])
    ]
    keyword = types.CompletionItemKind.Keyword
    return names + [types.CompletionItem(word, kind=keyword) for word in KEYWORDS.split()]


def main(_: Namespace) -> int:
    server.start_io()
    return 0
