import type { Notice, NoticeKind, PanelCommand } from "../shared/panelState";
import { button, element } from "./dom";
import { run } from "./host";

interface Explanation {
  text: string;
  code?: string;
  actions?: [label: string, command: PanelCommand][];
}

const launchActions: Explanation["actions"] = [
  ["Set the path", "setServerPath"],
  ["Restart", "restart"],
  ["Show the log", "showLog"],
];

const explanations: Record<NoticeKind, Explanation> = {
  untrusted: {
    text: "Checking a Lean file runs its code, so Mathesis works only in a workspace that you trust.",
    actions: [["Manage workspace trust", "manageTrust"]],
  },
  missing: {
    text: "Set the path of mathesis-server, or install it by running this in a checkout of Mathesis:",
    code: "pip install .",
    actions: [["Look again", "restart"], ["Set the path", "setServerPath"]],
  },
  unstarted: { text: "", actions: launchActions },
  silent: { text: "", actions: launchActions },
  failed: {
    text: "The server has ended. Its log may say why.",
    actions: [["Restart", "restart"], ["Show the log", "showLog"]],
  },
  starting: { text: "Waiting for the server." },
  noFile: { text: "Open a .lean file, and put the cursor in an unfinished proof." },
  proving: { text: "If you stop, the proofs found so far are kept. Suggestions resume afterwards." },
};

export function noticeView(notice: Notice): HTMLElement {
  const { detail, text, code, actions = [] } = { ...explanations[notice.kind], ...notice };
  const view = element("div", "notice");
  if (detail) view.append(element("p", "", detail));
  view.append(element("p", "", text));
  if (code) view.append(element("div", "box code", code));
  view.append(
    ...actions.map(([label, command], index) => button(index === 0 ? "primary" : "secondary", () => run(command), label)),
  );
  return view;
}
