// Starts `ordain lsp`, and starts it again when its settings or the trust in the workspace change.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

async function start() {
  const settings = vscode.workspace.getConfiguration("ordain");
  const command = settings.get("command", "ordain");
  // A program is also looked for in the working folder, which by default is the workspace.
  const options = vscode.workspace.isTrusted ? {} : { cwd: __dirname };
  client = new LanguageClient(
    "ordain",
    "Ordain",
    { command, args: ["lsp"], options },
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
  const restart = () => {
    started = started.then(deactivate).then(start, start);
  };
  context.subscriptions.push(
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("ordain")) restart();
    }),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
  );
}

module.exports = { activate, deactivate };
