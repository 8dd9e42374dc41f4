const SIFT = "__SIFT__";
const PATIENCE_MS = 8000;
const OURS = /^(?:Bash|Grep|Glob|mcp__.*)$/;

const calls = new Map(); // The result's row does not say what was called.
let worker = null; // Promises the socket's path, "-" if there can be none, or null.

function start($) {
  const started = new Promise((resolve) => {
    $.clock.sleep(PATIENCE_MS).then(() => resolve(null), () => {});
    void (async () => {
      let said = "";
      try {
        // The worker lives for as long as this loop does.
        for await (const { stream, text } of $.process.spawn({ argv: [SIFT, "hook", "claude-worker"] })) {
          if (stream === "stdout" && (said += text).endsWith("\n")) resolve(said.trim());
        }
      } catch {}
      resolve(null);
      if (worker === started && said.trim() !== "-") worker = null;
    })();
  });
  return started;
}

async function ask($, payload) {
  const body = JSON.stringify(payload);
  const socketPath = await (worker ??= start($));
  if (!socketPath) return null;
  const limit = { timeoutMs: PATIENCE_MS };
  if (socketPath !== "-") {
    try {
      const reply = await $.http.fetch("http://sift/", { method: "POST", body, socketPath, ...limit });
      return JSON.parse(reply.text).content;
    } catch {
      worker = null;
      return null;
    }
  }
  const { stdout } = await $.process.run([SIFT, "hook", "claude"], { stdin: body, ...limit });
  return stdout && JSON.parse(stdout).content;
}

export function register(on) {
  let active = false;

  on("session.start", async ($, e, next) => {
    // The settings hook stands down when it sees this, so nothing is compacted or counted twice.
    active = Boolean(await (worker ??= start($)));
    await $.env.set("SIFT_CLAUDE_MOD", active ? "1" : undefined);
    return next(e);
  });

  on("tool.call", async ($, e, next) => {
    const outcome = await next(e);
    if (active && OURS.test(e.tool)) {
      const { stdout, stderr, ...result } = e.tool === "Bash" && !outcome.isError ? outcome.result ?? {} : {};
      const tool_input = { command: e.command, output_mode: e.output_mode };
      calls.set(e.tool_use_id, { tool_name: e.tool, tool_input, result });
      if (calls.size > 1000) calls.delete(calls.keys().next().value);
    }
    return outcome;
  });

  on("session.append", { door: "tool-result" }, async ($, e, next) => {
    const content = [];
    for (const block of e.message.content) {
      const call = calls.get(block.tool_use_id);
      calls.delete(block.tool_use_id);
      let shown = null;
      try {
        const event = call && { hook_event_name: "session.append", cwd: await $.session.cwd() };
        shown = call && (await ask($, { ...event, ...call, block }));
      } catch {}
      content.push(shown ? { ...block, content: shown } : block);
    }
    return next({ ...e, message: { ...e.message, content } });
  });
}
