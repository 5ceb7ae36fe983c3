import * as vscode from "vscode";
import { headline, type Tone } from "../shared/headline";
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
