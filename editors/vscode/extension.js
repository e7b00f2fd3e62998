// Starts `mazec lsp` for .maze files.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @param {vscode.ExtensionContext} context */
exports.activate = async (context) => {
  const command = vscode.workspace.getConfiguration("mazec").get("path", "mazec");
  const client = new LanguageClient("mazec", { command, args: ["lsp"] }, { documentSelector: [{ language: "maze" }] });
  context.subscriptions.push(client);
  await client.start();
};
