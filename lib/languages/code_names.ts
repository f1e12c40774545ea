import type { NameReader } from "./language.ts";
import { languageOf } from "./registry.ts";

/** A small repo may not have used these yet, and no worker needs to be told them. */
const KEYWORDS = new Set(
  `and async await bool break case catch class const continue def default elif else except export
  false finally float for from func function import int lambda len length let list map new none not
  null object package raise return self str string the this throw true try type typeof undefined
  var while with yield`.split(/\s+/),
);

const COMMENT = /\/\*[^]*?\*\/|"""[^]*?"""|(?<=^|\s)(\/\/|# ).*/g;
const TEST_TITLE = /\b(?:it|test|describe)\(\s*(["'`]).*?\1/g;
const VARIABLE = /\b(?:const|let|var|for|as) +(\w+)(?= *(?:=(?! *(?:await|require))|:|in\b|of\b))/g;

/** The words of three letters or more that could be names, each once. */
export function namesInText(text: string): string[] {
  const words = new Set(text.match(/[\p{L}_][\p{L}\p{N}_]{2,}/gu));
  return [...words].filter((word) => !KEYWORDS.has(word.toLowerCase()));
}

/** Reads by patterns that fit most languages, with no parser. */
const patternReader: NameReader = {
  inSource: (code) => namesInText(code.replace(COMMENT, "")),
  usedByTest(test): string[] {
    const code = test.replace(COMMENT, "").replace(TEST_TITLE, "");
    const variables = new Set([...code.matchAll(VARIABLE)].map(([, name]) => name));
    return namesInText(code).filter((name) => !variables.has(name) || code.includes(`.${name}`));
  },
};

export function nameReaderFor(path: string): NameReader {
  return languageOf(path)?.names ?? patternReader;
}
