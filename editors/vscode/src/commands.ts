import * as vscode from "vscode";
import type { Advisor } from "./advisor";
import type { LeanCursor } from "./leanCursor";
import { PANEL_ID } from "./panel";
import type { Server } from "./server";

export function registerCommands(server: Server, cursor: LeanCursor, advisor: Advisor): vscode.Disposable {
  const run = vscode.commands.executeCommand;
  const showPanel = () => run(`${PANEL_ID}.focus`);
  const commands: Record<string, () => unknown> = {
    showPanel,
    insertBest: () => advisor.insertBest(),
    stop: () => advisor.search?.stop(),
    searchAgain: () => (advisor.search ? advisor.searchAgain() : showPanel()),
    toggleGraph: async () => {
      if (!advisor.search) await showPanel();
      await advisor.search?.toggleGraph();
    },
    proveFile: async () => {
      await started(server);
      // The panel says what stands in the way.
      if (server.obstacle || !cursor.editor) await showPanel();
      else await run("mathesis.proveAll", cursor.editor.document.uri.toString());
    },
    restart: () => server.restart(),
    showLog: () => server.log.show(),
    openSettings: () => run("workbench.action.openSettings", "@ext:mathesis.mathesis"),
  };
  return vscode.Disposable.from(
    ...Object.entries(commands).map(([name, action]) => vscode.commands.registerCommand(`mathesis.${name}`, action)),
    publishContext("mathesis.hasSuggestion", advisor, () => advisor.suggestions.length > 0),
    publishContext("mathesis.searching", advisor, () => advisor.search?.state.phase === "running"),
  );
}

/** Keys are bound only while they have something to do, so other extensions keep them otherwise. */
function publishContext(key: string, advisor: Advisor, read: () => boolean): vscode.Disposable {
  let published = false;
  return advisor.onDidChange(() => {
    if (read() === published) return;
    published = !published;
    void vscode.commands.executeCommand("setContext", key, published);
  });
}

async function started(server: Server): Promise<void> {
  while (server.obstacle?.kind === "starting") {
    await new Promise<void>((resolve) => {
      const subscription = server.onDidChange(() => {
        subscription.dispose();
        resolve();
      });
    });
  }
}
