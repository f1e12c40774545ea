import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { splitInlineTests } from "./inline_tests.ts";

const TRICKY = String.raw`
    // }
    /* } /* { */ } */
    const A: &str = "}\"}"; const B: &str = r#"}"}"#; const C: [char; 3] = ['}', '\'', '"'];
    fn f<'a>(x: &'a str) -> &'a str { x }
`;

describe("Rust's inline tests", () => {
  it("are taken out whole, whatever their strings and comments hold", () => {
    const tests = `#[cfg(test)]\n#[allow(unused)]\npub(crate) mod checks {${TRICKY}}`;
    const { product, tests: found } = splitInlineTests(`#![no_std]\n${tests}${TRICKY}`);
    assert.deepEqual([product, found], [`#![no_std]${TRICKY}`, tests]);
  });

  it("may be functions, or a module in a file of its own", () => {
    const tests = [
      "#[test]\nfn a() {}",
      "#[tokio::test]\nasync fn b() {}",
      "#[cfg(test)]\nmod c;",
      "#[cfg(all(unix, test))]\nmod d {}",
    ].join("\n");
    assert.deepEqual(splitInlineTests(`use a::{b};\n${tests}`), { product: "use a::{b};", tests });
  });

  it("are not what the product needs, or what only serves tests", () => {
    const product = [
      "#[cfg(not(test))]\nmod real {}",
      '#[cfg(any(test, feature = "x"))]\nmod fake {}',
      "#[cfg(test)]\n#[macro_use]\nmod macros;",
      "#[cfg(test)]\nfn helper() {}",
      "// #[test]\nfn a() {}",
    ].join("\n");
    assert.deepEqual(splitInlineTests(product), { product, tests: "" });
  });
});
