// Written by `padlog init`, and removed by `padlog deinit`.
// Each `init` writes it anew. It passes OpenCode's events to `padlog hook opencode`, for plugin API versions 1 and 2.
import { execFile } from "node:child_process";
import { unwatchFile, watchFile } from "node:fs";

const WAKES = false;

/** An exception in a plugin can block a tool, so none gets out. */
const safely = (handler) => async (...values) => {
  try {
    await handler(...values);
  } catch {}
};

/** `wake` starts a turn in a session. */
function connect(cwd, wake) {
  const parents = new Map();
  /** The hook's reply to this event, which is empty if it has none or is missing. */
  const hook = (session, hook_event_name, details, flags = []) =>
    new Promise((resolve) => {
      const child = execFile("padlog", ["hook", "opencode", ...flags], { timeout: 5000 }, (_, stdout) => {
        try {
          resolve(JSON.parse(stdout).hookSpecificOutput ?? {});
        } catch {
          resolve({});
        }
      });
      const who = parents.has(session) ? { session_id: parents.get(session), agent_id: session } : { session_id: session };
      child.stdin?.on("error", () => {});
      child.stdin?.end(JSON.stringify({ ...who, hook_event_name, cwd, ...details }));
    });
  const context = async (...event) => (await hook(...event)).additionalContext ?? "";

  // A brief belongs in the conversation, where its age shows. The system prompt holds it only until it can go there.
  const briefs = new Map();
  const brief = (session, source = "startup") => {
    if (!briefs.has(session)) briefs.set(session, context(session, parents.has(session) ? "SubagentStart" : "SessionStart", { source }));
    return briefs.get(session);
  };
  const withBrief = async (session, ...event) => {
    const waiting = brief(session);
    briefs.set(session, "");
    return [await waiting, await context(session, ...event)].filter(Boolean).join("\n");
  };
  const messages = new Map();
  const lastMessage = (session) => {
    const text = messages.get(session);
    messages.delete(session);
    return text;
  };
  // OpenCode does not wait for the handlers of its events before it exits.
  const running = new Set();
  const awaited = (call) => {
    running.add(call);
    return call.finally(() => running.delete(call));
  };
  const bells = new Map();
  const listen = async (session) => {
    const { bell, text } = await hook(session, "Stop", {}, ["--wake"]);
    if (!bell || bells.has(session)) return;
    bells.set(session, bell);
    // It must not keep a headless run from ending.
    watchFile(bell, { persistent: false, interval: 200 }, safely(({ size }) => size > 0 && wake(session, text)));
  };
  const ended = async (session) => {
    briefs.delete(session);
    if (bells.has(session)) unwatchFile(bells.get(session));
    bells.delete(session);
    await hook(session, "SessionEnd");
  };
  return {
    parents,
    waiting: async (session) => (session ? [await brief(session)].filter(Boolean) : []),
    compacted(session) {
      briefs.delete(session);
      return brief(session, "compact");
    },
    prompted: (session, prompt) => withBrief(session, "UserPromptSubmit", { prompt }),
    async calling(session, tool_name, tool_input) {
      if (tool_name.startsWith("padlog_")) Object.assign(tool_input, (await hook(session, "PreToolUse", { tool_name, tool_input })).updatedInput);
    },
    called: (session, tool_name, tool_input, tool_response) => withBrief(session, "PostToolUse", { tool_name, tool_input, tool_response }),
    said: (session, text) => messages.set(session, text),
    summarized: (session) => awaited(hook(session, "PostCompact", { compact_summary: lastMessage(session) })),
    asks: (session, message) => hook(session, "Notification", { notification_type: "permission_prompt", message }),
    // OpenCode cannot be given one more turn, so the hook is told that it has had one.
    async idle(session) {
      const stopped = awaited(hook(session, parents.has(session) ? "SubagentStop" : "Stop", { stop_hook_active: true, last_assistant_message: lastMessage(session) }));
      if (WAKES && wake && !parents.has(session)) await awaited(listen(session));
      await stopped;
    },
    ended,
    async exited() {
      await Promise.all(running);
      await Promise.all([...briefs.keys()].filter((session) => !parents.has(session)).map(ended));
    },
  };
}

async function server({ directory, client }) {
  const padlog = connect(directory, (id, text) => client.session.promptAsync({ path: { id }, body: { parts: [{ type: "text", text }] } }));
  return {
    "shell.env": safely(({ sessionID }, output) => {
      if (sessionID) output.env.OPENCODE_SESSION_ID = sessionID;
    }),
    "experimental.chat.system.transform": safely(async ({ sessionID }, output) => {
      output.system.push(...(await padlog.waiting(sessionID)));
    }),
    "experimental.session.compacting": safely(async ({ sessionID }, output) => {
      output.context.push(...[await padlog.compacted(sessionID)].filter(Boolean));
    }),
    "chat.message": safely(async ({ sessionID }, { message, parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text);
      const text = await padlog.prompted(sessionID, typed.join("\n"));
      // Parts are ordered by their ids.
      if (text) parts.push({ id: `${parts.at(-1)?.id ?? "prt_"}p`, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    }),
    "experimental.text.complete": safely(({ sessionID }, { text }) => padlog.said(sessionID, text)),
    dispose: safely(padlog.exited),
    "tool.execute.before": safely(({ sessionID, tool }, { args }) => padlog.calling(sessionID, tool, args)),
    "tool.execute.after": safely(async ({ sessionID, tool, args }, output) => {
      const response = tool === "bash" ? { output: output.output, exit_code: output.metadata?.exit } : undefined;
      const text = await padlog.called(sessionID, tool, args, response);
      if (!text) return;
      // The result of an MCP tool has not been made into text yet.
      if (Array.isArray(output.content)) output.content.push({ type: "text", text });
      else output.output += `\n\n${text}`;
    }),
    event: safely(async ({ event: { type, properties } }) => {
      const session = properties.info?.id ?? properties.sessionID;
      if (type === "session.created" && properties.info?.parentID) padlog.parents.set(session, properties.info.parentID);
      if (type === "session.compacted") await padlog.summarized(session);
      if (type === "permission.asked") await padlog.asks(session, `It needs a permission for ${properties.permission}`);
      if (type === "session.idle") await padlog.idle(session);
      if (type === "session.deleted") await padlog.ended(session);
    }),
  };
}

const setup = safely(async (ctx) => {
  const padlog = connect(ctx.location?.directory ?? process.cwd());
  const push = (event, texts) => event.system.push(...texts.filter(Boolean).map((text) => ({ type: "text", text })));
  await ctx.session.hook("context", safely(async (event) => push(event, await padlog.waiting(event.sessionID))));
  await ctx.session.hook("compaction", safely(async (event) => push(event, [await padlog.compacted(event.sessionID)])));
  await ctx.tool.hook(
    "execute.after",
    safely(async (event) => {
      const text = event.status === "error" ? "" : await padlog.called(event.sessionID, event.tool, event.input);
      if (!text) return;
      const { content = [] } = event.result;
      event.result = {
        ...event.result,
        content: typeof content === "string" ? `${content}\n\n${text}` : [...content, { type: "text", text }],
      };
    }),
  );
  void safely(async () => {
    for await (const event of ctx.event.subscribe()) {
      if (event.type === "session.deleted") await padlog.ended(event.data.sessionID);
    }
  })();
});

export default { id: "padlog", setup, server };
