import { parseDocument } from "yaml";

export const FRONT_MATTER = /^---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)/;

/** A Markdown file's YAML header, and its text. */
export interface Prompt {
  keys: Record<string, unknown>;
  body: string;
}

function readYaml(text: string): Prompt["keys"] | null {
  // With this schema every scalar is a string, so a skill named `007` keeps its name.
  const document = parseDocument(text, { schema: "failsafe", uniqueKeys: false });
  if (document.errors.length > 0) return null;
  try {
    return { ...document.toJS() };
  } catch {
    // Text that opens with `*` reads as an alias that nothing defines.
    return null;
  }
}

/** One key with its value, which is taken as plain text if it is not YAML. */
function readEntry(entry: string): Prompt["keys"] {
  const [, key, value] = /^([\w-]+):([^]*)/.exec(entry) ?? [];
  return readYaml(entry) ?? (key ? { [key]: value.trim().replace(/\s*\n\s*/g, " ") } : {});
}

/**
 * Claude Code accepts a header that is not YAML, such as `description: Use when: stuck`, so packs
 * have them. A front matter library would refuse the whole file.
 */
function readEachEntry(header: string): Prompt["keys"] {
  const entries = header.split(/^(?=[\w-]+:)/m);
  return Object.assign({}, ...entries.map(readEntry));
}

export function splitFrontMatter(text: string): Prompt {
  const [whole = "", header = ""] = FRONT_MATTER.exec(text) ?? [];
  const keys = readYaml(header) ?? readEachEntry(header);
  return { keys, body: text.slice(whole.length).trim() };
}

/** A key's value, if it is text. */
export function textOf({ keys }: Prompt, key: string): string | undefined {
  const value = keys[key];
  if (typeof value !== "string") return undefined;
  return value.trim() || undefined;
}
