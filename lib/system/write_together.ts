import { dirname } from "@std/path";
import { allEnded } from "./concurrency.ts";
import { draftPath, makeFolder, remove } from "./files.ts";

/** Its whole text, or a step that writes it at the path that it is given. */
export type Content = string | ((draft: string) => Promise<unknown>);

async function writeDraft(draft: string, content: Content): Promise<void> {
  makeFolder(dirname(draft));
  if (typeof content === "string") Deno.writeTextFileSync(draft, content);
  else await content(draft);
  const file = Deno.openSync(draft);
  await file.sync().finally(() => file.close());
}

/**
 * Each file appears whole or not at all, in the order given, as with `writeAtomic`.
 * They wait for the disk side by side, and other lanes go on meanwhile.
 */
export async function writeTogether(files: Record<string, Content>): Promise<void> {
  const drafts = Object.entries(files).map(([path, content]) => ({
    path,
    content,
    draft: draftPath(path),
  }));
  try {
    await allEnded(drafts.map(({ draft, content }) => writeDraft(draft, content)));
    for (const { draft, path } of drafts) Deno.renameSync(draft, path);
  } catch (error) {
    for (const { draft } of drafts) remove(draft);
    throw error;
  }
}
