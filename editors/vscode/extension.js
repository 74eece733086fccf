// Starts `fusionc lsp` for .fus files.
const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const command = workspace.getConfiguration("fusionc").get("path");
  const options = { documentSelector: [{ language: "fus" }] };
  client = new LanguageClient("fusionc", { command, args: ["lsp"] }, options);
  return client.start();
};

exports.deactivate = () => client?.stop();
