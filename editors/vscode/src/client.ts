import { setTimeout as delay } from "node:timers/promises";
import { CloseAction, ErrorAction, type ErrorHandler, LanguageClient, State } from "vscode-languageclient/node";

const GRACE_MS = 5000;

/** A language client that fails quietly, and can be ended in any state. */
export class Client extends LanguageClient {
  /** One failure would raise several pop-ups. The panel and the status item report it instead. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }

  /** A server that crashes is restarted. One that cannot start would only repeat its complaint. */
  override createDefaultErrorHandler(maxRestartCount?: number): ErrorHandler {
    const standard = super.createDefaultErrorHandler(maxRestartCount);
    return {
      error: (...details) => (this.isRunning() ? standard.error(...details) : { action: ErrorAction.Continue }),
      closed: () => (this.isRunning() ? standard.closed() : { action: CloseAction.DoNotRestart }),
    };
  }

  async end(): Promise<void> {
    // Left to finish starting, it would claim the commands of the client that follows it.
    if (this.state === State.Starting) await Promise.race([this.start().catch(() => undefined), delay(GRACE_MS)]);
    const { serverProcess } = this;
    try {
      await this.dispose(GRACE_MS);
    } catch {
      serverProcess?.kill();
    }
  }
}
