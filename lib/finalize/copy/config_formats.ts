import type { SharedFile } from "../../languages/config_files.ts";
import { jsonText } from "../../system/files.ts";

export type Table = Record<string, unknown>;

export interface ConfigFormat {
  /** Throws on a malformed file. */
  parse(text: string): unknown;
  print(table: Table): string;
}

/**
 * Python's dialect, in which an indented line continues the value above it.
 * Values stay as they are written.
 */
function parseIni(text: string): Table {
  const sections = new Map<string, Map<string, string>>();
  let section = new Map<string, string>();
  let key = "";
  for (const line of text.split(/\r\n?|\n/).filter((line) => !/^\s*([#;]|$)/.test(line))) {
    const header = /^\[(.+?)\]/.exec(line);
    const entry = /^(\S[^=:]*?)\s*[=:](.*)$/.exec(line);
    if (header) {
      section = sections.get(header[1]) ?? new Map();
      sections.set(header[1], section);
    } else if (entry) {
      key = entry[1];
      section.set(key, entry[2].trim());
    } else if (section.has(key)) {
      section.set(key, `${section.get(key)}\n${line}`);
    } else {
      throw new SyntaxError(`no key or section: ${line}`);
    }
  }
  return Object.fromEntries([...sections].map(([name, keys]) => [name, Object.fromEntries(keys)]));
}

function printIni(table: Table): string {
  return Object.entries(table).map(([name, section]) => {
    const lines = Object.entries(section as Table).map(([key, value]) => `${key} = ${value}\n`);
    return `[${name}]\n${lines.join("")}`;
  }).join("\n");
}

export async function configFormat(name: SharedFile["format"]): Promise<ConfigFormat> {
  switch (name) {
    case "ini":
      return { parse: parseIni, print: printIni };
    case "text":
      return { parse: (text) => ({ text }), print: ({ text }) => String(text) };
    case "json":
      return { parse: (await import("@std/jsonc")).parse, print: jsonText };
    case "toml": {
      const { parse, stringify } = await import("smol-toml");
      return { parse, print: stringify };
    }
    case "yaml": {
      const { parse, stringify } = await import("yaml");
      return { parse, print: stringify };
    }
  }
}
