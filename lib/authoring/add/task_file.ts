const COMMENTS: Record<string, string> = {
  repo: "The work copy starts at this commit, and holds nothing later.",
  setup: "Runs once, and what it makes is cached.",
  suite: "The tests as the worker leaves them. They must be green.",
  findGuards:
    "On first use the suite runs on both sides. Its other tests become guards, and it and the typecheck count if they are green.",
  allow: "With a listed shell the worker may run only these, git and the basic file commands.",
  source: "Editing these counts as coding.",
  protect:
    "What steers the hidden tests and the typecheck. A worker's changes to that do not reach them.",
  requirements:
    "Tests that fail before the change and pass after it. Merge, retitle or delete them as you see fit.",
  solutions:
    'For `flowbench task check`, such as { "patch": "reference/NAME/wrong.patch", "fails": ["R1"] }',
  oracle:
    "The hidden tests are laid over the worker's result. The guards passed before the change, and still must.",
};

/** JSON on one line if that fits, else with an item a line. */
function layOut(value: unknown, indent: string): string {
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const isList = Array.isArray(value);
  const inner = `${indent}  `;
  const items = definedEntries(value).map(([key, item]) => {
    const text = layOut(item, inner);
    return isList ? text : `${JSON.stringify(key)}: ${text}`;
  });
  const line = isList ? `[${items.join(", ")}]` : `{ ${items.join(", ")} }`;
  if (indent.length + line.length <= 100) return line;
  const body = `\n${inner}${items.join(`,\n${inner}`)}\n${indent}`;
  return isList ? `[${body}]` : `{${body}}`;
}

function definedEntries(value: object): [string, unknown][] {
  return Object.entries(value).filter(([, item]) => item !== undefined);
}

/** A task file, with a comment above each key that needs one. */
export function taskFileText(file: Record<string, unknown>, heading: readonly string[]): string {
  const entries = definedEntries(file).map(([key, value]) => {
    const comment = key in COMMENTS ? `  // ${COMMENTS[key]}\n` : "";
    return `${comment}  "${key}": ${layOut(value, "  ")}`;
  });
  // A line break in a test's name would end the comment.
  const comments = heading.map((line) => `// ${line.replace(/[\r\n\u2028\u2029]/g, " ")}\n`);
  return `${comments.join("")}{\n${entries.join(",\n")}\n}\n`;
}
