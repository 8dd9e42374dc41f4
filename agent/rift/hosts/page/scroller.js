// A long list that follows its end, until the reader scrolls away from it.

import { el, iconButton } from "./dom.js";

const GROUP_SIZE = 24;
const NEAR_END = 24; // Pixels.

export class Scroller {
  #list = el("div", "feed");
  #view = el(
    "div",
    { class: "scroller", tabindex: "0", role: "region", "aria-label": "Conversation" },
    this.#list,
  );
  #jump = iconButton("down", "Go to the latest", () => this.follow());
  #group = el("div", "group");
  #isFollowing = true;
  #lastTop = 0;
  element = el("div", "transcript", this.#view, this.#jump);

  constructor() {
    this.#jump.classList.add("jump");
    this.clear();
    this.#view.addEventListener("scroll", () => this.#scrolled(), { passive: true });
    // Unfolding something is a wish to read it where it is.
    this.#view.addEventListener("click", (event) => {
      if (event.target instanceof Element && event.target.closest("summary")) {
        this.#isFollowing = false;
      }
    });
    const observer = new ResizeObserver(() => this.#resized());
    observer.observe(this.#list);
    observer.observe(this.#view);
  }

  get isEmpty() {
    return this.#group.childElementCount === 0;
  }

  clear() {
    this.#group = el("div", "group");
    this.#list.replaceChildren(this.#group);
  }

  /** @param {HTMLElement} entry */
  append(entry) {
    // The browser lays out no full group that is off the screen, so length costs nothing.
    if (this.#group.childElementCount >= GROUP_SIZE) {
      this.#group = el("div", "group");
      this.#list.append(this.#group);
    }
    this.#group.append(entry);
  }

  follow() {
    this.#isFollowing = true;
    this.#resized();
  }

  /** @param {number} pages Negative for up. */
  page(pages) {
    this.#view.scrollBy(0, pages * this.#view.clientHeight * 0.85);
  }

  #isAtEnd() {
    const view = this.#view;
    return view.scrollHeight - view.scrollTop - view.clientHeight < NEAR_END;
  }

  #scrolled() {
    const top = this.#view.scrollTop;
    if (this.#isAtEnd()) this.#isFollowing = true;
    else if (top < this.#lastTop) this.#isFollowing = false;
    this.#lastTop = top;
    this.#jump.hidden = this.#isFollowing;
  }

  #resized() {
    if (this.#isFollowing || this.#isAtEnd()) {
      this.#isFollowing = true;
      this.#view.scrollTop = this.#view.scrollHeight;
      this.#lastTop = this.#view.scrollTop;
    }
    this.#jump.hidden = this.#isFollowing;
  }
}
