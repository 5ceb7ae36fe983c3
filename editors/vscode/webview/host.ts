import type { PanelCommand, PanelRequest } from "../shared/panelState";

const host = acquireVsCodeApi();

export function send(request: PanelRequest): void {
  host.postMessage(request);
}

export function run(command: PanelCommand): void {
  send({ kind: "command", command });
}
