import { element } from "./dom";

const caseLabel = /^case .*/;
const turnstile = /^⊢/;
const hypothesisNames = /^[^\s:][^:]*(?= :)/;

/** A goal as Lean prints it, with its names and turnstile picked out. */
export function goalText(goal: string): HTMLElement {
  return element("div", "goal code", ...goal.split("\n").map(goalLine));
}

function goalLine(line: string): HTMLElement {
  for (const [className, pattern] of Object.entries({ turnstile, caseLabel, hypothesisNames })) {
    const start = pattern.exec(line)?.[0];
    if (start) return element("div", "line", element("span", className, start), line.slice(start.length));
  }
  return element("div", "line", line);
}
