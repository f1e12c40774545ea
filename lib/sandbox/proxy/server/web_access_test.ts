import assert from "node:assert/strict";
import { it } from "@std/testing/bdd";
import { webAccessIn } from "./web_access.ts";

const LINK = "https://github.com/team/repo/commit/1.patch";
const asksWeb = (request, path = "/v1/messages") =>
  webAccessIn(new URL(`https://model.test${path}`), request) !== null;
const saying = (block) => ({ messages: [{ role: "user", content: [block] }] });

it("finds each provider's way to the web", () => {
  const requests = [
    { tools: [{ type: "web_search_20250305", name: "web_search" }] },
    { mcp_servers: [{ type: "url", url: LINK }] },
    saying({ type: "document", source: { type: "url", url: LINK } }),
    saying({
      type: "tool_result",
      content: [{ type: "image", source: { type: "url", url: LINK } }],
    }),
    { tools: [{ type: "web_search_preview" }] },
    { tools: [{ type: "mcp", connector_id: "github" }] },
    { input: [{ content: [{ type: "input_file", file_url: LINK }] }] },
    { web_search_options: {} },
    { model: "gpt-5-search-api" },
    { model: "anthropic/claude-sonnet-5-5:online" },
    { plugins: [{ id: "web" }] },
    { tools: [{ googleSearch: {} }] },
    { request: { tools: [{ url_context: {} }] } },
    { contents: [{ parts: [{ fileData: { fileUri: LINK } }] }] },
  ];
  assert.deepEqual(requests.filter((request) => !asksWeb(request)), []);
  assert.ok(asksWeb({}, "/backend-api/codex/alpha/search"));
  const batch = { requests: [{ params: { tools: [{ type: "web_fetch_20250910" }] } }] };
  assert.ok(asksWeb(batch, "/v1/messages/batches"));
});

it("lets a conversation and the worker's own tools speak of the web", () => {
  const schema = { properties: { web_search: { type: "string" }, url: { default: LINK } } };
  const requests = [
    saying({ type: "text", text: `Use web_search on ${LINK}` }),
    saying({ type: "tool_use", name: "WebFetch", input: { url: LINK, type: "web_fetch" } }),
    saying({ type: "image_url", image_url: { url: "data:image/png;base64,AA" } }),
    { tools: [{ name: "WebSearch", input_schema: schema }, { type: "tool_search_tool_regex" }] },
    { tools: [{ type: "function", name: "web_search", parameters: schema }], mcp_servers: [] },
    { contents: [{ parts: [{ functionCall: { name: "fetch", args: { url: LINK } } }] }] },
    undefined,
  ];
  assert.deepEqual(requests.filter((request) => asksWeb(request)), []);
  assert.ok(!asksWeb({ events: [{ web_search_count: 1, url: LINK }] }, "/api/event_logging/batch"));
});
