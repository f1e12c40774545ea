import { join } from "@std/path";
import { readTextIfAny, unlessDenied, walk } from "../../system/files.ts";
import { createTail, parseLine } from "../../system/lines.ts";
import type { Place, SideReader } from "../agent.ts";
import { configFolder } from "./connect.ts";

/**
 * The stream gives a subagent's usage only as each call starts.
 * Its transcript has the final counts.
 */
export function createSideReader(place: Place): SideReader {
  const projects = join(configFolder(place.home), "projects");
  const tail = createTail();
  const usageLines = (path: string): string[] => {
    const thread = parseLine(readTextIfAny(path.replace(/\.jsonl$/, ".meta.json")) ?? "")
      ?.toolUseId;
    const agent = /agent-([^/]*)\.jsonl$/.exec(path)?.[1];
    return tail(path).map(parseLine).filter((line) => line?.type === "assistant").map(
      ({ message }) => {
        const { id, model, usage, stop_reason } = message;
        return JSON.stringify({
          type: "subagent_usage",
          thread,
          agent,
          message: { id, model, usage, stop_reason },
        });
      },
    );
  };
  return () => {
    // What a container's root keeps private is read by a later call.
    const transcripts = unlessDenied(() => walk(projects)).filter((path) =>
      /\/subagents\/(.*\/)?agent-[^/]*\.jsonl$/.test(path)
    );
    return Promise.resolve(
      transcripts.flatMap((path) => unlessDenied(() => usageLines(join(projects, path)))),
    );
  };
}
