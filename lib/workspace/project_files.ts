import { walk } from "../system/files.ts";

export function projectFiles(work: string): string[] {
  return walk(work, (path) => /(^|\/)(\.git|node_modules|\.venv)$/.test(path));
}
