import { answerAsText, uniqueId } from "../../lib/agents/dialect.ts";
import { JSON_ONLY } from "../../lib/agents/json_answer.ts";
import { promptTokens } from "../../lib/system/tokens.ts";

const textOf = ({ content }) => [content].flat().map((part) => part?.text ?? part).join("\n");

/** OpenAI's chat completions. `toolFor` gives an action's tool and its arguments. */
export function chatDialect(toolFor) {
  return {
    decode({ url, headers }, body) {
      if (!url.endsWith("/chat/completions")) return null;
      const { model, messages } = JSON.parse(body);
      const [first, last] = [messages[1], messages.at(-1)].map(textOf);
      return {
        session: "",
        subagent: null,
        model,
        forPo: first.includes(JSON_ONLY),
        first,
        last,
        body,
        headers,
      };
    },
    encode(reply, { model }) {
      const { error, text, actions = [], tokens } = answerAsText(reply);
      if (error) return Response.json({ error }, { status: error.status });
      // The arguments come in two pieces, as they would from a model.
      const calls = actions.map(toolFor).flatMap(([name, input], index) => [
        { index, id: uniqueId("call"), type: "function", function: { name, arguments: "{" } },
        { index, function: { arguments: JSON.stringify(input).slice(1) } },
      ]);
      const usage = {
        prompt_tokens: promptTokens(tokens),
        prompt_tokens_details: {
          cached_tokens: tokens.cache_read,
          cache_write_tokens: tokens.cache_write,
        },
        completion_tokens: tokens.output,
      };
      const chunks = [
        { choices: [{ index: 0, delta: { role: "assistant", content: text } }] },
        ...calls.map((call) => ({ choices: [{ index: 0, delta: { tool_calls: [call] } }] })),
        { choices: [{ index: 0, delta: {}, finish_reason: calls.length ? "tool_calls" : "stop" }] },
        { choices: [], usage },
      ].map((chunk) =>
        JSON.stringify({ id: "chat", object: "chat.completion.chunk", model, ...chunk })
      );
      const stream = [...chunks, "[DONE]"].map((data) => `data: ${data}\n\n`).join("");
      return new Response(stream, { headers: { "content-type": "text/event-stream" } });
    },
  };
}
