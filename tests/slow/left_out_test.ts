import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { checkWith, taskFrom } from "../support/added_task.ts";
import { needing } from "../support/needs.ts";

describe("task add on a pytest project", needing("pytest"), () => {
  it("leaves out doctests, cases made from the reference's modules, and luck", async () => {
    const start = {
      "pytest.ini": "[pytest]\naddopts = --doctest-modules\n",
      "shop/__init__.py": "",
      "shop/core.py":
        'def f(x):\n    """\n    >>> f(0)\n    0\n    """\n    return x\n\nunique = lambda xs: list(set(xs))\n',
      "tests/test_modules.py": `import importlib, pkgutil, pytest, shop

@pytest.mark.parametrize("name", [module.name for module in pkgutil.iter_modules(shop.__path__)])
def test_imports(name):
    importlib.import_module("shop." + name)

def test_has_a_core():
    import shop.core
`,
    };
    const unique = "unique = lambda xs: list(dict.fromkeys(xs))\n";
    const task = await taskFrom(start, {
      "shop/scaling.py":
        'def twice(x):\n    """\n    >>> twice(1)\n    2\n    """\n    return 2 * x\n',
      "shop/core.py": `from .scaling import twice\n\n${
        start["shop/core.py"].replace("return x", "return twice(x)")
      }${unique}`,
      "tests/test_core.py": `import pytest
from shop.core import f, unique

def test_doubles():
    assert f(2) == 4

@pytest.mark.parametrize("text", ["ab", "ba"])
def test_keeps_order(text):
    assert unique(text) == list(text)
`,
    });
    assert.deepEqual([task.required, task.guards], [["test_doubles"], ["test_has_a_core"]]);
    assert.deepEqual(task.leftOut, {
      "shop.core.f": "in_source",
      "shop.scaling.twice": "in_source",
      "test_imports[core]": "private_structure",
      "test_imports[scaling]": "private_structure",
      "test_keeps_order[ab]": "lucky",
      "test_keeps_order[ba]": "lucky",
    });
    assert.match(task.stderr, /left out, since they pass only by luck before the change \(2\)/);
    await checkWith(task, [{ files: { "shop/core.py": `f = lambda x: x + x\n${unique}` } }]);
  });
});
