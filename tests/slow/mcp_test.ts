import { describe } from "@std/testing/bdd";
import { itLoadsServers } from "../support/mcp.ts";

describe("MCP servers", () => {
  itLoadsServers("codex");
  itLoadsServers("opencode");
});
