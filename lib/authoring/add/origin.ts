// A task file's first line names the commit that it was made from.

export function originLine(commit: string): string {
  return `Made from commit ${commit}.`;
}

export function originOf(taskFile: string): string | undefined {
  return /\/\/ Made from commit ([0-9a-f]{40,})\./.exec(taskFile)?.[1];
}
