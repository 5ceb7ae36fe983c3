import type { Suggestion } from "../shared/advice";

// Strings, comments and whole names are matched so that a `sorry` inside one is passed over.
const tokens = /"(?:\\.|[^"\\])*"|--.*|\/-[^]*?-\/|«[^»]*»|[\p{L}\p{N}_][\p{L}\p{N}_'!?.]*/gu;

/** Where the cursor belongs once an edit is made: on its first `sorry`, or else at its end. */
export function cursorAfter({ range, newText }: Suggestion["edit"]): { line: number; character: number } {
  const hole = [...newText.matchAll(tokens)].find(([token]) => token === "sorry");
  const before = newText.slice(0, hole?.index);
  const lineBreaks = before.split("\n").length - 1;
  const column = before.length - before.lastIndexOf("\n") - 1;
  return {
    line: range.start.line + lineBreaks,
    character: lineBreaks === 0 ? range.start.character + column : column,
  };
}
