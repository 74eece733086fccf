"""The language server, through pygls's client, and the editors' lists of words."""

import asyncio
import json
import re

from lsprotocol import types
from pygls.lsp.client import LanguageClient

from fusionc import lsp
from harness import FUSIONC, ROOT

SPEC = """import "grid.fus"
field B[x+1/2]: complex
let 𝜔 = 2; let slope() = 𝜔*diff(B, x)
run(dt: 1, steps: N) {
  let old = B
  B = old + missing
}
"""


async def session(folder):
    (folder / "grid.fus").write_text("param N = 4\ngrid g { x = periodic(0, 1, N) }\n")
    uri, client, published = (
        (folder / "new.fus").as_uri(),
        LanguageClient("test", "1"),
        asyncio.Queue(),
    )
    document = types.TextDocumentIdentifier(uri)

    @client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    def note(params):
        published.put_nowait(params.diagnostics)

    async def hover(*place):
        found = await client.text_document_hover_async(
            types.HoverParams(document, types.Position(*place))
        )
        return found and found.contents.value

    async def definition(*place):
        params = types.DefinitionParams(document, types.Position(*place))
        found = await client.text_document_definition_async(params)
        return found.uri, str(found.range)

    async def edited(version, text):
        versioned = types.VersionedTextDocumentIdentifier(version, uri)
        change = types.TextDocumentContentChangeWholeDocument(text)
        client.text_document_did_change(types.DidChangeTextDocumentParams(versioned, [change]))
        return await published.get()

    await client.start_io(str(FUSIONC), "lsp")
    await client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
    client.initialized(types.InitializedParams())
    item = types.TextDocumentItem(uri, "fus", 1, SPEC.replace("\n", "\r\n"))
    client.text_document_did_open(types.DidOpenTextDocumentParams(item))
    [error] = await published.get()
    assert (str(error.range), error.code) == ("5:12-5:19", "unknown-name")

    assert await hover(5, 2) == "field B: complex over (x+1/2), at half points of x"
    assert await hover(5, 7) == "value old: complex over (x+1/2), at half points of x"
    assert await hover(2, 30) == "function diff(u, a)"
    assert await hover(3, 0) is None
    assert await definition(2, 27) == (uri, "2:4-2:6")  # In UTF-16, the letter has two units.
    assert await definition(3, 18) == ((folder / "grid.fus").as_uri(), "0:6-0:7")
    params = types.CompletionParams(document, types.Position(5, 6))
    labels = {item.label for item in await client.text_document_completion_async(params)}
    assert labels >= {"B", "old", "x", "N", "slope", "sin", "deriv2", "where"} and "u" not in labels

    assert not await edited(2, SPEC.replace("missing", "1"))
    assert (await edited(3, SPEC.replace("missing", "")))[0].code == "syntax"
    assert await hover(1, 6) == "field B: complex over (x+1/2), at half points of x"
    (folder / "grid.fus").write_text("param N = ?\n")
    assert "in 'grid.fus', line 1" in (await edited(4, SPEC))[-1].message
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()


def test_a_session(tmp_path):
    (folder := tmp_path / "l'été 1").mkdir()
    asyncio.run(asyncio.wait_for(session(folder), 120))


def test_each_editor_knows_every_keyword():
    grammar = re.sub(r"//.*", "", (ROOT / "dsl" / "Fusion.g4").read_text())
    words = {"extern", *re.findall(r"'([a-z]{2,})'", grammar)}
    assert set(lsp.KEYWORDS.split()) == words
    assert set(re.findall(r"\w+", (ROOT / "editors/vim/syntax/fus.vim").read_text())) >= words
    patterns = json.loads((ROOT / "editors/vscode/fus.tmLanguage.json").read_text())["patterns"]
    marked = [p["match"] for p in patterns if p["name"].startswith(("keyword", "constant.lang"))]
    assert all(any(re.match(pattern, f"{word} f(") for pattern in marked) for word in words)
