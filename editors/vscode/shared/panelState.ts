/** The messages between the extension and its panel. */

import type { Advice } from "./advice";

export type NoticeKind = "untrusted" | "missing" | "failed" | "starting" | "noFile" | "proving";

/** Why there is no search to show. */
export interface Notice {
  kind: NoticeKind;
  detail?: string;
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

/** The only commands that the panel may run. */
export const panelCommands = {
  stop: "mathesis.stop",
  searchAgain: "mathesis.searchAgain",
  toggleGraph: "mathesis.toggleGraph",
  restart: "mathesis.restart",
  showLog: "mathesis.showLog",
  openSettings: "mathesis.openSettings",
  manageTrust: "workbench.trust.manage",
} as const;

export type PanelCommand = keyof typeof panelCommands;

export type PanelRequest =
  | { kind: "ready" }
  | { kind: "command"; command: PanelCommand }
  | { kind: "insert"; searchId: string; key: string };
