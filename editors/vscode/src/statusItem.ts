import * as vscode from "vscode";
import { headline, type Tone } from "../shared/headline";
import { canStop } from "../shared/panelState";
import type { Advisor } from "./advisor";
import type { LeanCursor } from "./leanCursor";

const icons: Record<Tone, string> = {
  neutral: "lightbulb",
  busy: "loading~spin",
  good: "pass",
  warning: "warning",
  bad: "error",
};

export function showStatusItem(advisor: Advisor, cursor: LeanCursor): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("mathesis.status", vscode.StatusBarAlignment.Left);
  item.name = "Mathesis";
  item.command = "mathesis.showPanel";
  item.tooltip = "Show Mathesis's suggestions";
  const update = () => {
    const summary = advisor.state && headline(advisor.state);
    const label = summary ? `Mathesis: ${summary.text}` : "Mathesis";
    item.text = `$(${icons[summary?.tone ?? "neutral"]}) ${label}`;
    item.accessibilityInformation = { label, role: "button" };
    if (cursor.editor) item.show();
    else item.hide();
  };
  update();
  return vscode.Disposable.from(item, advisor.onDidChange(update));
}

/** A prove command may run for minutes with the panel hidden, or another file in front. */
export function showStopItem(advisor: Advisor): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("mathesis.stop", vscode.StatusBarAlignment.Left);
  item.name = "Mathesis: Stop proving";
  item.text = "$(debug-stop) Stop proving";
  item.command = "mathesis.stop";
  item.tooltip = "Stop Mathesis, and insert the proofs that it has found";
  item.backgroundColor = new vscode.ThemeColor("statusBarItem.warningBackground");
  const update = () => (advisor.state?.kind === "proving" && canStop(advisor.state) ? item.show() : item.hide());
  return vscode.Disposable.from(item, advisor.onDidChange(update));
}
