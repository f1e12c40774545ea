// --c0 to --c7 are the colours of arms. --worker, --subagent and --po are those of stage bars.

const LIGHT = `
  --page: #fff;
  --card: #f6f7f9;
  --ink: #1b1f27;
  --dim: #586070;
  --line: #d9dde4;
  --link: #0b57c2;
  --good: #12612f;
  --good-bg: #dcf3e3;
  --bad: #9c1c1c;
  --bad-bg: #fde3e1;
  --mixed: #6e4a00;
  --mixed-bg: #fdf0c8;
  --c0: #646c7a;
  --c1: #0072b2;
  --c2: #d55e00;
  --c3: #00875f;
  --c4: #b5508c;
  --c5: #a87b00;
  --c6: #6b4fd0;
  --c7: #1f95ad;
  --worker: #3f6ea8;
  --subagent: #d98324;
  --po: #9aa2b1;
  --pass: #2e9d5b;
  --fail: #f0a39c;
  --some: #ecc552;
`;

const DARK = `
  --page: #13161c;
  --card: #1c2029;
  --ink: #e5e8ee;
  --dim: #a0a8b8;
  --line: #343a47;
  --link: #82b4ff;
  --good: #8fe0a8;
  --good-bg: #173a24;
  --bad: #ffaaa3;
  --bad-bg: #4a1e1c;
  --mixed: #f4d47c;
  --mixed-bg: #40340f;
  --c0: #a3abba;
  --c1: #56b4e9;
  --c2: #ff9148;
  --c3: #35c99a;
  --c4: #e79ac6;
  --c5: #e6c84a;
  --c6: #a996ff;
  --c7: #6fe0ef;
  --worker: #6b9bd8;
  --subagent: #eda14f;
  --po: #687083;
  --pass: #4cc27e;
  --fail: #9c423c;
  --some: #b8952d;
`;

export const STYLE = `
:root {
  color-scheme: light dark;
  ${LIGHT}
}
@media screen and (prefers-color-scheme:dark) {
  :root {
    ${DARK}
  }
}
* {
  box-sizing: border-box;
}
body {
  margin: 0 auto;
  padding: 20px 16px 48px;
  max-width: 1060px;
  background: var(--page);
  color: var(--ink);
  font: 16px/1.5 system-ui,-apple-system,"Segoe UI",sans-serif;
  overflow-wrap: break-word;
}
h1 {
  font-size: 1.8rem;
  line-height: 1.2;
  margin: .1em 0 .4em;
}
h2 {
  font-size: 1.3rem;
  margin: 1.8em 0 .4em;
  padding-top: .7em;
  border-top: 1px solid var(--line);
}
h3 {
  font-size: 1.05rem;
  margin: 1.4em 0 .3em;
}
h4,
h5 {
  font-size: .95rem;
  margin: 1.2em 0 .3em;
}
h5 {
  color: var(--dim);
}
p,
ul {
  margin: .45em 0;
}
ul {
  padding-left: 1.2em;
}
a {
  color: var(--link);
}
nav,
.legend {
  display: flex;
  flex-wrap: wrap;
  gap: 2px 16px;
  font-size: .9rem;
}
.note,
small {
  color: var(--dim);
  font-size: .875rem;
}
small {
  display: block;
  font-size: .75rem;
}
.banner {
  margin: 0 0 16px;
  padding: 10px 14px;
  border: 2px solid var(--mixed);
  border-radius: 8px;
  background: var(--mixed-bg);
  color: var(--mixed);
  font-weight: 600;
}
.decision {
  margin: 18px 0;
  padding: 16px 20px;
  border-left: 6px solid var(--po);
  border-radius: 8px;
  background: var(--card);
  font-size: 1.05rem;
}
.decision.is-good {
  border-color: var(--pass);
}
.decision.is-bad {
  border-color: var(--bad);
}
.advice {
  margin-top: 0;
  font-size: 1.45rem;
  font-weight: 700;
  line-height: 1.25;
}
.decision dl {
  display: flex;
  flex-wrap: wrap;
  gap: 10px 44px;
  margin: 14px 0 0;
  color: var(--dim);
  font-size: .875rem;
}
.decision dd {
  margin: 0;
}
.decision dd b {
  color: var(--ink);
  font-size: 1.7rem;
  line-height: 1.2;
}
.tiles {
  display: flex;
  flex-wrap: wrap;
  gap: 6px 28px;
  margin: 10px 0 16px;
  font-size: .875rem;
}
.tiles div {
  display: flex;
  flex-wrap: wrap;
  gap: 10px 3px;
}
.tiles i {
  display: block;
  width: 15px;
  height: 15px;
  margin-bottom: 2px;
  border-radius: 3px;
}
.bar {
  display: flex;
  align-items: center;
  gap: 8px;
}
.bar b {
  flex: none;
  min-width: 4.8em;
  font-weight: 400;
  text-align: right;
}
.bar span {
  flex: 1;
  min-width: 24px;
}
.bar i {
  display: block;
  height: 11px;
  border-radius: 2px;
}
.bars {
  width: 22%;
  padding-left: 14px;
}
i.neutral {
  background: var(--po);
}
i.good {
  background: var(--pass);
}
i.bad {
  background: var(--fail);
}
i.mixed {
  background: var(--some);
}
.verdict {
  font-size: .925rem;
  margin: 14px 0;
  padding: 12px 16px;
  border: 1px solid var(--line);
  border-radius: 8px;
}
.verdict h3 {
  margin: 0 0 .4em;
}
.finding {
  display: grid;
  grid-template-columns: 12.5rem minmax(0,1fr);
  gap: 2px 12px;
  align-items: start;
  justify-items: start;
}
.finding > * {
  max-width: 100%;
}
.tag {
  display: inline-block;
  padding: 1px 9px;
  border-radius: 5px;
  background: var(--line);
  font-weight: 600;
  font-size: .9rem;
}
.good {
  background: var(--good-bg);
  color: var(--good);
}
.bad {
  background: var(--bad-bg);
  color: var(--bad);
}
.mixed {
  background: var(--mixed-bg);
  color: var(--mixed);
}
.legend i {
  display: inline-block;
  width: 11px;
  height: 11px;
  margin-right: 6px;
  border-radius: 3px;
}
.charts,
.columns {
  display: grid;
  grid-template-columns: repeat(2,minmax(0,1fr));
  gap: 12px 32px;
}
figure {
  margin: 0;
}
.columns .scroll {
  margin-top: 10px;
}
.charts figure:only-child {
  grid-column: 1/-1;
  max-width: 560px;
}
figcaption {
  font-weight: 600;
  margin: .3em 0;
}
.chart {
  display: block;
  width: 100%;
  height: auto;
  font-size: 12px;
  overflow: visible;
}
.scroll {
  overflow-x: auto;
}
.scroll + .scroll {
  margin-top: 24px;
}
table {
  border-collapse: collapse;
  width: 100%;
  font-size: .85rem;
  font-variant-numeric: tabular-nums;
}
th,
td {
  padding: 5px 6px;
  border-bottom: 1px solid var(--line);
  text-align: right;
  vertical-align: top;
  white-space: nowrap;
}
th {
  color: var(--dim);
  font-weight: 600;
}
.w {
  text-align: left;
}
.long {
  white-space: normal;
  min-width: 13em;
  overflow-wrap: anywhere;
}
summary {
  padding: 6px 0;
  cursor: pointer;
  color: var(--link);
}
pre {
  margin: .3em 0;
  padding: 10px;
  border-radius: 6px;
  background: var(--card);
  font: .8rem/1.45 ui-monospace,Menlo,monospace;
  white-space: pre-wrap;
  overflow-wrap: anywhere;
}
.columns pre {
  max-height: 30em;
  overflow-y: auto;
}
pre ins,
pre del {
  display: block;
  text-decoration: none;
  background: var(--good-bg);
}
pre del {
  background: var(--bad-bg);
}
.message {
  margin: 10px 0;
  padding-left: 10px;
  border-left: 3px solid var(--po);
  font-size: .875rem;
}
.message.reply {
  border-color: var(--worker);
}
.panel {
  display: none;
  margin-top: 24px;
  padding: 0 14px 14px;
  border: 1px solid var(--line);
  border-radius: 8px;
}
.panel:target {
  display: block;
}
.panel:has(:target) {
  display: block;
}
@media screen and (max-width:720px) {
  .charts,
  .columns,
  .finding {
    grid-template-columns: minmax(0,1fr);
  }
  h1 {
    font-size: 1.45rem;
  }
  .advice {
    font-size: 1.2rem;
  }
  nav {
    flex-wrap: nowrap;
    overflow-x: auto;
    white-space: nowrap;
  }
  th,
  td.w {
    white-space: normal;
  }
  .long {
    min-width: 6em;
  }
  .bar b {
    min-width: 3em;
  }
}
@media print {
  body {
    max-width: none;
    padding: 0;
    font-size: 10pt;
    print-color-adjust: exact;
    -webkit-print-color-adjust: exact;
  }
  nav {
    display: none;
  }
  a {
    color: inherit;
    text-decoration: none;
  }
  .scroll {
    overflow: visible;
  }
  table {
    font-size: 8pt;
  }
  th,
  td {
    padding: 3px 4px;
    white-space: normal;
  }
  figure,
  tr,
  .decision,
  .verdict {
    break-inside: avoid;
  }
  h2,
  h3,
  h4,
  .note,
  .legend {
    break-after: avoid;
  }
  details:not([open]) {
    display: none;
  }
}
`;
