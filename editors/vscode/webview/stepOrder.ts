import { suggestionKey, type Suggestion } from "../shared/advice";

export interface Row {
  step: Suggestion;
  /** Its place in the server's latest list, or null if that no longer has it. */
  rank: number | null;
}

export function byRank(steps: Suggestion[]): Row[] {
  return steps.map((step, rank) => ({ step, rank }));
}

/** Each row that is shown keeps its place, whatever its rank is now. New steps go below. */
export function inPlace(shown: Row[], steps: Suggestion[]): Row[] {
  const rows = new Map<string, Row>(shown.map(({ step }) => [suggestionKey(step), { step, rank: null }]));
  for (const row of byRank(steps)) rows.set(suggestionKey(row.step), row);
  return [...rows.values()];
}
