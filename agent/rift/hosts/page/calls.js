// The cards of tool calls and of sub-agents.

import { counts, hunkRows } from "./diff.js";
import { button, copyButton, el, fill, icon, iconButton } from "./dom.js";
import { linkToFile } from "./markdown.js";
import { counted, duration, inert, printed } from "./text.js";

/** @import { IconName } from "./dom.js" */
/** @import { EventOf, Hunk, Place } from "./protocol.js" */

const LIVE_CHARACTERS = 20_000; // The end of a running command's output. Its result has it all.
const UNFOLDED_LINES = 80; // A longer diff starts folded.
/** @type {Record<string, IconName>} */
const ICONS = { read: "file", write: "edit", edit: "edit", bash: "terminal", fetch: "globe" };

/** A row that unfolds. Its body is drawn only while it is open. */
class Card {
  #mark = el("span", { class: "mark", role: "img" });
  meta = el("span", "meta");
  subject = el("span", "subject");
  body = el("div", "card-body");
  element = el("details", "entry card");

  /**
   * @param {IconName} iconName
   * @param {string} name
   * @param {string} subject
   */
  constructor(iconName, name, subject) {
    this.subject.textContent = inert(subject);
    const title = el("span", "name", inert(name));
    const summary = el("summary", "", icon(iconName), title, this.subject, this.meta, this.#mark);
    this.element.append(summary, this.body);
    this.setState("running");
  }

  get isRunning() {
    return this.element.dataset.state === "running";
  }

  /** @param {"running" | "done" | "failed"} state */
  setState(state) {
    this.element.dataset.state = state;
    this.#mark.setAttribute("aria-label", state);
    if (state === "running") fill(this.#mark, el("span", "spinner"));
    else fill(this.#mark, icon(state === "done" ? "check" : "close"));
  }
}

export class CallCard extends Card {
  #place;
  #start;
  #output = "";
  #pre = el("pre", { class: "output", tabindex: "0" });
  #hasOriginal = false;
  #isToggledByUser = false;
  #isDrawDue = false;
  /** @type {(() => HTMLElement[]) | undefined} */
  #drawDiff;
  /** @type {string | undefined} */
  #original;
  #showsOriginal = false;

  /**
   * @param {Place} place
   * @param {EventOf<"tool_start">} start
   */
  constructor(place, start) {
    super(ICONS[start.kind] ?? "tool", start.name, start.subject);
    this.#place = place;
    this.#start = start;
    if (start.file) linkToFile(place, this.subject, start.file, Number(start.args.offset) || 0);
    this.element.addEventListener("toggle", () => this.#draw());
    this.element.firstElementChild?.addEventListener("click", () => {
      this.#isToggledByUser = true;
    });
  }

  /** @param {string} text */
  addOutput(text) {
    this.#output = (this.#output + text).slice(-LIVE_CHARACTERS);
    this.#unfold(true);
    if (this.#isDrawDue) return;
    this.#isDrawDue = true;
    requestAnimationFrame(() => {
      this.#isDrawDue = false;
      if (!this.isRunning) return;
      const pre = this.#pre;
      const isAtEnd = pre.scrollHeight - pre.scrollTop - pre.clientHeight < 20;
      pre.textContent = printed(this.#output);
      if (isAtEnd) pre.scrollTop = pre.scrollHeight;
    });
  }

  /** @param {EventOf<"tool_result">} result */
  finish(result) {
    this.#output = result.output;
    this.#hasOriginal = result.has_original;
    this.setState(result.ok ? "done" : "failed");
    if (!result.ok) fill(this.meta, (result.error_type ?? "").replaceAll("_", " "));
    else if (result.duration_ms && result.duration_ms >= 500) {
      fill(this.meta, duration(result.duration_ms));
    }
    this.#unfold(!result.ok && this.element.open);
    this.#draw();
  }

  /** @param {EventOf<"edit_diff">} diff */
  showDiff(diff) {
    this.#drawDiff = () => [el("div", "diff", ...diff.hunks.map(hunkRows))];
    const editor = this.#place.editor;
    const open = () => editor?.openChange(diff.call_id);
    fill(
      this.meta,
      counts(diff.added, diff.removed),
      editor && iconButton("diff", "Open the diff", open),
    );
    this.#unfold(diff.added + diff.removed <= UNFOLDED_LINES);
    this.#draw();
  }

  /**
   * A saved conversation has only what the model proposed, which the user may have amended.
   * @param {Hunk[]} hunks
   */
  showProposal(hunks) {
    this.#drawDiff = () => [
      el("div", "diff", ...hunks.map(hunkRows)),
      el("div", "card-foot", `As proposed. Result: ${inert(this.#output)}`),
    ];
  }

  /** @param {string} output */
  showOriginal(output) {
    this.#original = output;
    this.#draw();
  }

  /** @param {boolean} isOpen */
  #unfold(isOpen) {
    if (!this.#isToggledByUser) this.element.open = isOpen;
  }

  #draw() {
    if (!this.element.open) return;
    if (this.#drawDiff) return fill(this.body, ...this.#drawDiff());
    const output = this.#showsOriginal ? (this.#original ?? this.#output) : this.#output;
    this.#pre.textContent = printed(output);
    fill(this.body, this.#arguments(), this.#pre, !this.isRunning && this.#footer(output));
    if (this.isRunning) this.#pre.scrollTop = this.#pre.scrollHeight;
  }

  /** The arguments that the row does not already show whole. */
  #arguments() {
    const isCut = this.subject.scrollWidth > this.subject.clientWidth;
    const rows = Object.entries(this.#start.args)
      .filter(([, value]) => isCut || value !== this.#start.subject)
      .map(([name, value]) => {
        const text = typeof value === "string" ? value : JSON.stringify(value);
        return el("div", "", el("dt", "", inert(name)), el("dd", "", inert(text)));
      });
    return rows.length > 0 && el("dl", "arguments", ...rows);
  }

  /** @param {string} output */
  #footer(output) {
    const switchOutput = () => {
      this.#showsOriginal = !this.#showsOriginal;
      if (this.#original === undefined) {
        this.#place.send({ cmd: "get_call", call_id: this.#start.call_id });
      }
      this.#draw();
      this.body.querySelector("button")?.focus();
    };
    const other = this.#showsOriginal ? "Show what the model read" : "Show the whole output";
    const lines = counted(output.trimEnd().split("\n").length, "line");
    const isShortened = this.#hasOriginal && !this.#showsOriginal;
    return el(
      "div",
      "card-foot",
      el("span", "", isShortened ? `${lines}, shortened by sift` : lines),
      this.#hasOriginal && button("link", switchOutput, other),
      copyButton(() => output, "Copy the output"),
    );
  }
}

export class AgentCard extends Card {
  #lines = el("div", "output");

  /** @param {EventOf<"subagent_started">} start */
  constructor(start) {
    super("agent", start.tag, start.label);
    this.element.classList.add("lane");
    this.element.title = start.model;
    this.body.append(this.#lines);
  }

  /** @param {EventOf<"subagent">} activity */
  add(activity) {
    this.#lines.append(el("div", activity.warn ? "warned" : "", inert(activity.text)));
    fill(this.meta, inert(activity.text));
  }

  /** @param {number} steps */
  finish(steps) {
    fill(this.meta, counted(steps, "step"));
    this.setState("done");
  }
}

/** @param {EventOf<"task_finished">} task */
export function taskCard(task) {
  const card = new Card("terminal", "background", task.label);
  card.setState(task.ok ? "done" : "failed");
  card.body.append(el("pre", "output", printed(task.preview) || "(no output)"));
  return card.element;
}
