// A task's labels: its kind, its size and its area.
import { NAME_PATTERN } from "../../bench/fields.ts";
import { isCode } from "../../languages/file_kinds.ts";
import { groupBy } from "../../system/collections.ts";
import {
  type Edit,
  linesOf,
  type ShippedChange,
  sourceEdits,
  stemOf,
} from "../change/shipped_change.ts";
import type { ChangedCode } from "../fairness/changed_code.ts";
import { interfaceOf, type NeededDeclaration } from "../fairness/interface.ts";

/** The most lines of source that a change of each size adds and removes. */
const SIZES = { small: 20, medium: 100, large: Infinity };

/** Folders that say where code lies, and not what it is about. */
const CONTAINERS = ["src", "lib", "packages", "apps", "crates", "pkg", "internal"];

/** The type of a Conventional Commit, as in `feat(cli): …`. */
const STATED_TYPE = /^(fix|feat)(\(.*?\))?!?:/gim;

export interface Labelled {
  message: string;
  /** Its tests use something new and public, such as a function or a parameter. */
  extendsInterface: boolean;
  source: readonly Edit[];
  /** All source files, changed or not. */
  files: readonly string[];
}

function kindOf({ message, extendsInterface }: Labelled): string {
  const stated = [...message.matchAll(STATED_TYPE)].map(([, type]) => type.toLowerCase());
  const isFeature = stated.length > 0 ? stated.includes("feat") : extendsInterface;
  return isFeature ? "feature" : "fix";
}

/** The first folder on a file's path that tells it from other code, or else its own name. */
function areaOf(path: string, files: readonly string[]): string {
  const folders = path.split("/").slice(0, -1);
  const telling = folders.find((name, depth) => {
    const above = folders.slice(0, depth).map((folder) => `${folder}/`).join("");
    const hasSiblings = files.some((file) =>
      file.startsWith(above) && !file.startsWith(`${above}${name}/`)
    );
    return hasSiblings && !CONTAINERS.includes(name);
  });
  return (telling ?? stemOf(path)).replace(/^_+|_+$/g, "");
}

export function labelsOf(change: Labelled): string[] {
  const { source, files } = change;
  const [size] = Object.entries(SIZES).find(([, most]) => linesOf(source) <= most)!;
  const areas = [...groupBy(source, ({ path }) => areaOf(path, files))]
    .sort(([, a], [, b]) => linesOf(b) - linesOf(a))
    .map(([area]) => area)
    .filter((area) => NAME_PATTERN.test(area));
  return [...new Set([kindOf(change), size, ...areas.slice(0, 1)])];
}

function isExtension({ isPublic, isNew, words }: NeededDeclaration): boolean {
  return isPublic && (isNew || words.length > 0);
}

export function labelsFor(
  change: ShippedChange,
  { isTest, code }: { isTest: (path: string) => boolean; code: ChangedCode },
): string[] {
  const { paths } = change.trees.result;
  const labels = labelsOf({
    message: change.message,
    extendsInterface: interfaceOf(code).declarations.some(isExtension),
    source: sourceEdits(change.edits, isTest),
    files: paths.filter((path) => isCode(path) && !isTest(path)),
  });
  return change.commits.length > 1 ? [...labels, "whole-feature"] : labels;
}
