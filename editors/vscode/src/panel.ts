import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { panelCommands, type PanelRequest } from "../shared/panelState";
import type { Advisor } from "./advisor";

export const PANEL_ID = "mathesis.panel";

/** The extension's side of the webview. */
export class Panel implements vscode.WebviewViewProvider {
  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly advisor: Advisor,
  ) {}

  resolveWebviewView(view: vscode.WebviewView): void {
    const { webview } = view;
    const subscriptions = vscode.Disposable.from(
      this.advisor.onDidChange(() => this.sendState(webview)),
      webview.onDidReceiveMessage((request: PanelRequest) => this.answer(request, webview)),
      view.onDidChangeVisibility(() => this.advisor.follow(view.visible)),
    );
    view.onDidDispose(() => {
      subscriptions.dispose();
      this.advisor.follow(false);
    });
    webview.options = { enableScripts: true, localResourceRoots: [this.resource("dist"), this.resource("media")] };
    webview.html = this.page(webview);
    this.advisor.follow(view.visible);
  }

  private async answer(request: PanelRequest, webview: vscode.Webview): Promise<void> {
    switch (request.kind) {
      case "ready":
        this.sendState(webview);
        break;
      case "command":
        await vscode.commands.executeCommand(panelCommands[request.command]);
        break;
      case "insert":
        await this.advisor.insertChosen(request.searchId, request.key);
    }
  }

  private sendState(webview: vscode.Webview): void {
    const { state } = this.advisor;
    if (state) void webview.postMessage(state);
  }

  private resource(file: string): vscode.Uri {
    return vscode.Uri.joinPath(this.extensionUri, file);
  }

  private page(webview: vscode.Webview): string {
    const url = (file: string) => webview.asWebviewUri(this.resource(file)).toString();
    const nonce = randomUUID();
    const policy = [
      "default-src 'none'",
      "base-uri 'none'",
      "form-action 'none'",
      "img-src data:",
      `style-src ${webview.cspSource}`,
      `script-src 'nonce-${nonce}'`,
    ];
    return `<!DOCTYPE html>
      <html lang="en">
        <head>
          <meta charset="utf-8">
          <meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
          <title>Mathesis</title>
          <link rel="stylesheet" href="${url("media/panel.css")}">
        </head>
        <body><script nonce="${nonce}" src="${url("dist/panel.js")}"></script></body>
      </html>`;
  }
}
