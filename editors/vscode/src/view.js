// The sidebar. It shows rift's own chat page, and carries its messages.

import * as vscode from "vscode";

/** @import { Command, Event } from "../../../agent/rift/hosts/page/protocol.js" */

const STYLES = ["base.css", "feed.css", "markdown.css", "dock.css", "editor.css"];

class ChatView {
  /** @type {vscode.WebviewView | undefined} */
  #view;
  #isListening = false;
  /** @type {string[]} Added to the prompt before the page was there. */
  #inserts = [];
  #media;
  #obey;

  /**
   * @param {vscode.Uri} media
   * @param {(command: Command) => void} obey
   */
  constructor(media, obey) {
    this.#media = media;
    this.#obey = obey;
  }

  get isVisible() {
    return Boolean(this.#view?.visible);
  }

  /** @param {vscode.WebviewView} view */
  resolveWebviewView(view) {
    this.#view = view;
    view.webview.options = { enableScripts: true, localResourceRoots: [this.#media] };
    view.webview.html = this.#html(view.webview);
    view.webview.onDidReceiveMessage((command) => {
      this.#isListening = true;
      this.#flush();
      this.#obey(command);
    });
    view.onDidDispose(() => {
      this.#view = undefined;
      this.#isListening = false;
    });
  }

  /** @param {Event} event */
  tell(event) {
    this.#view?.webview.postMessage(event);
  }

  async reveal() {
    await vscode.commands.executeCommand("rift.chat.focus");
  }

  /** @param {string} text */
  async insert(text) {
    this.#inserts.push(text);
    await this.reveal();
    if (this.#isListening) this.#flush();
  }

  #flush() {
    for (const text of this.#inserts.splice(0)) this.tell({ event: "insert", text });
  }

  /** @param {vscode.Webview} webview */
  #html(webview) {
    /** @param {string} name */
    const address = (name) => webview.asWebviewUri(vscode.Uri.joinPath(this.#media, name));
    const own = webview.cspSource;
    const policy = `default-src 'none'; script-src ${own}; style-src ${own}; img-src data:`;
    return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}; base-uri 'none'">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    ${STYLES.map((name) => `<link rel="stylesheet" href="${address(name)}">`).join("")}
    <script type="module" src="${address("editor.js")}"></script>
  </head>
  <body></body>
</html>`;
  }
}

export { ChatView };
