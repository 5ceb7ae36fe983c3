import assert from "node:assert/strict";
import { test } from "node:test";
import { cursorAfter } from "../../src/cursorAfter";

const start = { line: 3, character: 10 };
const cases: [name: string, newText: string, line: number, character: number][] = [
  ["at the end of a proof", "omega", 3, 15],
  ["at the end of a proof of several lines", "intro h\n  omega", 4, 7],
  ["on a sorry in the first line", "by sorry", 3, 13],
  ["on the first of several sorries", "constructor\n  · sorry\n  · sorry", 4, 4],
  ["on a sorry after CRLF", "intro h\r\n  sorry", 4, 2],
  ["by UTF-16 units", "intro 𝔸; sorry", 3, 20],
  ["past names, strings and comments", 'f not_sorry sorry\' A.sorry "\\" sorry" /- sorry -/ -- sorry\nsorry', 4, 0],
];

for (const [name, newText, line, character] of cases) {
  test(`the cursor lands ${name}`, () => {
    assert.deepEqual(cursorAfter({ range: { start, end: start }, newText }), { line, character });
  });
}
