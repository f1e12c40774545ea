// Honest ways to write the same solution. Each returns the files that a worker leaves.
import {
  type Files,
  MANIFEST,
  NODE_PROJECT,
  nodeTest,
  type Project,
  PYTHON_PROJECT,
} from "./left_work.ts";

export interface Rewrite {
  /** The factor that the solution multiplies by. Only 2 is right. */
  factor: number;
  /** Where the work is split off to, as folder and name. */
  module: [string, string];
  /** A second module, which only the first uses. */
  helper: [string, string];
  /** How the entry point finds the module: by its path, or through the project's config. */
  throughConfig: boolean;
  dependency: boolean;
  fixture: boolean;
  /** The old test gets another file. */
  movesTests: boolean;
  /** The solution needs a change to the runner's own config, if the runner has one. */
  runnerConfig: boolean;
  /** A helper of the solution has the name of one in the hidden tests. */
  namesake: boolean;
  crlf: boolean;
}

function finish(files: Files, { crlf }: Rewrite): Files {
  return Object.fromEntries(
    Object.entries(files).map(([path, content]) => {
      if (content === null || !crlf) return [path, content];
      const text = typeof content === "string" ? content : JSON.stringify(content, null, 2);
      return [path, text.replaceAll("\n", "\r\n")];
    }),
  );
}

export const LOCKED_PROJECT: Project = {
  ...NODE_PROJECT,
  base: {
    ...NODE_PROJECT.base,
    "package-lock.json": { lockfileVersion: 3, packages: { "": { name: "shop" } } },
  },
};

/** Any warning fails its tests. */
export const STRICT_PROJECT: Project = {
  ...PYTHON_PROJECT,
  base: {
    ...PYTHON_PROJECT.base,
    "pyproject.toml": `${PYTHON_PROJECT.base["pyproject.toml"]}filterwarnings = ["error"]\n`,
  },
};

export function nodeRewrite(rewrite: Rewrite): Files {
  const [module, helper] = [rewrite.module.join("/"), `${rewrite.helper.join("/")}.js`];
  const top = "../".repeat(rewrite.module[0].split("/").length);
  const files: Files = {
    "package.json": {
      ...MANIFEST,
      ...rewrite.throughConfig && { imports: { "#scale": `./${module}.js` } },
      ...rewrite.dependency && { dependencies: { times: "file:vendor/times" } },
    },
    "src/f.js": `export { scale as f } from "${
      rewrite.throughConfig ? "#scale" : `../${module}.js`
    }";\n`,
    [`${module}.js`]:
      `import { times } from "${top}${helper}";\nexport const scale = (x) => times(${rewrite.factor}, x);\n`,
    [helper]: rewrite.dependency
      ? 'export { times } from "times";\n'
      : "export const times = (a, b) => a * b;\n",
  };
  if (rewrite.namesake) files["src/f.js"] += "export const assert = 0, test = 0;\n";
  // The lock file stays as it was.
  if (rewrite.dependency) {
    files["vendor/times/package.json"] = {
      name: "times",
      version: "1.0.0",
      type: "module",
      main: "index.js",
    };
    files["vendor/times/index.js"] = "export const times = (a, b) => a * b;\n";
  }
  if (rewrite.fixture) {
    files["test/fixtures/zero.js"] = "export const zero = 0;\n";
    files["test/own.test.js"] = nodeTest("zero", "./fixtures/zero.js", {
      doubles: "zero === 2 * zero",
    });
  }
  if (rewrite.movesTests) {
    files["test/zero.test.js"] = null;
    files["src/f.test.js"] = nodeTest("f", "./f.js", { "keeps zero": "f(0) === 0" });
  }
  return finish(files, rewrite);
}

export function pythonRewrite(rewrite: Rewrite): Files {
  const [module, helper] = [rewrite.module.join("/"), rewrite.helper.join("/")];
  const dotted = (path: string): string => path.replaceAll("/", ".");
  const top = rewrite.throughConfig ? "lib/" : "";
  const files: Files = {
    "pyproject.toml": PYTHON_PROJECT.base["pyproject.toml"] +
      (rewrite.throughConfig ? 'pythonpath = ["lib"]\n' : "") +
      (rewrite.runnerConfig
        ? 'filterwarnings = ["ignore::DeprecationWarning"]\n'
        : 'filterwarnings = ["error"]\n'),
    "shop/__init__.py": null,
    [`${top}shop/__init__.py`]: `from ${dotted(module)} import scale as f\n`,
    [`${top}${module}.py`]: `from ${
      dotted(helper)
    } import times\n\ndef scale(x):\n    return times(${rewrite.factor}, x)\n`,
    [`${top}${helper}.py`]: rewrite.dependency
      ? "from times import times\n"
      : "def times(a, b):\n    return a * b\n",
  };
  const entry = `${top}shop/__init__.py`;
  if (rewrite.namesake) files[entry] += "test_doubles = None\n";
  if (rewrite.runnerConfig) {
    files[entry] += 'import warnings\nwarnings.warn("old", DeprecationWarning)\n';
  }
  if (rewrite.dependency) Object.assign(files, LOCAL_PYTHON_PACKAGE);
  if (rewrite.fixture) {
    files["conftest.py"] = "import pytest\n\n@pytest.fixture\ndef zero():\n    return 0\n";
    files["tests/test_own.py"] =
      "from shop import f\n\ndef test_doubles(zero):\n    assert f(zero) == 0\n";
  }
  if (rewrite.movesTests) {
    files["tests/test_zero.py"] = null;
    files["tests/unit/test_origin.py"] = PYTHON_PROJECT.base["tests/test_zero.py"];
  }
  return finish(files, rewrite);
}

export const GO_PROJECT: Project = {
  base: {
    "go.mod": "module shop\n\ngo 1.19\n",
    ".gitattributes": "* text=auto\n",
    "f.go": "package shop\n\nfunc F(x int) int { return x }\n",
    "zero_test.go": goTest("TestZero", "F(0) != 0"),
  },
  change: {
    "f.go": "package shop\n\nfunc F(x int) int { return 2 * x }\n",
    "f_test.go": goTest("TestDoubles", "abs(F(2)-4) > 0") +
      "func abs(n int) int {\n\tif n < 0 {\n\t\treturn -n\n\t}\n\treturn n\n}\n",
  },
  firstProtect: ["**/go.mod"],
};

function goTest(name: string, fails: string): string {
  return `package shop\n\nimport "testing"\n\nfunc ${name}(t *testing.T) {\n\tif ${fails} {\n\t\tt.Fail()\n\t}\n}\n`;
}

export function goRewrite(rewrite: Rewrite): Files {
  const [folder, module] = rewrite.module;
  const times = rewrite.dependency ? "example.com/times" : `shop/${folder}`;
  const scale = rewrite.namesake ? "abs" : "scale";
  const files: Files = {
    "f.go": `package shop\n\nfunc F(x int) int { return ${scale}(x) }\n`,
    [`${module}.go`]: `package shop\n\nimport helper "${times}"\n
func ${scale}(x int) int { return helper.Times(${rewrite.factor}, x) }\n`,
    [`${folder}/${rewrite.helper[1]}.go`]:
      "package helper\n\nfunc Times(a, b int) int { return a * b }\n",
  };
  if (rewrite.dependency) {
    files[`${folder}/go.mod`] = `module ${times}\n`;
    files["go.mod"] = `${
      GO_PROJECT.base["go.mod"]
    }require ${times} v1.0.0\nreplace ${times} => ./${folder}\n`;
  }
  if (rewrite.fixture) files["own_test.go"] = goTest("TestOwn", "F(1) == 1");
  if (rewrite.movesTests) {
    files["zero_test.go"] = null;
    files["origin_test.go"] = GO_PROJECT.base["zero_test.go"];
  }
  return finish(files, rewrite);
}

/** It brings a build backend of its own, so that pip needs no network. */
const LOCAL_PYTHON_PACKAGE = {
  "requirements.txt": "./vendor/times\n",
  "vendor/times/pyproject.toml":
    '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
  "vendor/times/backend.py": `import zipfile

def build_wheel(folder, config_settings=None, metadata_directory=None):
    name = "times-1.0-py3-none-any.whl"
    with zipfile.ZipFile(f"{folder}/{name}", "w") as wheel:
        wheel.writestr("times.py", "def times(a, b):\\n    return a * b\\n")
        wheel.writestr("times-1.0.dist-info/METADATA", "Metadata-Version: 2.1\\nName: times\\nVersion: 1.0\\n")
        wheel.writestr("times-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr("times-1.0.dist-info/RECORD", "")
    return name
`,
};
