// The GitHub issues that a commit closes, as they were first written. Later edits may tell the fix.

import { z } from "zod";
import { distinct } from "../../system/collections.ts";
import { messageOf } from "../../system/errors.ts";
import { AS_USER } from "../../system/git/fetch.ts";
import { isGitUrl, tryGit } from "../../system/git/git.ts";
import { parseLine } from "../../system/lines.ts";
import { which } from "../../system/places.ts";
import { announceOnce } from "../../system/progress.ts";
import { runTool } from "../../system/shell.ts";
import type { MadeCommit } from "../change/shipped_change.ts";

const QUERY = `query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    issueOrPullRequest(number: $number) {
      ...original
      ... on PullRequest { closingIssuesReferences(first: 3) { nodes { ...original } } }
    }
  }
}
fragment original on Issue {
  title
  body
  createdAt
  userContentEdits(first: 100) { nodes { editedAt diff } }
  timelineItems(itemTypes: RENAMED_TITLE_EVENT, first: 1) {
    nodes { ... on RenamedTitleEvent { previousTitle } }
  }
}`;

const nodesOf = <Node extends z.ZodType>(node: Node) => z.object({ nodes: z.array(node) });

const issueSchema = z.object({
  title: z.string(),
  body: z.string(),
  createdAt: z.coerce.date(),
  /** `diff` is the whole text after an edit, and the first text counts as one. Null if deleted. */
  userContentEdits: nodesOf(z.object({ editedAt: z.string(), diff: z.string().nullable() })),
  timelineItems: nodesOf(z.object({ previousTitle: z.string() })),
});

type Issue = z.infer<typeof issueSchema>;

const answerSchema = z.object({
  data: z.object({
    repository: z.object({
      issueOrPullRequest: z.union([
        issueSchema.transform((issue) => [issue]),
        z.object({ closingIssuesReferences: nodesOf(issueSchema) })
          .transform(({ closingIssuesReferences }) => closingIssuesReferences.nodes),
      ]).nullable(),
    }),
  }),
});

const SECONDS = 15;
const MOST_REFERENCES = 4;
const REMOTE = /^(?:\w+:\/\/)?(?:[^@/]+@)?([^:/]+)(?::\d+)?[:/]([^/]+)\/([^/]+?)(?:\.git)?\/?$/;
/** GitHub's keywords that close an issue, and the places where it puts a pull request's number. */
const CLOSES =
  /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +(?:#|\S+\/(\S+\/\S+)\/issues\/)(\d+)/gi;
const PULL_REQUEST = /^Merge pull request #(\d+)|^.*\(#(\d+)\)[ \t]*(?:\n|$)/;

interface Tracker {
  endpoint: string;
  token: string;
  owner: string;
  name: string;
}

/** A token in the environment is for one host, and goes to no other. */
async function findTracker(source: string): Promise<Tracker | null> {
  const url = isGitUrl(source)
    ? source
    : (await tryGit(source, ["config", "remote.origin.url"], AS_USER)).stdout.trim();
  const [, host, owner, name] = isGitUrl(url) && REMOTE.exec(url) || [];
  if (!host) return null;
  const { GH_TOKEN, GITHUB_TOKEN, GITHUB_SERVER_URL, GITHUB_GRAPHQL_URL } = Deno.env.toObject();
  const isUsualHost = host === new URL(GITHUB_SERVER_URL || "https://github.com").hostname;
  // `gh` would give this one for any host at all.
  const env = {
    GH_ENTERPRISE_TOKEN: "",
    GITHUB_ENTERPRISE_TOKEN: "",
    GH_TOKEN: "",
    GITHUB_TOKEN: "",
  };
  const token = isUsualHost && (GH_TOKEN || GITHUB_TOKEN) ||
    which("gh") &&
      (await runTool(["gh", "auth", "token", "--hostname", host], { env })).stdout.trim();
  if (!token) return null;
  const standard = host === "github.com"
    ? "https://api.github.com/graphql"
    : `https://${host}/api/graphql`;
  return { endpoint: isUsualHost && GITHUB_GRAPHQL_URL || standard, token, owner, name };
}

/** By repo. One that has failed is not asked again. */
const trackers = new Map<string, Promise<Tracker | null>>();

function numbersIn(message: string, { owner, name }: Tracker): number[] {
  const closed = [...message.matchAll(CLOSES)]
    .filter(([, repo]) => !repo || repo.toLowerCase() === `${owner}/${name}`.toLowerCase())
    .map(([, , number]) => number);
  const [, merged, squashed] = PULL_REQUEST.exec(message) ?? [];
  return distinct([...closed, merged ?? squashed ?? []].flat()).map(Number)
    .slice(0, MOST_REFERENCES);
}

async function fetchIssues(
  { endpoint, token, ...repo }: Tracker,
  number: number,
): Promise<Issue[]> {
  const response = await fetch(endpoint, {
    method: "POST",
    headers: { "authorization": `bearer ${token}`, "content-type": "application/json" },
    body: JSON.stringify({ query: QUERY, variables: { ...repo, number } }),
    signal: AbortSignal.timeout(SECONDS * 1000),
  });
  const text = await response.text();
  const answer = answerSchema.safeParse(parseLine(text));
  if (!answer.success) throw new Error(`HTTP ${response.status}: ${text.slice(0, 200)}`);
  return answer.data.data.repository.issueOrPullRequest ?? [];
}

function firstText({ title, body, userContentEdits, timelineItems }: Issue): string {
  const [first] = userContentEdits.nodes.toSorted((a, b) => a.editedAt.localeCompare(b.editedAt));
  const text = first ? first.diff ?? "" : body;
  // A template's hints are in comments.
  return `${timelineItems.nodes[0]?.previousTitle ?? title}\n\n${
    text.replace(/<!--[^]*?-->/g, "")
  }`;
}

/** Each with its title as its first line. None, if neither `gh` nor a token can read them. */
export async function linkedIssues(
  source: string,
  { message, date }: Pick<MadeCommit, "message" | "date">,
): Promise<string[]> {
  if (!trackers.has(source)) trackers.set(source, findTracker(source));
  const tracker = await trackers.get(source);
  if (!tracker) return [];
  try {
    const found = await Promise.all(
      numbersIn(message, tracker).map((n) => fetchIssues(tracker, n)),
    );
    return found.flat().filter(({ createdAt }) => createdAt < date).map(firstText);
  } catch (error) {
    trackers.set(source, Promise.resolve(null));
    announceOnce(
      `warning: the prompts are drafted without their issues, since ${tracker.endpoint} failed: ` +
        `${messageOf(error)}. Check the login with \`gh auth status\`, or GITHUB_TOKEN.`,
    );
    return [];
  }
}
