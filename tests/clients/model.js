// A model that answers each request with the next step of a script, in three wire formats.
import { createServer } from "node:http";

const events = (all) => all.map((event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`).join("");

const formats = {
  anthropic({ text, tool, input, tokens }, id) {
    const block = tool ? { type: "tool_use", id: `toolu_${id}`, name: tool, input: {} } : { type: "text", text: "" };
    const delta = tool ? { type: "input_json_delta", partial_json: JSON.stringify(input) } : { type: "text_delta", text };
    const usage = { input_tokens: tokens, output_tokens: 5 };
    return events([
      { type: "message_start", message: { id: `msg_${id}`, type: "message", role: "assistant", model: "claude-sonnet-4-5", content: [], usage } },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: tool ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ]);
  },
  responses({ text, tool, namespace, input, patch, tokens }, id) {
    const call = patch ? { type: "custom_tool_call", input: patch } : { type: "function_call", namespace, arguments: JSON.stringify(input) };
    const item = tool ? { ...call, name: tool, call_id: `call_${id}` } : { type: "message", role: "assistant", id: `msg_${id}`, content: [{ type: "output_text", text }] };
    const usage = { input_tokens: tokens, output_tokens: 5, total_tokens: tokens + 5 };
    return events([
      { type: "response.created", response: { id: `resp_${id}` } },
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id: `resp_${id}`, usage } },
    ]);
  },
  gemini({ text, tool, input, tokens }, _, isStream) {
    const parts = [tool ? { functionCall: { name: tool, args: input } } : { text }];
    const reply = { candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }], usageMetadata: { promptTokenCount: tokens, totalTokenCount: tokens + 5 } };
    return isStream ? events([reply]) : JSON.stringify(reply);
  },
};

/** `answer` gets each request's text and its JSON, and gives a step. */
export async function serve(test, answer) {
  let count = 0;
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    const format = request.url.includes("/messages") ? "anthropic" : request.url.includes("/responses") ? "responses" : "gemini";
    if (request.method !== "POST" || /count_?tokens/i.test(request.url)) {
      return response.setHeader("content-type", "application/json").end(JSON.stringify({ input_tokens: 10, totalTokens: 10, models: [] }));
    }
    const isStream = !request.url.includes(":generateContent");
    response.setHeader("content-type", isStream ? "text/event-stream" : "application/json");
    response.end(formats[format]({ tokens: 100, ...answer(body, JSON.parse(body)) }, count++, isStream));
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  test.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** Whether a request is the client's own, for a summary or a title, and no step of the agent. */
export function asksForSummary(json) {
  const last = JSON.stringify((json.messages ?? json.input ?? json.contents).slice(-2));
  return !json.tools?.length || json.text?.format?.schema?.properties?.title || /CONTEXT CHECKPOINT COMPACTION|detailed summary of the conversation/.test(last);
}
