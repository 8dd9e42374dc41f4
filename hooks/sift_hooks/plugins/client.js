import { spawn } from "node:child_process";
import { lstat, readFile } from "node:fs/promises";
import { createInterface } from "node:readline";

const SIFT = "__SIFT__";
const PATIENCE_MS = 8000;
const MAX_BYTES = 8 << 20;

let child = null;
let asked = 0;

function start() {
  const process = spawn(SIFT, ["compact", "--protocol=json-v2"], {
    stdio: ["pipe", "pipe", "ignore"],
    windowsHide: true,
  });
  const waiting = new Map();
  const stop = () => {
    if (child?.process === process) child = null;
    process.kill();
    for (const settle of waiting.values()) settle(null);
  };
  process.on("error", stop).on("exit", stop);
  process.stdin.on("error", stop);
  createInterface({ input: process.stdout }).on("line", (line) => {
    try {
      const reply = JSON.parse(line);
      waiting.get(reply.id)(reply);
    } catch {
      stop();
    }
  });
  // The child ends when its input closes, and must not keep the host alive until then.
  for (const handle of [process, process.stdin, process.stdout]) handle.unref?.();
  return { process, waiting, stop };
}

// The text to show in place of the host's own, or null.
function ask(request) {
  if (request.text.length > MAX_BYTES) return null;
  const { process, waiting, stop } = (child ??= start());
  const id = ++asked;
  return new Promise((resolve) => {
    const timer = setTimeout(stop, PATIENCE_MS);
    waiting.set(id, (reply) => {
      clearTimeout(timer);
      waiting.delete(id);
      resolve(reply?.output_tokens < reply?.input_tokens ? reply.text : null);
    });
    process.stdin.write(`${JSON.stringify({ version: 2, id, ...request })}\n`);
  });
}

// For output that the host cut to `text` and saved at `path`: all of it if that is shorter still,
// and otherwise the host's part, put back in its notice by `noticed`.
async function askAboutCut(request, path, noticed) {
  const saved = path && (await lstat(path).catch(() => null));
  if (saved?.isFile() && saved.size <= MAX_BYTES) {
    const whole = { ...request, text: await readFile(path, "utf8"), host_text: request.text };
    // The trial has no source, so that only what the model gets is recorded.
    const shown = (await ask({ ...whole, source: null })) && (await ask(whole));
    if (shown) return `${shown.trimEnd()}\n[Full output: ${path}]`;
  }
  const shown = await ask({ ...request, complete: false });
  return shown && noticed(shown);
}

// A user's and a project's copy of this file may both be loaded. Only the first acts on a call.
function isFirst(call) {
  const seen = (globalThis[Symbol.for("sift.calls")] ??= new Map());
  if (!seen.has(call)) seen.set(call, isFirst);
  if (seen.size > 1000) seen.delete(seen.keys().next().value);
  return seen.get(call) === isFirst;
}

// Some hosts put a plugin's exception in place of the tool's result.
const quietly = (handle) => async (...given) => {
  try {
    return await handle(...given);
  } catch {
    return undefined;
  }
};
