const STATUS = /\n\n\(Command exited with code -?\d+\)$/;
const LIMIT = 64000; // Characters that OpenClaw lets the model read.

async function shorten({ toolName, args, cwd, result }) {
  const [block, ...others] = result.content;
  const { exitCode, truncated } = result.details ?? {};
  if (toolName !== "exec" || block.type !== "text") return;
  if (!Number.isInteger(exitCode) && !truncated) return; // It is still running.
  const [status = ""] = STATUS.exec(block.text) ?? [];
  const text = block.text.slice(0, block.text.length - status.length);
  const shown = await ask({
    text,
    host_text: text.slice(0, LIMIT),
    command: args.command,
    exit_code: exitCode,
    complete: !truncated,
    tool: toolName,
    source: "hook-openclaw",
    cwd,
  });
  if (shown) return { result: { ...result, content: [{ ...block, text: shown + status }, ...others] } };
}

export default {
  id: "sift",
  name: "sift",
  register(api) {
    api.registerAgentToolResultMiddleware(quietly(shorten), { runtimes: ["openclaw"] });
  },
};
