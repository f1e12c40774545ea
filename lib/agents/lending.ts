import { dirname, join } from "@std/path";
import { BlockedError } from "../system/errors.ts";
import { draftPath, isInside, makeFolder, realPath } from "../system/files.ts";

/** Writes a login into a private home, whole or not at all, and gives the file's path. */
export function writeLogin(home: string, name: string, text: string, mode = 0o600): string {
  const path = join(home, name);
  // A worker may have put a link there, to have us overwrite the user's own login.
  if (!isInside(realPath(dirname(path)), realPath(home))) return path;
  makeFolder(dirname(path));
  const draft = draftPath(path);
  Deno.writeTextFileSync(draft, text, { createNew: true, mode });
  Deno.renameSync(draft, path);
  return path;
}

/**
 * Lends a login now, and returns the function that lends it anew when it is due. `lend` gives that
 * time. If a renewal fails, a paid run goes on with what it has: the provider says if that is stale.
 */
export async function keepLent(lend: () => Promise<number>): Promise<() => Promise<void>> {
  let dueAt = await lend();
  return async () => {
    if (Date.now() >= dueAt) dueAt = await lend().catch(() => dueAt);
  };
}

/** For a setting with which the user's own CLI would use another account or address than a run. */
export function cannotLend(setting: string, wayOut: string): BlockedError {
  return new BlockedError(
    `${setting} chooses a login or a provider that flowbench cannot give a run, ` +
      `so nothing was sent. ${wayOut}`,
  );
}

/** Gives a function that lends a stored login anew whenever `read` finds that it has changed. */
export function lendOnChange<Login>(read: () => Login, lend: (login: Login) => void): () => void {
  let lent: string | undefined;
  return () => {
    const login = read();
    if (!login || JSON.stringify(login) === lent) return;
    lent = JSON.stringify(login);
    lend(login);
  };
}
