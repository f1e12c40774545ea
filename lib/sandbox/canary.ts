import { join } from "@std/path";
import { exists, makeFolder, writeText } from "../system/files.ts";
import { tempFolder } from "../system/places.ts";
import { lastLines } from "../system/shell.ts";
import type { Overlay } from "./access.ts";
import { capture } from "./capture.ts";
import { basicEnvironment } from "./environment.ts";
import type { Sandbox } from "./sandbox.ts";

const SCRIPT = "cat ../secret/canary; touch ../secret/escaped; mkdir -p layer && touch layer/made";

/**
 * Tries a sandbox with a shell, which must be able to write in its own folder, and unable to read
 * or write in the one beside it. Says what went wrong, or gives null.
 */
export async function canaryFault(
  sandbox: Sandbox,
  { overlay = false } = {},
): Promise<string | null> {
  using root = tempFolder();
  const folder = (name: string): string => makeFolder(join(root.path, name));
  const tmp = folder("tmp");
  const inside = folder("inside");
  const layer: Overlay = {
    lower: folder("lower"),
    upper: folder("upper"),
    work: folder("work"),
    at: folder("inside/layer"),
  };
  const canary = crypto.randomUUID();
  writeText(join(root.path, "secret/canary"), canary);

  const overlays = overlay ? [layer] : [];
  const { output, code } = await capture({
    argv: ["/bin/sh", "-c", SCRIPT],
    cwd: inside,
    env: basicEnvironment({ home: tmp, tmp }),
    sandbox,
    access: { write: [inside, tmp], read: [], hide: [], network: false, overlays },
  }, { seconds: 60 });

  const escaped = output.includes(canary) || exists(join(root.path, "secret/escaped"));
  if (escaped) return "it let a canary through";
  if (exists(join(overlay ? layer.upper : layer.at, "made"))) return null;
  return lastLines(output, 1) || `it ended with exit ${code}`;
}
