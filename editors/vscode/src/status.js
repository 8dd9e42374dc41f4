// The status-bar item, and a notice when rift waits for an answer out of sight.

import * as vscode from "vscode";

/** @import { Rift } from "./rift.js" */
/** @import { ChatView } from "./view.js" */

/**
 * @param {Rift} rift
 * @param {ChatView} view
 */
function showStatus(rift, view) {
  const item = vscode.window.createStatusBarItem("rift.status", vscode.StatusBarAlignment.Right);
  item.name = "rift";
  item.command = "rift.open";
  /** @type {Set<number>} */
  const waiting = new Set();

  function draw() {
    if (waiting.size > 0) item.text = "$(bell-dot) rift";
    else item.text = rift.status?.busy ? "$(loading~spin) rift" : "$(comment-discussion) rift";
    item.tooltip = waiting.size > 0 ? "rift needs an answer" : (rift.status?.model ?? "Open rift");
  }

  async function remind() {
    if (await vscode.window.showInformationMessage("rift needs an answer.", "Show")) view.reveal();
  }

  const listener = rift.onEvent((event) => {
    if (event.event === "ask" || event.event === "edit_review") {
      if (waiting.size === 0 && event.event === "ask" && !view.isVisible) remind();
      waiting.add(event.id);
    } else if (event.event === "ask_closed" || event.event === "edit_review_closed") {
      waiting.delete(event.id);
    } else if (event.event === "exited") {
      waiting.clear();
    } else if (event.event !== "status" && event.event !== "state") {
      return;
    }
    draw();
  });
  draw();
  item.show();
  return [item, listener];
}

export { showStatus };
