import { randomUUID } from "node:crypto";
import { homedir } from "node:os";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import * as vscode from "vscode";
import { type LanguageClientOptions, RevealOutputChannelOn, State } from "vscode-languageclient/node";
import type { Advice } from "../shared/advice";
import type { Notice } from "../shared/panelState";
import { Client } from "./client";
import { findServer } from "./findServer";
import { isLean, leanDocuments, type Place } from "./leanCursor";

const clientNotices: Record<State, Notice | undefined> = {
  [State.Starting]: { kind: "starting" },
  [State.Running]: undefined,
  [State.StartFailed]: { kind: "failed" },
  [State.Stopped]: { kind: "failed" },
};

/** The language server: started for the first Lean file of a trusted workspace. */
export class Server {
  readonly log = vscode.window.createOutputChannel("Mathesis", { log: true });
  private client: Client | undefined;
  private notice: Notice | undefined = { kind: "noFile" };
  private runningCommands = 0;
  private stopping: Promise<void> | undefined;
  private readonly adviceListeners = new Map<string, (advice: Advice) => void>();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly subscriptions = vscode.Disposable.from(
    this.changed,
    vscode.workspace.onDidGrantWorkspaceTrust(() => this.start()),
    vscode.workspace.onDidOpenTextDocument((document) => {
      if (isLean(document)) this.start();
    }),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("mathesis.server")) void this.restart();
      else if (change.affectsConfiguration("mathesis.timeout")) this.sendBudget();
    }),
  );

  /** Why the server cannot be asked now. A request would cut a running prove command short. */
  get obstacle(): Notice | undefined {
    return this.notice ?? (this.runningCommands > 0 ? { kind: "proving" } : undefined);
  }

  start(): void {
    if (this.client ?? this.stopping) return;
    if (!vscode.workspace.isTrusted) this.report({ kind: "untrusted" });
    else if (!vscode.workspace.textDocuments.some(isLean)) this.report({ kind: "noFile" });
    else this.launch();
  }

  async restart(): Promise<void> {
    this.report({ kind: "starting" });
    await this.stop();
    this.start();
  }

  async suggest(
    place: Place,
    onAdvice: (advice: Advice) => void,
    cancellation: vscode.CancellationToken,
  ): Promise<Advice> {
    const token = randomUUID();
    this.adviceListeners.set(token, onAdvice);
    try {
      return await this.request("mathesis/suggest", { ...placeParams(place), token }, cancellation);
    } finally {
      this.adviceListeners.delete(token);
    }
  }

  graph(place: Place, cancellation: vscode.CancellationToken): Promise<{ svg: string }> {
    return this.request("mathesis/graph", placeParams(place), cancellation);
  }

  async shutDown(): Promise<void> {
    this.subscriptions.dispose();
    await this.stop();
    this.log.dispose();
  }

  private async request<T>(method: string, params: object, cancellation: vscode.CancellationToken): Promise<T> {
    if (!this.client) throw new Error("The server is not running.");
    return this.client.sendRequest<T>(method, params, cancellation);
  }

  private launch(): void {
    const setting = settings().get("server.path", "").trim();
    const command = findServer(setting, {
      searchPath: process.env.PATH ?? "",
      workspaceFolders: vscode.workspace.workspaceFolders?.map(({ uri }) => uri.fsPath) ?? [],
      home: homedir(),
    });
    if (command === undefined) {
      this.report({ kind: "missing", detail: setting && `The setting mathesis.server.path names no program: ${setting}` });
      return;
    }
    const args = ["lsp", ...settings().get<string[]>("server.arguments", [])];
    const client = new Client("mathesis", "Mathesis", { command, args }, this.clientOptions());
    this.client = client;
    client.onNotification("mathesis/advice", ({ token, advice }: { token: string; advice: Advice }) => {
      this.adviceListeners.get(token)?.(advice);
    });
    client.onDidChangeState(({ newState }) => {
      if (client === this.client) this.report(clientNotices[newState]);
    });
    this.log.info(`Starting ${command}`);
    client.start().catch((error: unknown) => this.log.error("The server did not start.", error));
  }

  private clientOptions(): LanguageClientOptions {
    return {
      documentSelector: leanDocuments,
      outputChannel: this.log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      stdioOptions: { stdout: copyToLog, stderr: copyToLog },
      initializationOptions: budget,
      initializationFailedHandler: () => false,
      middleware: {
        executeCommand: async (command, args, next): Promise<unknown> => {
          this.countCommands(1);
          try {
            return await next(command, args);
          } finally {
            this.countCommands(-1);
          }
        },
      },
    };
  }

  private async stop(): Promise<void> {
    this.stopping ??= this.client?.end();
    this.client = undefined;
    await this.stopping;
    this.stopping = undefined;
  }

  private sendBudget(): void {
    this.client
      ?.sendNotification("workspace/didChangeConfiguration", { settings: { mathesis: budget() } })
      .catch((error: unknown) => this.log.debug(String(error)));
  }

  private countCommands(change: number): void {
    this.runningCommands += change;
    this.changed.fire();
  }

  private report(notice: Notice | undefined): void {
    this.notice = notice;
    this.changed.fire();
  }
}

function settings(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration("mathesis");
}

/** By default, every line that the server prints would be logged as an error. */
function copyToLog(stream: Readable, log: vscode.LogOutputChannel): void {
  createInterface(stream).on("line", (line) => log.info(line));
}

function budget(): object {
  return { timeout: settings().get<number>("timeout") };
}

function placeParams({ document, version, position: { line, character } }: Place): object {
  return { textDocument: { uri: document.uri.toString(), version }, position: { line, character } };
}
