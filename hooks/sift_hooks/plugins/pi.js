const KINDS = { grep: "search", find: "listing", ls: "listing" };
const STATUS = /\n\nCommand exited with code (\d+)$/;
const NOTICE = /\n\n\[Showing [^\n]*\]$/;
const MAX_PASSAGES = 40;

async function command(event, request) {
  const status = event.isError ? STATUS.exec(request.text) : ["", 0];
  if (!status) return null; // It was refused, aborted or timed out.
  const text = request.text.slice(0, request.text.length - status[0].length);
  const notice = event.details?.fullOutputPath && NOTICE.exec(text);
  const fields = { ...request, command: event.input.command, exit_code: Number(status[1]) };
  const shown = notice
    ? await askAboutCut(
        { ...fields, text: text.slice(0, notice.index) },
        event.details.fullOutputPath,
        (part) => part + notice[0],
      )
    : await ask({ ...fields, text });
  return shown && shown + status[0];
}

// Each file's hits are a passage. With few files, runs of lines are; with many, runs of files.
function passages(text) {
  const lines = text.split(/(?<=\n)/);
  const file = (line) => /^(.*?)[:-]\d+[:-] /.exec(line ?? "")?.[1];
  let starts = [...lines.keys()].filter((at) => !at || file(lines[at]) !== file(lines[at - 1]));
  if (starts.length < 3) starts = [...lines.keys()];
  const step = Math.ceil(starts.length / MAX_PASSAGES);
  starts = starts.filter((_, at) => at % step === 0);
  return starts.map((start, at) => lines.slice(start, starts[at + 1]).join(""));
}

export default function (pi) {
  let task = null;
  pi.on("before_agent_start", (event) => {
    task = typeof event.prompt === "string" ? event.prompt.toWellFormed?.() ?? event.prompt : task;
  });
  const shorten = async (event, context) => {
    const [block, ...others] = event.content;
    // A nested call's result goes to the script that made it.
    if (others.length || block.type !== "text" || event.parentToolCallId) return;
    if (!isFirst(event.toolCallId)) return;
    const tool = event.toolName;
    const request = { text: block.text, tool, source: "hook-pi", cwd: context?.cwd ?? process.cwd() };
    let text = null;
    if (tool === "bash") {
      text = await command(event, request);
    } else if (Object.hasOwn(KINDS, tool) && !event.isError) {
      // This goes no further than sift, unless the user has turned semantic selection on.
      const semantic =
        tool === "grep" ? { task, path: event.input.path || ".", passages: passages(block.text) } : null;
      text = await ask({ ...request, kind: KINDS[tool], semantic });
    }
    // Pi drops the structured content unless it is handed back.
    if (text) return { content: [{ ...block, text }], structuredContent: event.structuredContent };
  };
  pi.on("tool_result", quietly(shorten));
}
