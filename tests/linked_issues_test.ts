import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { join } from "@std/path";
import { describe, it } from "@std/testing/bdd";
import { git } from "../lib/system/git/git.ts";
import { add, emptyBench } from "./support/added_task.ts";
import { expectExit, scratch } from "./support/flowbench.ts";
import { needing } from "./support/needs.ts";
import { repoWith } from "./support/repos.ts";
import { addWord, START, TEST_FLAGS } from "./support/shell_history.ts";
import { writeFiles } from "./support/tiny_bench.ts";

const ISSUE = {
  title: "Edited title",
  body: "Root cause: a missing echo.",
  createdAt: "2020-01-01T00:00:00Z",
  userContentEdits: {
    nodes: [
      { editedAt: "2020-01-03T00:00:00Z", diff: "Root cause: a missing echo." },
      {
        editedAt: "2020-01-01T00:00:00Z",
        diff: "<!-- Describe it -->\r\nI ran it and saw nothing.",
      },
    ],
  },
  timelineItems: { nodes: [{ previousTitle: "One is silent" }] },
};

const BY_NUMBER = {
  3: ISSUE,
  7: { closingIssuesReferences: { nodes: [ISSUE] } },
  8: { ...ISSUE, createdAt: "2099-01-01T00:00:00Z" },
};

/** Adds a task while a server on loopback stands in for GitHub. */
async function addWithTracker(message, { env = {}, origin = "git@github.com:o/r.git" }) {
  const asked = [];
  const server = createServer(async (request, response) => {
    const { variables } = await json(request);
    const token = request.headers.authorization.split(" ")[1];
    asked.push(`${token} ${variables.owner}/${variables.name}#${variables.number}`);
    if (token === "expired") return response.writeHead(401).end("Bad credentials");
    const issueOrPullRequest = BY_NUMBER[variables.number] ?? null;
    response.end(JSON.stringify({ data: { repository: { issueOrPullRequest } } }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  try {
    const { path } = await repoWith({ "Start": START, [message]: addWord("one") });
    await git(path, ["remote", "add", "origin", origin]);
    const cwd = emptyBench();
    const { stderr } = await expectExit(0, add("t", path, "--commit", "HEAD", ...TEST_FLAGS), {
      cwd,
      env: { GITHUB_GRAPHQL_URL: `http://127.0.0.1:${server.address().port}/graphql`, ...env },
    });
    const [request] = Deno.readTextFileSync(join(cwd, "tasks/t.md")).split("\n\n## Interface");
    return { asked, stderr, request: request.trim() };
  } finally {
    server.close();
  }
}

const AS_FIRST_WRITTEN = "One is silent\n\nI ran it and saw nothing.";

describe("a commit's issue", () => {
  const env = { GITHUB_TOKEN: "dummy" };

  it("is the request, as it was first written, unless it came after the work", async () => {
    const { asked, request } = await addWithTracker("Say one (#7)\n\nFixes #8", { env });
    assert.deepEqual([asked.sort(), request], [["dummy o/r#7", "dummy o/r#8"], AS_FIRST_WRITTEN]);
  });

  it("is read with the login of gh", needing("gh"), async () => {
    const hosts = { "hosts.yml": "github.com:\n  user: dev\n  oauth_token: of-gh\n" };
    const GH_CONFIG_DIR = writeFiles(scratch("gh"), hosts);
    const { asked, request } = await addWithTracker("Say one\n\nCloses #3", {
      env: { GH_CONFIG_DIR },
    });
    assert.deepEqual([asked, request], [["of-gh o/r#3"], AS_FIRST_WRITTEN]);
  });

  it("is done without if the login fails, or is for another host", async () => {
    const message = "Say one\n\nFixes #3";
    const refused = await addWithTracker(message, { env: { GITHUB_TOKEN: "expired" } });
    assert.match(refused.stderr, /without their issues.*HTTP 401.*gh auth status/);
    const elsewhere = await addWithTracker(message, { env, origin: "https://127.0.0.1:1/o/r" });
    assert.doesNotMatch(elsewhere.stderr, /without their issues/);
    assert.deepEqual([refused.request, elsewhere.request, elsewhere.asked], [
      "Say one",
      "Say one",
      [],
    ]);
  });
});
