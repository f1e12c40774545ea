// A file that does not parse gets no mutants. Stryker counts lines from 0.

module.exports = async (input, load) => {
  const { Instrumenter, disableTypeChecks } = await load("@stryker-mutator/instrumenter");
  const silent = { debug() {}, info() {}, warn() {}, isDebugEnabled: () => false };
  const instrumenter = new Instrumenter(silent);
  const options = { plugins: null, excludedMutations: [], ignorers: [] };
  const parsed = [];
  for (const { path, text, ranges } of input) {
    const mutate = ranges.map(([first, last]) => ({
      start: { line: first - 1, column: 0 },
      end: { line: last - 1, column: Number.MAX_SAFE_INTEGER },
    }));
    const file = { name: path, content: text, mutate };
    await instrumenter.instrument([{ ...file, mutate: false }], options)
      .then(() => parsed.push(file), () => {});
  }
  const { files, mutants } = await instrumenter.instrument(parsed, options);
  return {
    files: await Promise.all(files.map((file) => disableTypeChecks(file, options))),
    mutants: mutants.map(({ id, fileName, location, replacement }) => ({
      id,
      file: fileName,
      line: location.start.line + 1,
      replacement,
    })),
  };
};
