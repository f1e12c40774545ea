import { parse as parseToml, TomlError } from "smol-toml";
import { isMap, isScalar, LineCounter, parseDocument } from "yaml";
import { messageOf, UsageError } from "../../system/errors.ts";
import { readUserText } from "../../system/user_text.ts";
import type { KeyPath, Source } from "../source.ts";

export function readYamlSource(path: string): Source {
  const lineCounter = new LineCounter();
  // YAML forbids indenting with tabs, which editors do all the same.
  const text = readUserText(path).replace(/^\t+/gm, (tabs) => "  ".repeat(tabs.length));
  const document = parseDocument(text, { lineCounter, prettyErrors: false });
  const lineAt = (offset = 0): number => lineCounter.linePos(offset).line;
  const [error] = document.errors;
  if (error) {
    throw new UsageError(`${path}:${lineAt(error.pos[0])}: ${error.message}. It must be YAML.`);
  }
  const keys = isMap(document.contents)
    ? document.contents.items.flatMap(({ key }) => isScalar(key) ? [key] : [])
    : [];
  const lineOf = ([wanted]: KeyPath): number =>
    lineAt(
      keys.find(({ value }) => String(value).toLowerCase() === String(wanted).toLowerCase())?.range
        ?.[0],
    );
  try {
    return { path, value: document.toJS() ?? {}, lineOf };
  } catch (error) {
    throw new UsageError(`${path}:1: ${messageOf(error)}. Write the values out.`);
  }
}

/** The parser keeps no positions, so each key is looked for below the one before. */
function tomlLine(text: string, keys: KeyPath): number {
  const lines = text.toLowerCase().split("\n");
  return 1 + keys.map((key) => String(key).toLowerCase()).reduce((from, key) => {
    const holdsKey = (line: string): boolean =>
      line.split(/[=#]/)[0].split(/[^\w-]+/).includes(key);
    return Math.max(from, lines.findIndex((line, index) => index >= from && holdsKey(line)));
  }, 0);
}

export function readTomlSource(path: string): Source {
  const text = readUserText(path);
  try {
    return { path, value: parseToml(text), lineOf: (keys) => tomlLine(text, keys) };
  } catch (error) {
    const line = error instanceof TomlError ? error.line : 1;
    throw new UsageError(`${path}:${line}: ${messageOf(error).split("\n")[0]}. It must be TOML.`);
  }
}
