// Building elements. A string always becomes a text node, so no text can turn into markup.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Record<string, string>} [attributes] A string is the class.
 * @param {Child[]} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  const named = typeof attributes === "string" ? { class: attributes } : attributes;
  for (const [name, value] of Object.entries(named)) {
    if (value) element.setAttribute(name, value);
  }
  fill(element, ...children);
  return element;
}

/**
 * Replaces an element's children, skipping the absent ones.
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => (child ? [child] : [])));
}

/**
 * @param {string} className
 * @param {() => void} action
 * @param {Child[]} children
 */
export function button(className, action, ...children) {
  const element = el("button", { class: className, type: "button" }, ...children);
  element.addEventListener("click", (event) => {
    event.preventDefault(); // Inside a <summary>, a click would also fold it.
    action();
  });
  return element;
}

/**
 * @param {keyof typeof ICONS} name
 * @param {string} label
 * @param {() => void} action
 */
export function iconButton(name, label, action) {
  const element = button("icon-button", action, icon(name));
  element.title = label;
  element.setAttribute("aria-label", label);
  return element;
}

/** @param {() => string} text */
export function copyButton(text, label = "Copy") {
  const element = iconButton("copy", label, async () => {
    await navigator.clipboard.writeText(text());
    fill(element, icon("check"));
    setTimeout(() => fill(element, icon("copy")), 1200);
  });
  element.classList.add("copy");
  return element;
}

// Strokes on a grid of 16.
const ICONS = {
  agent: "M3 3v3.5a3 3 0 0 0 3 3h7M10 6.5l3 3-3 3",
  check: "M3 8.5l3.2 3.2L13 4.8",
  chevron: "M6 4l4 4-4 4",
  close: "M4 4l8 8M12 4l-8 8",
  copy: "M5.5 5.5h8v8h-8zM10.5 5.5v-3h-8v8h3",
  diff: "M2 3h12v10H2zM8 3v10",
  down: "M8 3v10M3.5 8.5L8 13l4.5-4.5",
  edit: "M2.5 13.5l.7-3.2 7.6-7.6 2.5 2.5-7.6 7.6zM9.3 4.2l2.5 2.5",
  file: "M3.5 2h5.5l3.5 3.5V14h-9zM9 2v3.5h3.5",
  folder: "M2 3.5h4l1.5 1.8H14v7.2H2z",
  globe: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2M2 8h12M8 2c-3 3-3 9 0 12 3-3 3-9 0-12",
  image: "M2 3h12v10H2zM2 11l3.5-3.5 4 4L11 10l3 3M10.5 6h.1",
  list: "M6 4h8M6 8h8M6 12h8M2.5 4h.1M2.5 8h.1M2.5 12h.1",
  logo: "M7 1.5L4.5 6.5l2.5 2-2 6M11 1.5L8.5 6l3 2.3-2.5 6.2",
  plus: "M8 3v10M3 8h10",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.3 10.3L14 14",
  shield: "M8 1.8l5 1.8v4c0 3.2-2.2 5.4-5 6.6-2.8-1.2-5-3.4-5-6.6v-4z",
  sidebar: "M2 3h12v10H2zM6 3v10",
  stop: "M4.5 4.5h7v7h-7z",
  terminal: "M3 4.5L6.5 8 3 11.5M8.5 12H13",
  theme: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2v12M8 5l4-1M8 8h6M8 11l4 1",
  tool: "M8 2l5.2 3v6L8 14l-5.2-3V5zM8 6.5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3",
  undo: "M5.5 3L2.5 6l3 3M2.5 6h7a3.5 3.5 0 0 1 0 7H6",
  up: "M8 13V3M3.5 7.5L8 3l4.5 4.5",
  warning: "M8 2.2l6.3 11H1.7zM8 6.5v3M8 11.4h.1",
};

/** @typedef {keyof typeof ICONS} IconName */

/** @param {IconName} name */
export function icon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  const path = document.createElementNS(namespace, "path");
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("class", `icon icon-${name}`);
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}
