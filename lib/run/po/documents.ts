// The notes, specs and plans that a worker's message points the PO to.

import { dirname, join } from "@std/path";
import type { Token } from "marked";
import { isProse } from "../../languages/file_kinds.ts";
import { unlessDenied } from "../../system/files.ts";
import { projectFiles } from "../../workspace/project_files.ts";

export interface Document {
  path: string;
  text: string;
}

/** A larger file is no document for people. */
const MAX_BYTES = 2_000_000;
/** Blocks of these kinds show output or data, which is the PO's to check. Others are code. */
const SAMPLE_KINDS = /^(|te?xt|console|md|markdown|json|ya?ml|toml|csv)$/i;
const LEFT_OUT = "[code left out]\n";

/** Some agents' plans hold the whole solution. */
async function withoutCode(text: string): Promise<string> {
  const { marked } = await import("marked");
  const shown = (token: Token): string => {
    if (token.type === "code") {
      return SAMPLE_KINDS.test(token.lang?.split(/\s/)[0] ?? "") ? token.raw : LEFT_OUT;
    }
    const inner: Token[] = token.type === "list" ? token.items : Object(token).tokens ?? [];
    const parts = inner.map(shown);
    return parts.some((part) => part.includes(LEFT_OUT)) ? `${parts.join("\n")}\n` : token.raw;
  };
  return marked.lexer(text).map(shown).join("");
}

/** By its path, by the end of that, or by its folder. */
function isNamed(path: string, { message, names }: { message: string; names: string[] }): boolean {
  const folder = dirname(path);
  return message.includes(path) ||
    names.some((name) => `/${path}`.endsWith(`/${name}`) || `/${name}`.endsWith(`/${folder}/`));
}

/**
 * Only what the worker has written since `since` counts, the newest first. Together they have at
 * most `limit` characters.
 */
export async function documentsNamed(
  message: string,
  { work, since, limit }: { work: string; since: Date; limit: number },
): Promise<Document[]> {
  const names = (message.match(/[\p{L}\p{N}_./-]+/gu) ?? [])
    .map((name) => name.replace(/^\.\/|\.+$/g, ""))
    .filter((name) => isProse(name) || name.endsWith("/"));
  if (names.length === 0 || limit === 0) return [];
  // We read these outside the sandbox, so a link is never followed.
  const files = unlessDenied(() => projectFiles(work))
    .filter((path) => isProse(path) && isNamed(path, { message, names }))
    .map((path) => ({ path, info: Deno.lstatSync(join(work, path)) }))
    .filter(({ info }) => info.isFile && info.size <= MAX_BYTES && info.mtime! >= since)
    .sort((a, b) => b.info.mtime!.getTime() - a.info.mtime!.getTime());
  const documents = [];
  let left = limit;
  for (const { path } of files) {
    if (left <= 0) break;
    const [written = ""] = unlessDenied(() => [Deno.readTextFileSync(join(work, path))]);
    const text = await withoutCode(written);
    const cut = text.length > left ? "\n[the rest is too long to read]" : "";
    documents.push({ path, text: text.slice(0, left) + cut });
    left -= text.length;
  }
  return documents;
}
