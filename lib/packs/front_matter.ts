import { parseDocument } from "yaml";

const FRONT_MATTER = /^---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)/;

/** A Markdown file's YAML header, and its text. Every scalar is a string, so a skill named `007` keeps its name. */
export interface Prompt {
  keys: Record<string, unknown>;
  body: string;
}

function readYaml(text: string): Prompt["keys"] | null {
  const document = parseDocument(text, { schema: "failsafe", uniqueKeys: false });
  if (document.errors.length > 0) return null;
  try {
    return { ...document.toJS() };
  } catch {
    // Text that opens with `*` reads as an alias that nothing defines.
    return null;
  }
}

/** Claude Code accepts a value that is not YAML, such as `description: Use when: stuck`, so packs have them. */
function readEntry(entry: string): Prompt["keys"] {
  const [, key, value] = /^([\w-]+):([^]*)/.exec(entry) ?? [];
  return readYaml(entry) ?? (key ? { [key]: value.trim().replace(/\s*\n\s*/g, " ") } : {});
}

export function splitFrontMatter(text: string): Prompt {
  const [whole = "", header = ""] = FRONT_MATTER.exec(text) ?? [];
  const keys = readYaml(header) ??
    Object.assign({}, ...header.split(/^(?=[\w-]+:)/m).map(readEntry));
  return { keys, body: text.slice(whole.length).trim() };
}

/** A key's value, if it is text. */
export function textOf({ keys }: Prompt, key: string): string | undefined {
  const value = keys[key];
  return typeof value === "string" && value.trim() || undefined;
}
