// The conversation as it is read: prompts, thinking, replies, calls and notices.

import { AgentCard, CallCard, taskCard } from "./calls.js";
import { copyButton, el, icon } from "./dom.js";
import { Markdown } from "./markdown.js";
import { Scroller } from "./scroller.js";
import { counted, duration, inert } from "./text.js";

/** @import { Event, EventOf, Picture, Place } from "./protocol.js" */

/** @param {Picture} picture */
export function thumbnail(picture) {
  const src = `data:${picture.media_type};base64,${picture.data}`;
  return el("img", { class: "thumbnail", src, alt: "An attached image" });
}

export class Feed {
  scroller = new Scroller();
  #place;
  /** @type {Map<string, CallCard>} */
  #calls = new Map();
  /** @type {Map<string, AgentCard>} */
  #agents = new Map();
  /** @type {{ element: HTMLElement, markdown: Markdown } | undefined} The one that is arriving. */
  #reply;
  /** @type {{ label: HTMLElement, text: Text } | undefined} */
  #thinking;

  /** @param {Place} place */
  constructor(place) {
    this.#place = place;
  }

  clear() {
    this.#endStep();
    this.#calls.clear();
    this.#agents.clear();
    this.scroller.clear();
  }

  /** @param {Event} event */
  receive(event) {
    switch (event.event) {
      case "turn_start":
      case "steered":
        return this.#prompt(event);
      case "command_start":
        return this.scroller.append(el("div", "entry prompt command", inert(event.line)));
      case "iteration":
        return this.#endStep();
      case "thinking":
        return this.#think(event.text);
      case "content_html":
        return this.#openReply().markdown.stream(event.blocks, event.start);
      case "content_done":
        return this.#finishReply(event);
      case "done":
        return this.#finishTurn(event);
      case "info":
        return this.#inform(event);
      case "warning":
        return this.warn(event.text);
      case "tool_start":
        return this.#startCall(event);
      case "tool_output":
        return this.#calls.get(event.call_id)?.addOutput(event.text);
      case "tool_result":
        return this.#calls.get(event.call_id)?.finish(event);
      case "edit_diff":
        return this.#calls.get(event.call_id)?.showDiff(event);
      case "saved_edit":
        return this.#calls.get(event.call_id)?.showProposal(event.hunks);
      case "call":
        return this.#calls.get(event.call_id)?.showOriginal(event.output);
      case "subagent_started":
        return this.#startAgent(event);
      case "subagent":
        return this.#agents.get(event.tag)?.add(event);
      case "subagent_finished":
        return this.#agents.get(event.tag)?.finish(event.steps);
      case "task_finished":
        return this.scroller.append(taskCard(event));
    }
  }

  /** @param {string} text */
  warn(text) {
    const attributes = { class: "entry notice warning", role: "alert" };
    this.scroller.append(el("div", attributes, icon("warning"), el("span", "", inert(text))));
  }

  /** Nothing that was under way will now end by itself. */
  abandon() {
    this.#endStep();
    for (const card of [...this.#calls.values(), ...this.#agents.values()]) {
      if (card.isRunning) card.setState("failed");
    }
  }

  /** @param {EventOf<"turn_start" | "steered">} prompt */
  #prompt({ text, images }) {
    this.#endStep();
    if (!text && images.length === 0) return; // A finished task started this turn.
    const pictures = images.length > 0 && el("div", "pictures", ...images.map(thumbnail));
    this.scroller.append(el("div", "entry prompt", pictures, inert(text)));
  }

  /** @param {string} text */
  #think(text) {
    if (!this.#thinking) {
      this.#thinking = { label: el("span", "pulse", "Thinking"), text: new Text() };
      const summary = el("summary", "", icon("chevron"), this.#thinking.label);
      const body = el("div", "", this.#thinking.text);
      this.scroller.append(el("details", "entry thinking", summary, body));
    }
    this.#thinking.text.appendData(inert(text));
  }

  #endThinking() {
    if (this.#thinking) {
      this.#thinking.label.className = "";
      this.#thinking.label.textContent = "Thought";
    }
    this.#thinking = undefined;
  }

  #endStep() {
    this.#endThinking();
    this.#reply = undefined;
  }

  #openReply() {
    this.#endThinking();
    if (!this.#reply) {
      const markdown = new Markdown(this.#place);
      this.#reply = { markdown, element: el("div", "entry reply", markdown.element) };
      this.scroller.append(this.#reply.element);
    }
    return this.#reply;
  }

  /** @param {EventOf<"content_done">} reply */
  #finishReply({ text, blocks }) {
    if (blocks.length > 0) {
      const { element, markdown } = this.#openReply();
      markdown.show(blocks);
      element.append(copyButton(() => text, "Copy the reply"));
    } else {
      this.#reply?.element.remove(); // All of it was a call, written as text.
    }
    this.#endStep();
  }

  /** @param {EventOf<"done">} end */
  #finishTurn({ stop_reason, stats, cost }) {
    this.abandon();
    const facts = [duration(stats.duration_ms)];
    if (stop_reason === "cancelled") facts.unshift("Stopped");
    if (stats.output_tokens) {
      facts.push(counted(stats.output_tokens, "token"), `${Math.round(stats.tokens_per_sec)}/s`);
    }
    if (cost) facts.push(`$${cost.toFixed(4)}`);
    this.scroller.append(el("div", "entry turn-end", facts.join(" · ")));
  }

  /** @param {EventOf<"info">} info */
  #inform({ text, command, blocks }) {
    if (blocks) {
      const markdown = new Markdown(this.#place);
      markdown.show(blocks);
      this.scroller.append(el("div", "entry said", markdown.element));
    } else if (command && text.trim().includes("\n")) {
      this.scroller.append(el("pre", { class: "entry said table", tabindex: "0" }, inert(text)));
    } else {
      this.scroller.append(el("div", "entry notice", inert(text)));
    }
  }

  /** @param {EventOf<"tool_start">} start */
  #startCall(start) {
    this.#endThinking();
    const card = new CallCard(this.#place, start);
    this.#calls.set(start.call_id, card);
    this.scroller.append(card.element);
  }

  /** @param {EventOf<"subagent_started">} start */
  #startAgent(start) {
    const card = new AgentCard(start);
    this.#agents.set(start.tag, card);
    this.scroller.append(card.element);
  }
}
