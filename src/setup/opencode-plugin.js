// Written by `padlog init`, and removed by `padlog deinit`.
// Each `init` writes it anew. It passes OpenCode's events to `padlog hook opencode`, for plugin API versions 1 and 2.
import { execFile } from "node:child_process";

const EDITS = new Set(["edit", "write", "multiedit", "patch", "apply_patch"]);

/** An exception in a plugin can block a tool, so none gets out. */
const safely = (handler) => async (...values) => {
  try {
    await handler(...values);
  } catch {}
};

function connect(cwd) {
  /** The context that the hook has for this event, or "" if it has none or is missing. */
  const hook = (session_id, hook_event_name, details) =>
    new Promise((resolve) => {
      const child = execFile("padlog", ["hook", "opencode"], { timeout: 5000 }, (_, stdout) => {
        try {
          resolve(JSON.parse(stdout).hookSpecificOutput.additionalContext);
        } catch {
          resolve("");
        }
      });
      child.stdin?.on("error", () => {});
      child.stdin?.end(JSON.stringify({ session_id, hook_event_name, cwd, ...details }));
    });

  // The system prompt is rebuilt for each request. A brief that stays the same keeps it cacheable.
  const briefs = new Map();
  return {
    async brief(session, source = "startup") {
      if (!session) return [];
      if (source === "compact" || !briefs.has(session)) briefs.set(session, hook(session, "SessionStart", { source }));
      return [await briefs.get(session)].filter(Boolean);
    },
    edited: async (session, tool_name, tool_input) =>
      EDITS.has(tool_name) ? hook(session, "PostToolUse", { tool_name, tool_input }) : "",
    async ended(session) {
      briefs.delete(session);
      await hook(session, "SessionEnd");
    },
  };
}

async function server({ directory }) {
  const padlog = connect(directory);
  return {
    "shell.env": safely(({ sessionID }, output) => {
      if (sessionID) output.env.OPENCODE_SESSION_ID = sessionID;
    }),
    "experimental.chat.system.transform": safely(async ({ sessionID }, output) => {
      output.system.push(...(await padlog.brief(sessionID)));
    }),
    "experimental.session.compacting": safely(async ({ sessionID }, output) => {
      output.context.push(...(await padlog.brief(sessionID, "compact")));
    }),
    "tool.execute.after": safely(async ({ sessionID, tool, args }, output) => {
      const warning = await padlog.edited(sessionID, tool, args);
      if (warning) output.output += `\n\n${warning}`;
    }),
    event: safely(async ({ event }) => {
      if (event.type === "session.deleted") await padlog.ended(event.properties.info?.id ?? event.properties.sessionID);
    }),
  };
}

const setup = safely(async (ctx) => {
  const padlog = connect(ctx.location?.directory ?? process.cwd());
  const briefing = (source) =>
    safely(async (event) => {
      for (const text of await padlog.brief(event.sessionID, source)) event.system.push({ type: "text", text });
    });
  await ctx.session.hook("context", briefing("startup"));
  await ctx.session.hook("compaction", briefing("compact"));
  await ctx.tool.hook(
    "execute.after",
    safely(async (event) => {
      const text = event.status === "error" ? "" : await padlog.edited(event.sessionID, event.tool, event.input);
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
