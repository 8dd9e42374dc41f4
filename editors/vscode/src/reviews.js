// Proposed and finished edits, in VS Code's own diff view.

import path from "node:path";
import * as vscode from "vscode";

/** @import { Event, EventOf } from "../../../agent/rift/hosts/page/protocol.js" */
/** @import { Rift } from "./rift.js" */
/** @typedef {{ proposal: EventOf<"edit_review">, uri: vscode.Uri, rejected: number[] }} Review */

const REVIEW = "rift-review"; // The scheme of a proposed text, which has buttons.
const TEXT = "rift-text";

class Reviews {
  /** @type {Map<number, Review>} */
  #open = new Map();
  /** @type {Map<string, string>} By the query of its address. */
  #texts = new Map();
  #count = 0;
  /** @type {vscode.EventEmitter<void>} */
  #lensesChanged = new vscode.EventEmitter();
  onDidChangeCodeLenses = this.#lensesChanged.event;
  #rift;
  #tellChat;

  /**
   * @param {Rift} rift
   * @param {(event: Event) => void} tellChat
   */
  constructor(rift, tellChat) {
    this.#rift = rift;
    this.#tellChat = tellChat;
  }

  register() {
    return [
      vscode.workspace.registerTextDocumentContentProvider(REVIEW, this),
      vscode.workspace.registerTextDocumentContentProvider(TEXT, this),
      vscode.languages.registerCodeLensProvider({ scheme: REVIEW }, this),
      vscode.commands.registerCommand("rift.toggleHunk", (id, index) => this.#toggle(id, index)),
      vscode.commands.registerCommand("rift.applyEdit", (uri) => this.#decide(uri, true)),
      vscode.commands.registerCommand("rift.rejectEdit", (uri) => this.#decide(uri, false)),
      this.#rift.onEvent((event) => this.#heard(event)),
    ];
  }

  /** @param {Event} event */
  #heard(event) {
    if (event.event === "edit_review") {
      const uri = this.#address(REVIEW, event.path, event.new);
      this.#open.set(event.id, { proposal: event, uri, rejected: [] });
      this.show(event.id);
    } else if (event.event === "edit_review_closed") {
      this.#close(event.id);
    } else if (event.event === "exited") {
      for (const id of this.#open.keys()) this.#close(id);
    } else if (event.event === "state") {
      for (const id of this.#open.keys()) this.#showChoice(id); // The chat has just been redrawn.
    } else if (event.event === "call" && event.ref === "diff" && event.file) {
      const after = this.#address(TEXT, event.file, event.new ?? "");
      this.#compare(event.old ?? "", after, "rift's edit");
    }
  }

  /** @param {number} id */
  show(id) {
    const review = this.#open.get(id);
    if (review) this.#compare(review.proposal.old, review.uri, "proposed");
  }

  /**
   * @param {number} id
   * @param {number[]} rejected
   */
  choose(id, rejected) {
    const review = this.#open.get(id);
    if (review) review.rejected = rejected;
    this.#lensesChanged.fire();
  }

  /** @param {vscode.Uri} uri */
  provideTextDocumentContent(uri) {
    return this.#texts.get(uri.query) ?? "";
  }

  /** @param {vscode.TextDocument} document */
  provideCodeLenses(document) {
    const review = this.#reviewAt(document.uri);
    if (!review || review.proposal.hunks.length < 2) return [];
    return review.proposal.hunks.map((hunk, index) => {
      const line = (hunk.new_start ?? 1) - 1 + hunk.lines.findIndex((each) => each[0] !== " ");
      const isRejected = review.rejected.includes(index);
      return new vscode.CodeLens(new vscode.Range(line, 0, line, 0), {
        title: isRejected ? "$(close) Left out. Put it back" : "$(check) Included. Leave it out",
        command: "rift.toggleHunk",
        arguments: [review.proposal.id, index],
      });
    });
  }

  /**
   * @param {string} scheme
   * @param {string} file
   * @param {string} text
   */
  #address(scheme, file, text) {
    this.#count += 1;
    this.#texts.set(String(this.#count), text);
    return vscode.Uri.file(file).with({ scheme, query: String(this.#count) });
  }

  /**
   * @param {string} old
   * @param {vscode.Uri} after
   * @param {string} what
   */
  #compare(old, after, what) {
    const query = `${after.query}-old`;
    this.#texts.set(query, old);
    const before = after.with({ scheme: TEXT, query });
    const title = `${path.basename(after.fsPath)} (${what})`;
    vscode.commands.executeCommand("vscode.diff", before, after, title, { preserveFocus: true });
  }

  /** @param {vscode.Uri | undefined} uri */
  #reviewAt(uri) {
    return [...this.#open.values()].find((review) => review.uri.query === uri?.query);
  }

  /**
   * @param {number} id
   * @param {number} index
   */
  #toggle(id, index) {
    const rejected = new Set(this.#open.get(id)?.rejected);
    if (!rejected.delete(index)) rejected.add(index);
    this.choose(id, [...rejected]);
    this.#showChoice(id);
  }

  /** @param {number} id */
  #showChoice(id) {
    this.#tellChat({ event: "hunks_chosen", id, rejected: this.#open.get(id)?.rejected ?? [] });
  }

  /**
   * @param {vscode.Uri | undefined} uri
   * @param {boolean} apply
   */
  #decide(uri, apply) {
    const review = this.#reviewAt(uri ?? vscode.window.activeTextEditor?.document.uri);
    if (!review) return;
    const { proposal, rejected } = review;
    this.#rift.send({ cmd: "edit_decision", id: proposal.id, apply, rejected });
  }

  /** @param {number} id */
  async #close(id) {
    const query = this.#open.get(id)?.uri.query;
    this.#open.delete(id);
    const tabs = vscode.window.tabGroups.all
      .flatMap((group) => group.tabs)
      .filter(
        ({ input }) => input instanceof vscode.TabInputTextDiff && input.modified.query === query,
      );
    await vscode.window.tabGroups.close(tabs, true);
    this.#texts.delete(`${query}`);
    this.#texts.delete(`${query}-old`);
  }
}

export { Reviews };
