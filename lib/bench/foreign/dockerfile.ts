import { basename, dirname, join, relative, resolve } from "@std/path";
import { UsageError } from "../../system/errors.ts";
import { isInside } from "../../system/files.ts";
import { readUserText } from "../../system/user_text.ts";
import { globMatcher } from "../../system/globs.ts";
import { parseLine } from "../../system/lines.ts";
import { imageName } from "../image.ts";
import { startingFiles } from "./common.ts";
import { isRoot, notGiven } from "./task_toml.ts";

/** An environment that is only files on top of an image. */
export interface PlainImage {
  image: string | null;
  workdir: string | null;
  env: Record<string, string>;
  /** Path in the container, to path on this machine. */
  files: Record<string, string>;
}

const WITHOUT_EFFECT = ["CMD", "LABEL", "EXPOSE", "MAINTAINER", "USER", "SHELL"];

function instructionsIn(text: string): { line: number; verb: string; rest: string }[] {
  const found = [];
  let open: { line: number; text: string } | null = null;
  for (const [index, line] of text.split("\n").map((line) => line.trim()).entries()) {
    if (line === "" || line.startsWith("#")) continue;
    open ??= { line: index + 1, text: "" };
    open.text += `${line.replace(/\\$/, "")} `;
    if (line.endsWith("\\")) continue;
    const [verb] = open.text.split(/\s/, 1);
    found.push({
      line: open.line,
      verb: verb.toUpperCase(),
      rest: open.text.slice(verb.length).trim(),
    });
    open = null;
  }
  return found;
}

function wordsOf(text: string): string[] {
  const list = parseLine(text);
  if (Array.isArray(list)) return list.map(String);
  return (text.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) =>
    word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2")
  );
}

/** Where COPY puts each file. `source` is a folder, a file or a pattern. */
function copied(
  context: Record<string, string>,
  source: string,
  target: string,
): [string, string][] {
  const from = relative("/", resolve("/", source));
  const matches = from === "" ? (): boolean => false : globMatcher([from]);
  return Object.entries(context).flatMap(([path, file]): [string, string][] => {
    if (matches(path)) {
      return [[target.endsWith("/") ? join(target, basename(path)) : target, file]];
    }
    const parts = path.split("/");
    const depth = from === ""
      ? 0
      : parts.findIndex((_, index) => matches(parts.slice(0, index).join("/")));
    return depth < 0 ? [] : [[join(target, ...parts.slice(depth)), file]];
  });
}

/** Null if it does more than name an image, set variables and copy files: it then needs a build. */
export function readDockerfile(path: string): PlainImage | null {
  const context = startingFiles(dirname(path), [basename(path).toLowerCase(), ".dockerignore"]);
  const plain: PlainImage = { image: null, workdir: null, env: {}, files: {} };
  for (const { line, verb, rest } of instructionsIn(readUserText(path))) {
    const refuse = (reason: string): never => {
      throw new UsageError(`${path}:${line}: ${reason}. Fix that line.`);
    };
    const words = wordsOf(rest).filter((word) => !/^--(chown|platform|link)\b/.test(word));
    const here = plain.workdir ?? "/";
    if (WITHOUT_EFFECT.includes(verb)) continue;
    if (rest.includes("$") || words[0]?.match(/^(--|<<)/)) return null;
    if (verb === "FROM" && plain.image === null) {
      plain.image = imageName.safeParse(words[0]).data ?? refuse("FROM names no image");
    } else if (verb === "WORKDIR") plain.workdir = resolve(here, words.join(" "));
    else if (verb === "ENV") {
      const pairs = words[0]?.includes("=") ? words : [`${words[0]}=${words.slice(1).join(" ")}`];
      for (const pair of pairs) plain.env[pair.split("=")[0]] = pair.slice(pair.indexOf("=") + 1);
    } else if (verb === "COPY" || (verb === "ADD" && !/:\/\/|\.(tar|tgz)\b/.test(rest))) {
      const typed = words.pop() ?? "";
      const intoFolder = /(^|\/)\.?$/.test(typed) || resolve(here, typed) === here;
      for (const source of words) {
        const pairs = copied(context, source, resolve(here, typed) + (intoFolder ? "/" : ""));
        if (pairs.length === 0 && source !== ".") refuse(`${source} is not in environment/`);
        Object.assign(plain.files, Object.fromEntries(pairs));
      }
    } else if (
      !(verb === "RUN" && /^mkdir -p \S+$/.test(rest) && isInside(here, resolve(here, words[2])))
    ) {
      return null;
    }
  }
  return plain;
}

/** In a whole container the worker is root, and nothing starts before it. */
export function refuseUserAndEntrypoint(path: string): void {
  const all = instructionsIn(readUserText(path));
  const lastStage = all.slice(all.findLastIndex(({ verb }) => verb === "FROM"));
  const user = lastStage.findLast(({ verb }) => verb === "USER");
  if (user && !isRoot(user.rest)) {
    throw new UsageError(`${path}:${user.line}: USER: ${notGiven(`the user ${user.rest}`)}`);
  }
  const entrypoint = lastStage.findLast(({ verb }) => verb === "ENTRYPOINT");
  if (entrypoint && wordsOf(entrypoint.rest).some(Boolean)) {
    const need = notGiven("a program that starts with its container");
    throw new UsageError(`${path}:${entrypoint.line}: ENTRYPOINT: ${need}`);
  }
}
