// rift in VS Code: the commands, and what the chat page asks of the editor.

import path from "node:path";
import * as vscode from "vscode";
import { findRift, flags, INSTALL, projectFolder } from "./launch.js";
import { Reviews } from "./reviews.js";
import { Rift } from "./rift.js";
import { showStatus } from "./status.js";
import { ChatView } from "./view.js";

/** @import { Command, Saved } from "../../../agent/rift/hosts/page/protocol.js" */

/** @type {Rift} */
let rift;
/** @type {ChatView} */
let view;
/** @type {Reviews} */
let reviews;

/** @param {vscode.ExtensionContext} context */
function activate(context) {
  rift = new Rift(context.workspaceState);
  view = new ChatView(vscode.Uri.joinPath(context.extensionUri, "media"), obey);
  reviews = new Reviews(rift, (event) => view.tell(event));
  const commands = {
    "rift.open": () => view.reveal(),
    "rift.newChat": newChat,
    "rift.pastChats": () => rift.send({ cmd: "list_sessions", here: true, ref: "past" }),
    "rift.terminal": openTerminal,
    "rift.addFile": addFiles,
    "rift.addSelection": addSelection,
    "rift.restart": () => rift.restart(),
  };
  const kept = { webviewOptions: { retainContextWhenHidden: true } }; // With the reader's place.
  context.subscriptions.push(
    vscode.window.registerWebviewViewProvider("rift.chat", view, kept),
    rift.onEvent((event) => {
      if (event.event === "sessions" && event.ref === "past") choosePastChat(event.items);
      else if (event.event !== "content") view.tell(event); // The page draws `content_html`.
    }),
    vscode.workspace.onDidChangeConfiguration(settingsChanged),
    ...reviews.register(),
    ...showStatus(rift, view),
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(name, run)),
  );
}

function deactivate() {
  return rift.stop();
}

/** @param {Command} command */
async function obey(command) {
  switch (command.cmd) {
    case "open_file":
      return openFile(String(command.path), Number(command.line));
    case "open_review":
      return reviews.show(Number(command.id));
    case "choose_hunks":
      return reviews.choose(Number(command.id), /** @type {number[]} */ (command.rejected));
    case "open_settings":
      return vscode.commands.executeCommand("workbench.action.openSettings", "@ext:sift-rift.rift");
    case "restart":
      return rift.restart();
    case "submit":
    case "steer":
      if (vscode.workspace.getConfiguration("rift").get("saveBeforePrompt")) {
        await vscode.workspace.saveAll(false);
      }
  }
  rift.send(command);
}

/**
 * @param {string} file
 * @param {number} line From 1, or 0 for none.
 */
function openFile(file, line) {
  const selection = line > 0 ? new vscode.Range(line - 1, 0, line - 1, 0) : undefined;
  return vscode.commands.executeCommand("vscode.open", vscode.Uri.file(file), { selection });
}

/** @param {vscode.ConfigurationChangeEvent} change */
async function settingsChanged(change) {
  if (!change.affectsConfiguration("rift") || !rift.hasStarted) return;
  const question = "rift's settings apply when it restarts, which would stop the running turn.";
  if (!rift.status?.busy || (await vscode.window.showWarningMessage(question, "Restart"))) {
    await rift.restart();
  }
}

async function newChat() {
  if (rift.status) rift.send({ cmd: "command", name: "new" });
  else await rift.restart(false);
  await view.reveal();
}

/** @param {Saved[]} saved */
async function choosePastChat(saved) {
  const items = saved.map(({ id, title, saved_at }) => ({
    id,
    label: title || "Untitled",
    description: new Date(saved_at * 1000).toLocaleString(),
  }));
  const placeHolder = items.length > 0 ? "Resume a chat" : "This folder has no saved chat yet";
  const chosen = await vscode.window.showQuickPick(items, { placeHolder });
  if (!chosen) return;
  if (chosen.id !== rift.status?.id)
    rift.send({ cmd: "command", name: "sessions", args: chosen.id });
  await view.reveal();
}

function openTerminal() {
  const shellPath = findRift();
  if (!shellPath) return vscode.window.showErrorMessage(`rift was not found. ${INSTALL}`);
  const options = { name: "rift", shellPath, shellArgs: flags(), cwd: projectFolder() };
  return vscode.window.createTerminal(options).show();
}

/**
 * @param {vscode.Uri} uri
 * @param {string} lines
 */
function mention(uri, lines = "") {
  const relative = path.relative(projectFolder() ?? "", uri.fsPath) || ".";
  const name = (relative.startsWith("..") ? uri.fsPath : relative).replaceAll(path.sep, "/");
  return /\s/.test(name) ? `@"${name}"${lines} ` : `@${name}${lines} `;
}

/**
 * @param {vscode.Uri} [clicked]
 * @param {vscode.Uri[]} [selected] All that is selected in the explorer.
 */
function addFiles(clicked, selected) {
  const one = clicked ?? vscode.window.activeTextEditor?.document.uri;
  const uris = Array.isArray(selected) && selected.length > 0 ? selected : [one];
  return view.insert(uris.map((uri) => (uri?.scheme === "file" ? mention(uri) : "")).join(""));
}

function addSelection() {
  const editor = vscode.window.activeTextEditor;
  if (!editor || editor.selection.isEmpty) return addFiles();
  const { document, selection } = editor;
  if (document.uri.scheme !== "file") return view.insert(`\n${document.getText(selection)}\n`);
  const last = selection.end.character === 0 ? selection.end.line : selection.end.line + 1;
  return view.insert(mention(document.uri, `:${selection.start.line + 1}-${last}`));
}

export { activate, deactivate };
