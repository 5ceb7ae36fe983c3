import * as vscode from "vscode";
import { Advisor } from "./advisor";
import { registerCommands } from "./commands";
import { LeanCursor } from "./leanCursor";
import { Panel, PANEL_ID } from "./panel";
import { Server } from "./server";
import { showStatusItem, showStopItem } from "./statusItem";

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  server = new Server();
  const cursor = new LeanCursor();
  const advisor = new Advisor(server, cursor);
  context.subscriptions.push(
    cursor,
    advisor,
    vscode.window.registerWebviewViewProvider(PANEL_ID, new Panel(context.extensionUri, advisor)),
    showStatusItem(advisor, cursor),
    showStopItem(advisor),
    registerCommands(server, cursor, advisor),
  );
  server.start();
}

export async function deactivate(): Promise<void> {
  await server?.shutDown();
}
