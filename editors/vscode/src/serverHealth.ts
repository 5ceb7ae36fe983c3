/** What to say when the server is absent, fails, or is not the program that the setting should name. */

import { stripVTControlCharacters } from "node:util";
import type { Notice } from "../shared/panelState";

export const PATIENCE_MS = 15_000;
const LINES_SHOWN = 6;

export interface Launch {
  program: string;
  /** The value of `mathesis.server.path`. */
  setting: string;
  /** The value of `mathesis.server.arguments`. */
  extraArguments: string[];
}

const troubles = {
  silent: "has not answered. It is slow to start, or it is not mathesis-server.",
  unstarted: "did not start as Mathesis's server.",
  foreign: "is another language server, not mathesis-server.",
};

type Trouble = keyof typeof troubles;

export function missingNotice(setting: string): Notice {
  return { kind: "missing", detail: setting && `The setting mathesis.server.path names no program: ${setting}` };
}

/** Follows one program from its start, and reports a notice whenever it cannot be asked. */
export class ServerHealth {
  private stage: "starting" | "running" | "failed" | Trouble = "starting";
  private lastLines: string[] = [];
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly launch: Launch,
    private readonly report: (notice: Notice | undefined) => void,
  ) {}

  get isForeign(): boolean {
    return this.stage === "foreign";
  }

  started(): void {
    this.lastLines = [];
    this.enter("starting");
    this.timer = setTimeout(() => this.enter("silent"), PATIENCE_MS);
  }

  answered(serverName: string | undefined): void {
    this.enter(serverName === "mathesis" ? "running" : "foreign");
  }

  ended(): void {
    if (this.stage === "running") this.enter("failed");
    else if (this.stage === "starting" || this.stage === "silent") this.enter("unstarted");
  }

  printed(line: string): void {
    this.lastLines = [...this.lastLines, stripVTControlCharacters(line)].slice(-LINES_SHOWN);
    // A program's last words may arrive after the news of its end.
    if (this.stage === "unstarted") this.enter(this.stage);
  }

  private enter(stage: typeof this.stage): void {
    clearTimeout(this.timer);
    this.stage = stage;
    if (stage === "running") this.report(undefined);
    else this.report(stage === "starting" || stage === "failed" ? { kind: stage } : this.explain(stage));
  }

  /** Names the program, and each setting that had a part in starting it. */
  private explain(trouble: Trouble): Notice {
    const { program, setting, extraArguments } = this.launch;
    const detail = [
      `${program} ${troubles[trouble]}`,
      setting ? "The setting mathesis.server.path names it." : "To use another program, set mathesis.server.path.",
      ...(extraArguments.length > 0 ? [`The setting mathesis.server.arguments adds: ${extraArguments.join(" ")}`] : []),
    ].join(" ");
    return { kind: trouble === "silent" ? "silent" : "unstarted", detail, code: this.lastLines.join("\n").trim() };
  }
}
