// A reporter for `node --test`, which checks find at `$NODE_REPORTER`. It writes JUnit XML.
// Node's own names no file before version 22, and drops the failure of a parent test or a hook.

import { fileURLToPath } from "node:url";

const escape = (text) =>
  String(text).replace(/[<>&"]|[^ -\uffff]/g, (char) => "&#" + char.charCodeAt(0) + ";");

function element(tag, attributes, content = "") {
  const pairs = Object.entries(attributes).map(([key, value]) =>
    " " + key + '="' + escape(value) + '"'
  );
  return "<" + tag + pairs.join("") + ">" + content + "</" + tag + ">";
}

/** A test's cases. A parent's own failure is that of all its subtests, and so is its leave to fail. */
function* casesOf(test, file, outer) {
  const { name, skip, todo, details: { type, error }, subtests } = test;
  const ownFailure = error?.failureType === "subtestsFailed" && subtests.length > 0
    ? undefined
    : error;
  const failure = ownFailure ?? outer.failure;
  const skipped = outer.skipped ||
    [skip, todo].some((reason) => reason !== undefined && reason !== false);
  for (const subtest of subtests) {
    yield* casesOf(subtest, file, { groups: [...outer.groups, name], failure, skipped });
  }
  if (!ownFailure && (subtests.length > 0 || type === "suite")) return;
  const cause = failure?.cause ?? failure;
  const failed = failure
    ? element("failure", { message: cause.message ?? cause }, escape(cause.stack ?? ""))
    : "";
  const attributes = { file, classname: outer.groups.join(" > "), name };
  // A test that skips itself may still fail, and only a todo has leave to.
  const isAllowed = skipped && (!ownFailure || skip === undefined);
  yield element("testcase", attributes, isAllowed ? "<skipped/>" : failed) + "\n";
}

export default async function* report(events) {
  yield "<testsuites>\n";
  // By depth, the tests whose parent has yet to end.
  const ended = [];
  for await (const { type, data } of events) {
    if (type !== "test:pass" && type !== "test:fail") continue;
    const test = { ...data, subtests: ended.splice(data.nesting + 1).flat() };
    const file = data.file?.startsWith("file:") ? fileURLToPath(data.file) : data.file ?? "";
    if (data.nesting === 0) yield* casesOf(test, file, { groups: [] });
    else ended[data.nesting] = [...ended[data.nesting] ?? [], test];
  }
  // A file that dies leaves tests without their parent. Its own failure is reported.
  yield "</testsuites>\n";
}
