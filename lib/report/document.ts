// The report as a document of blocks. sections/ builds it and draw/ draws it.
// Every string is plain text, which each format escapes in its own way.

import type * as PlotLibrary from "@observablehq/plot";

export const REHEARSAL_BANNER = "REHEARSAL: a scripted model made these runs. " +
  "Nothing was spent, and nothing here measures a real model or workflow.";

export type Format = "html" | "markdown" | "terminal";
export type Tone = "good" | "bad" | "mixed" | "neutral";

/** Text within a line. Only HTML has links and styles: the other formats draw the words. */
export type Inline =
  | string
  | { kind: "link"; href: string; text: Inline }
  | { kind: "tag"; tone: Tone; text: string }
  | { kind: "strong"; text: string }
  | { kind: "small"; text: string }
  /** A figure beside a bar. `share` is the bar's length, from 0 to 1. */
  | { kind: "bar"; tone: Tone; share: number; text: string }
  | Inline[];

export interface Section {
  kind: "section";
  /** The anchor for links. */
  id?: string;
  /** Without one, the section reads as more of the one before it. */
  title?: string;
  /** Markdown puts such sections first, and the terminal puts them last. */
  isEssential?: boolean;
  blocks: Block[];
}

/** What to do about one candidate. */
export interface DecisionCard {
  kind: "decision";
  tone: Tone;
  advice: string;
  reason: string;
  /** The reason's numbers, which only the page repeats in large type. */
  figures: { label: string; value: string; beside: string }[];
}

export interface FindingLine {
  label: string;
  verdict: string;
  tone: Tone;
  sentence: string;
}

export interface Findings {
  kind: "findings";
  title: string;
  findings: FindingLine[];
  notes: string[];
  /** What follows from the findings together. */
  conclusion?: FindingLine;
}

export interface Table {
  kind: "table";
  title?: string;
  note?: string;
  head: string[];
  /** How many columns at the left hold words. The rest hold figures, and align right. */
  textColumns: number;
  rows: Inline[][];
  /** The page folds it, since a chart shows the same. */
  isCharted?: boolean;
}

export interface Chart {
  caption: string;
  /** For screen readers. It goes into an attribute, so it must hold no text of a user's. */
  description: string;
  /** A function, so that the library is loaded only when a chart is drawn. */
  plot(library: typeof PlotLibrary): PlotLibrary.PlotOptions;
}

/** Charts side by side, under one legend. Only HTML draws them. */
export interface Charts {
  kind: "charts";
  note: string;
  legend: { name: string; colour: string }[];
  charts: Chart[];
}

/** A column of coloured squares for each item, in named groups. Only HTML draws it. */
export interface Tiles {
  kind: "tiles";
  groups: { name: string; columns: { tooltip: string; tones: Tone[] }[] }[];
}

/** A part of the page that stays hidden until a link leads to it. */
export interface Panel {
  kind: "panel";
  id: string;
  title: string;
  blocks: Block[];
}

type AnyBlock =
  | Section
  | DecisionCard
  | Findings
  | Table
  | Charts
  | Tiles
  | Panel
  /** Side by side where there is room, and otherwise one below the other. */
  | { kind: "columns"; left: Block[]; right: Block[] }
  | { kind: "paragraph"; sentences: Inline[] }
  /** Small print, which the terminal leaves out. */
  | { kind: "note"; text: string }
  | { kind: "list"; items: string[] }
  | { kind: "code"; text: string }
  | { kind: "diff"; text: string }
  | { kind: "message"; speaker: string; isReply: boolean; text: string }
  | { kind: "folded"; summary: string; blocks: Block[] };

/** A block shows in every format, unless `formats` names some. */
export type Block = AnyBlock & { formats?: readonly Format[] };
export type TopSection = Extract<Block, Section>;

export interface ReportDocument {
  title: string;
  /** A warning that no reader may miss. `label` is its short form, for a browser's tab. */
  banner?: { label: string; text: string };
  sections: TopSection[];
}

/** The formats that are written to files, and have room for detail. */
export const FILES: readonly Format[] = ["html", "markdown"];

export function onlyIn(formats: readonly Format[], blocks: readonly Block[]): Block[] {
  return blocks.map((block) => ({ ...block, formats }));
}

export function shownIn<B extends Block>(format: Format, blocks: readonly B[]): B[] {
  return blocks.filter((block) => block.formats?.includes(format) ?? true);
}

export function note(text: string): Block {
  return { kind: "note", text };
}

export function section(title: string, blocks: Block[]): Section {
  return { kind: "section", title, blocks };
}

export function bar(share: number, tone: Tone, text: string): Inline {
  return { kind: "bar", share, tone, text };
}

/** Just the text, if there is nothing to link to. */
export function link(href: string | undefined, text: Inline): Inline {
  return href === undefined ? text : { kind: "link", href, text };
}
