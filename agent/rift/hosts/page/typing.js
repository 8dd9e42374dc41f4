// The user's typing goes first: a key must wait for the next frame while anything else moves.

const PAUSE = 300; // Milliseconds without a key, after which typing has stopped.
const root = document.documentElement;

/** @type {Set<() => void>} */
const waiting = new Set();
let lastDrawn = 0;
/** @type {number | undefined} */
let timer;

addEventListener("keydown", (event) => {
  root.toggleAttribute("data-typing", true);
  clearTimeout(timer);
  timer = setTimeout(stopped, PAUSE);
  // The next key is furthest away just after this one's frame.
  if (event.timeStamp - lastDrawn > PAUSE) requestAnimationFrame(() => setTimeout(drawAll));
});

function stopped() {
  root.removeAttribute("data-typing");
  drawAll();
}

function drawAll() {
  lastDrawn = performance.now();
  for (const draw of waiting) draw();
  waiting.clear();
}

/**
 * Calls `draw` once, however often it is given: at once, or between two keys.
 * @param {() => void} draw
 */
export function drawSoon(draw) {
  if (waiting.size === 0 && !root.hasAttribute("data-typing")) setTimeout(drawAll);
  waiting.add(draw);
}

/** @param {() => void} draw */
export function cancelDrawing(draw) {
  waiting.delete(draw);
}
