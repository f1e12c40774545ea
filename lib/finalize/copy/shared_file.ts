import type { KeyPath, SharedFile } from "../../languages/config_files.ts";
import { jsonText } from "../../system/files.ts";

type Table = Record<string, unknown>;

interface ConfigFormat {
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

async function configFormat(name: SharedFile["format"]): Promise<ConfigFormat> {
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

/** The versions of a file or of a value in it. One that does not exist is undefined. */
export interface Versions<T> {
  base: T | undefined;
  /** The task's own: the overlay's if it has one, else the base's. */
  original: T | undefined;
  worker: T | undefined;
}

function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value) &&
    !(value instanceof Date);
}

function same(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

/** The original list with the worker's additions. A pattern that starts with `!` takes away. */
function grown(original: unknown, worker: unknown): unknown {
  if (!Array.isArray(original) || !Array.isArray(worker)) return original;
  const isNew = (entry: unknown): boolean => !original.some((known) => same(known, entry));
  return [...original, ...worker.filter((entry) => isNew(entry) && !String(entry).startsWith("!"))];
}

interface Rules {
  steers(key: KeyPath): boolean;
  grows(key: KeyPath): boolean;
  findsModules(key: KeyPath): boolean;
}

function mergeValue(
  key: KeyPath,
  { base, original, worker }: Versions<unknown>,
  rules: Rules,
): unknown {
  if (same(original, worker)) return worker;
  if (isTable(original) || (original === undefined && isTable(worker))) {
    const [inBase, inOriginal, inWorker] = [base, original, worker]
      .map((value) => new Map(isTable(value) ? Object.entries(value) : []));
    const entries = [...new Set([...inWorker.keys(), ...inOriginal.keys()])].map((name) => {
      const values = {
        base: inBase.get(name),
        original: inOriginal.get(name),
        worker: inWorker.get(name),
      };
      return [name, mergeValue([...key, name], values, rules)];
    }).filter(([, value]) => value !== undefined);
    if (entries.length > 0) return Object.fromEntries(entries);
    // An empty table counts too: pytest reads no other file once it has found its section.
    if (rules.steers(key)) return original;
    const wasEmptied = isTable(worker) && Object.keys(worker).length > 0;
    return wasEmptied ? (original && {}) : worker;
  }
  if (rules.grows(key)) return grown(original, worker);
  const fillsIn = rules.findsModules(key) && same(worker, base) && original !== undefined;
  return rules.steers(key) || fillsIn ? original : worker;
}

/**
 * The worker's version of a config file, with the task's value at each key that steers the check.
 * Gives "worker" if that changes nothing.
 * Gives "original" if nothing of the worker's is left, or if the file cannot be read.
 */
export async function mergeSharedFile(
  file: SharedFile,
  texts: Versions<string>,
  command: string,
): Promise<"worker" | "original" | { text: string }> {
  const format = await configFormat(file.format);
  const parse = (text: string | undefined): unknown =>
    text === undefined ? undefined : format.parse(text);
  let values;
  try {
    values = {
      base: parse(texts.base),
      original: parse(texts.original),
      worker: parse(texts.worker),
    };
  } catch {
    return "original";
  }
  const { original, worker } = values;
  if (!isTable(worker)) return "original";
  const merged = mergeValue([], values, {
    steers: (key) => file.steers(key, { original, command }),
    findsModules: (key) => file.findsModules?.(key) ?? false,
    grows: (key) =>
      original !== undefined && (file.growing ?? []).some((growing) => same(growing, key)),
  });
  if (merged === undefined) return "original";
  if (same(merged, worker)) return "worker";
  return same(merged, original) ? "original" : { text: format.print(merged as Table) };
}
