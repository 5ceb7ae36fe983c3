import type {
  ProgressToken,
  WorkDoneProgressBegin,
  WorkDoneProgressEnd,
  WorkDoneProgressReport,
} from "vscode-languageclient";
import type { Notice } from "../shared/panelState";

type Progress = WorkDoneProgressBegin | WorkDoneProgressReport | WorkDoneProgressEnd;

/**
 * The server's prove commands that are running. Each is stopped by cancelling its progress, which
 * lets it insert the proofs found so far. VS Code hides its own button for that in a notification.
 */
export class ProveRuns {
  private running = 0;
  private readonly messages = new Map<ProgressToken, string | undefined>();

  constructor(private readonly onChange: () => void) {}

  get notice(): Notice | undefined {
    if (this.running === 0) return undefined;
    return { kind: "proving", detail: [...this.messages.values()].at(-1), canStop: this.messages.size > 0 };
  }

  async track<T>(command: () => T | PromiseLike<T>): Promise<T> {
    this.running += 1;
    this.onChange();
    try {
      return await command();
    } finally {
      this.running -= 1;
      if (this.running === 0) this.messages.clear();
      this.onChange();
    }
  }

  /** Progress that began with no command running is the server's own background work. */
  note(token: ProgressToken, progress: Progress): void {
    const isOurs = progress.kind === "begin" ? this.running > 0 && progress.cancellable : this.messages.has(token);
    if (!isOurs) return;
    if (progress.kind === "end") this.messages.delete(token);
    else this.messages.set(token, progress.message);
    this.onChange();
  }

  stop(cancel: (token: ProgressToken) => void): void {
    for (const token of this.messages.keys()) cancel(token);
    this.messages.clear();
    this.onChange();
  }
}
