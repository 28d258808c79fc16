// Starts `ordain lsp`, and starts it again when its settings change.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

async function start() {
  const settings = vscode.workspace.getConfiguration("ordain");
  const command = settings.get("command", "ordain");
  client = new LanguageClient(
    "ordain",
    "Ordain",
    { command, args: ["lsp"] },
    {
      documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "ordain" })),
      initializationOptions: { game: settings.get("game"), mods: settings.get("mods") },
    },
  );
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(
      `Cannot start "${command} lsp". Install Ordain, or give its path in the setting ordain.command.`,
    );
  }
}

async function deactivate() {
  if (client?.isRunning()) await client.stop();
}

/** @param {vscode.ExtensionContext} context */
function activate(context) {
  // Each start waits for the one before, so that two servers never run at once.
  let started = start();
  const restart = vscode.workspace.onDidChangeConfiguration((change) => {
    if (change.affectsConfiguration("ordain"))
      started = started.then(deactivate).then(start, start);
  });
  context.subscriptions.push(restart);
}

module.exports = { activate, deactivate };
