// The parts of `rift --serve` that the page and the VS Code extension use. See docs/serve.md.

export type Command = { cmd: string; [field: string]: unknown };
export type Picture = { media_type: string; data: string };
export type Hunk = { old_start: number | null; new_start: number | null; lines: string[] };
export type Option = { text: string; kind: string };
export type PlanItem = { text: string; done: boolean };
export type Waiting = { id: number; text: string; steers: boolean };
export type Completion = { text: string; description: string };
export type Saved = {
  id: string;
  path: string;
  title: string;
  cwd: string;
  saved_at: number;
  turns: number;
};
export type Stats = { duration_ms: number; output_tokens: number; tokens_per_sec: number };

interface Fields {
  ready: { session: string; commands: string[]; version: string };
  setup: { host: string; models: string[]; problem: string };
  state: { ref?: string; events: Event[] };
  status: {
    id: string;
    session: string;
    cwd: string;
    title: string;
    model: string;
    effort: string;
    approve: boolean;
    read_only: boolean;
    busy: boolean;
  };
  context: { used: number; limit: number };
  tokens_saved: { total: number };
  models: { models: string[] };
  sessions: { ref?: string; items: Saved[] };
  commands: { ref?: string; items: { name: string; description: string }[] };
  completions: { ref?: string; start: number; items: Completion[] };
  queue: { items: Waiting[] };
  withdrawn: { ref?: string; texts: string[] };
  plan: { items: PlanItem[] };

  turn_start: { text: string; images: Picture[] };
  steered: { text: string; images: Picture[] };
  command_start: { line: string };
  iteration: { n: number };
  thinking: { text: string };
  content: { text: string };
  content_html: { start: number; blocks: string[] };
  content_done: { text: string; blocks: string[] };
  done: { stop_reason: string; stats: Stats; cost: number | null };
  info: { text: string; command?: string; syntax?: string; blocks?: string[] };
  warning: { text: string };

  tool_start: {
    call_id: string;
    name: string;
    kind: string;
    subject: string;
    args: Record<string, unknown>;
    file: string | null;
  };
  tool_output: { call_id: string; text: string };
  tool_result: {
    call_id: string;
    ok: boolean;
    output: string;
    has_original: boolean;
    error_type: string | null;
    duration_ms: number | null;
  };
  edit_diff: { call_id: string; file: string; added: number; removed: number; hunks: Hunk[] };
  saved_edit: { call_id: string; hunks: Hunk[] };
  call: {
    ref?: string;
    call_id: string;
    output: string;
    file?: string;
    old?: string;
    new?: string;
  };
  subagent_started: { tag: string; model: string; label: string };
  subagent: { tag: string; text: string; warn: boolean };
  subagent_finished: { tag: string; steps: number };
  task_finished: { label: string; ok: boolean; preview: string };

  ask: {
    id: number;
    kind: string;
    question: string;
    detail: string[];
    options: Option[];
    secret: boolean;
    tag: string | null;
  };
  edit_review: {
    id: number;
    path: string;
    label: string;
    old: string;
    new: string;
    is_new: boolean;
    hunks: Hunk[];
    options: Option[];
    tag: string | null;
  };
  ask_closed: { id: number };
  edit_review_closed: { id: number };

  // These come from whoever runs `rift --serve` for the page.
  exited: { title: string; detail: string; help?: string };
  hunks_chosen: { id: number; rejected: number[] };
  insert: { text: string };
}

export type EventOf<Name extends keyof Fields> = { event: Name } & Fields[Name];
export type Event = { [Name in keyof Fields]: EventOf<Name> }[keyof Fields];

export type Draft = { text: string; images: Picture[] };
export type LocalCommand = { name: string; description: string; run(): void };

/** What a chat needs from the place that shows it. */
export interface Place {
  /** False if it could not be sent. */
  send(command: Command): boolean;
  commands: LocalCommand[];
  loadDraft(): Draft | undefined;
  saveDraft(draft: Draft): void;
  /** The title, or whether the chat is working or waiting, may have changed. */
  changed?(): void;
  editor?: {
    openFile(path: string, line: number): void;
    openChange(callId: string): void;
    openReview(id: number): void;
    chooseHunks(id: number, rejected: number[]): void;
    openSettings(): void;
  };
}

/** What `rift web` says about the window as a whole. A tab's own events carry `tab`. */
export type WindowEvent =
  | { event: "welcome"; token: string; theme: string; is_desktop: boolean; notice: string }
  | { event: "tabs"; items: { id: number; cwd: string }[] }
  | { event: "tab_opened"; id: number }
  | { event: "sessions"; items: Saved[] }
  | { event: "folders"; path: string; items: string[] }
  | { event: "error"; text: string };
