// `Linter` ignores the worker's config, ignore files and comments, and runs no worker code.

module.exports = async ({ files, rules }, load) => {
  const loadDefault = async (name) => (await load(name)).default;
  const eslint = await loadDefault("eslint");
  const parser = await loadDefault("@typescript-eslint/parser");
  const security = await loadDefault("eslint-plugin-security");
  const sonarjs = await loadDefault("eslint-plugin-sonarjs");
  const config = {
    files: ["**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts}"],
    languageOptions: { parser },
    plugins: { security, sonarjs },
    rules,
  };
  const linter = new eslint.Linter();
  return files.map(({ path, after }) =>
    linter.verify(after, config, { filename: path, allowInlineConfig: false })
  );
};
