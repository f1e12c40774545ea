import { groupBy } from "../../system/collections.ts";
import { columns } from "../../system/text.ts";
import { isTask, type Mined, type Outcome, type RejectedCommit } from "./mine.ts";
import { isBuildFailure, REASONS } from "./reasons.ts";

const SUBJECT_WIDTH = 70;

function short({ commit }: Outcome): string {
  return commit.slice(0, 8);
}

/** For a commit that was built. A warning or a cause that has been `shown` before is cut to its first line. */
export function outcomeLine(outcome: Outcome, shown: Set<string>): string {
  const subject = outcome.subject.slice(0, SUBJECT_WIDTH);
  const indented = (text: string): string => {
    const [start, ...rest] = text.split("\n");
    const details = shown.has(text) ? [] : rest;
    shown.add(text);
    return [`  ${start}`, ...details].join("\n    ");
  };
  if (!isTask(outcome)) {
    const cause = outcome.detail ? [indented(outcome.detail)] : [];
    return [`rejected ${short(outcome)} (${outcome.reason})  ${subject}`, ...cause].join("\n");
  }
  const warnings = outcome.warnings.map((warning) => indented(`warning: ${warning}`));
  return [`added    ${outcome.name}  ${subject}`, ...warnings].join("\n");
}

/** The largest first. */
function groupsOf({ rejected }: Mined): RejectedCommit[][] {
  return [...groupBy(rejected, ({ reason }) => reason).values()]
    .sort((a, b) => b.length - a.length);
}

/** The commit whose failure to build the user should see, if that is what held mining back. */
export function blockingFailure(mined: Mined): RejectedCommit | undefined {
  const failures = mined.rejected.filter(isBuildFailure);
  const someBuild = mined.rejected.some(({ reason }) => REASONS[reason].build === "works");
  if (mined.tasks.length === 0 && !someBuild) return failures[0];
  return mined.stopped === "cannot_build" ? failures.at(-1) : undefined;
}

function causeOf(commit: RejectedCommit): string[] {
  return commit.detail ? [`For ${short(commit)}: ${commit.detail}`] : [];
}

const FEW = 0.01;

function likelyRescued(group: readonly RejectedCommit[]): number {
  return group.length * (REASONS[group[0].reason].chance ?? FEW);
}

function rescueLines(mined: Mined): string[] {
  const failure = blockingFailure(mined);
  if (failure) {
    const what = mined.tasks.length === 0 ? "This repo" : "The older history";
    return [`${what} cannot be built here.`, ...causeOf(failure), REASONS[failure.reason].rescue!];
  }
  const [[example] = []] = groupsOf(mined).filter(([{ reason }]) => REASONS[reason].rescue)
    .sort((a, b) => likelyRescued(b) - likelyRescued(a));
  if (!example) return [];
  const { rescue } = REASONS[example.reason];
  return [
    `The group that can most likely be rescued is ${example.reason}. ${rescue}`,
    ...isBuildFailure(example) ? causeOf(example) : [],
  ];
}

const ENDINGS: Record<Mined["stopped"], string> = {
  tasks: "For more, raise --tasks.",
  last: "For more, raise --last.",
  history: "That is the whole history.",
  cannot_build: "Mining stopped early.",
};

function featuresLine({ features }: Mined): string {
  const seen = `Features among them, of several related commits each: ${features}.`;
  return features > 0 ? `${seen} \`mine --features\` makes a task of each.` : seen;
}

export function miningSummary(mined: Mined, { features = false } = {}): string {
  const { tasks, rejected, stopped } = mined;
  const added = tasks.filter((task) => task.new).length;
  const rows = groupsOf(mined).map((commits) => {
    const [{ reason }] = commits;
    return [String(commits.length).padStart(5), reason, REASONS[reason].text];
  });
  return [
    `Commits looked at: ${[...tasks, ...rejected].flatMap(({ commits }) => commits).length}. ` +
    `Tasks: ${tasks.length}, of which new: ${added}. ${ENDINGS[stopped]}`,
    ...rows.length > 0 ? ["The other commits:", columns(rows)] : [],
    ...features ? [] : [featuresLine(mined)],
    ...rescueLines(mined),
  ].join("\n");
}
