const SOURCE = "__SOURCE__";
const KINDS = { grep: "search", glob: "listing" };
const NOTICE_ABOVE = /^\.\.\.output truncated\.\.\.\n\nFull output saved to: [^\n]*\n\n/;
const NOTICE_BELOW = /\n\n\[showing lines [^\n;]*; full output saved to ([^\n]*)\]$/;

function shorten(tool, input, text, metadata, cwd) {
  const request = { text, tool, source: SOURCE, cwd: cwd ?? process.cwd() };
  if (Object.hasOwn(KINDS, tool)) return ask({ ...request, kind: KINDS[tool] });
  if ((tool !== "bash" && tool !== "shell") || !Number.isInteger(metadata.exit)) return null;
  Object.assign(request, { command: input.command, exit_code: metadata.exit });
  if (!metadata.truncated) return ask(request);
  const [above = ""] = NOTICE_ABOVE.exec(text) ?? [];
  const [below = "", path = metadata.outputPath] = (!above && NOTICE_BELOW.exec(text)) || [];
  request.text = text.slice(above.length, text.length - below.length);
  return askAboutCut(request, path, (part) => above + part + below);
}

// OpenCode 1 and Kilo call `server`; OpenCode 2 calls `setup`.
export default {
  id: "sift",
  server: async (context) => ({
    "tool.execute.after": quietly(async ({ tool, args, sessionID, callID }, output) => {
      if (!isFirst(`${sessionID} ${callID}`)) return;
      const cwd = context?.directory;
      if (typeof output.output === "string") {
        output.output = (await shorten(tool, args, output.output, output.metadata, cwd)) ?? output.output;
      } else if (!output.isError) {
        for (const block of output.content.filter(({ type }) => type === "text")) {
          const request = { text: block.text, kind: "other", tool, source: SOURCE, cwd };
          block.text = (await ask(request)) ?? block.text;
        }
      }
    }),
  }),
  setup: async (context) => {
    const after = async ({ tool, input, result, sessionID, id }) => {
      const [block, ...others] = result.content;
      if (block.type !== "text" || !isFirst(`${sessionID} ${id}`)) return;
      const text = await shorten(tool, input, block.text, result.metadata, context.location?.directory);
      if (text) result.content = [{ ...block, text }, ...others];
    };
    await context.tool?.hook?.("execute.after", quietly(after));
  },
};
