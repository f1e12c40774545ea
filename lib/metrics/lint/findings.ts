/** Line numbers shift when code above them changes, so findings are compared without numbers. */
function withoutNumbers(finding: string): string {
  return finding.replace(/\d+/g, "#");
}

/** The findings of `after` that `before` does not account for. Each old one excuses one. */
export function newFindings(before: readonly string[], after: readonly string[]): string[] {
  const unmatched = before.map(withoutNumbers);
  return after.filter((finding) => {
    const index = unmatched.indexOf(withoutNumbers(finding));
    if (index >= 0) unmatched.splice(index, 1);
    return index < 0;
  });
}

export function linesNaming(files: readonly string[], output: string): string[] {
  return output.split("\n").filter((line) => files.some((file) => line.includes(file)));
}
