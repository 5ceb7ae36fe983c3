/** The messages between the extension and its panel. */

import type { Advice } from "./advice";

export type NoticeKind = "untrusted" | "missing" | "unstarted" | "silent" | "failed" | "starting" | "noFile" | "proving";

/** Why there is no search to show. */
export interface Notice {
  kind: NoticeKind;
  detail?: string;
  /** What a program printed. */
  code?: string;
  canStop?: boolean;
}

export type Graph =
  | { kind: "hidden" }
  | { kind: "drawing" }
  | { kind: "drawn"; svg: string }
  | { kind: "failed"; message: string };

export interface SearchState {
  kind: "search";
  id: string;
  location: string;
  phase: "running" | "finished" | "stopped";
  /** Null until the server's first snapshot. */
  advice: Advice | null;
  graph: Graph;
}

export type PanelState = Notice | SearchState;

export function canStop(state: PanelState | undefined): boolean {
  return state?.kind === "search" ? state.phase === "running" : Boolean(state?.canStop);
}

/** The only commands that the panel may run. */
export const panelCommands = {
  stop: "mathesis.stop",
  searchAgain: "mathesis.searchAgain",
  toggleGraph: "mathesis.toggleGraph",
  nextGoal: "mathesis.nextGoal",
  restart: "mathesis.restart",
  showLog: "mathesis.showLog",
  setServerPath: "mathesis.setServerPath",
  manageTrust: "workbench.trust.manage",
} as const;

export type PanelCommand = keyof typeof panelCommands;

export type PanelRequest =
  | { kind: "ready" }
  | { kind: "command"; command: PanelCommand }
  | { kind: "insert"; searchId: string; key: string };
