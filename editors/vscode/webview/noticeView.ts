import type { Notice, NoticeKind, PanelCommand } from "../shared/panelState";
import { button, element } from "./dom";
import { run } from "./host";

interface Explanation {
  text: string;
  shellCommand?: string;
  actions?: [label: string, command: PanelCommand][];
}

const explanations: Record<NoticeKind, Explanation> = {
  untrusted: {
    text: "Checking a Lean file runs its code, so Mathesis works only in a workspace that you trust.",
    actions: [["Manage workspace trust", "manageTrust"]],
  },
  missing: {
    text: "Set the path of mathesis-server, or install it by running this in a checkout of Mathesis:",
    shellCommand: "pip install .",
    actions: [["Look again", "restart"], ["Set the path", "openSettings"]],
  },
  failed: {
    text: "The server ended, or could not start. Its log may say why.",
    actions: [["Restart", "restart"], ["Show the log", "showLog"]],
  },
  starting: { text: "Waiting for the server." },
  noFile: { text: "Open a .lean file, and put the cursor in an unfinished proof." },
  proving: { text: "Suggestions resume when this command ends." },
};

export function noticeView({ kind, detail }: Notice): HTMLElement {
  const { text, shellCommand, actions = [] } = explanations[kind];
  const view = element("div", "notice");
  if (detail) view.append(element("p", "", detail));
  view.append(element("p", "", text));
  if (shellCommand) view.append(element("div", "box code", shellCommand));
  view.append(
    ...actions.map(([label, command], index) => button(index === 0 ? "primary" : "secondary", () => run(command), label)),
  );
  return view;
}
