import * as vscode from "vscode";
import type { Position, Suggestion } from "../shared/advice";
import type { PanelState } from "../shared/panelState";
import { cursorAfter } from "./cursorAfter";
import { isSameGoal, type LeanCursor } from "./leanCursor";
import { Search } from "./search";
import type { Server } from "./server";

/** Keeps one search at the cursor while the panel is visible, and inserts its suggestions. */
export class Advisor implements vscode.Disposable {
  search: Search | undefined;
  private following = false;
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly cursor: LeanCursor,
  ) {
    this.subscriptions = vscode.Disposable.from(
      this.changed,
      server.onDidChange(() => this.refresh()),
      server.onDidOutdate((uri) => {
        if (uri === this.search?.place.document.uri.toString()) this.searchAgain();
      }),
      cursor.onDidChange(() => this.refresh()),
    );
  }

  /** Undefined when all is well and the panel is hidden. */
  get state(): PanelState | undefined {
    return this.server.obstacle ?? (this.cursor.editor ? this.search?.state : { kind: "noFile" });
  }

  get suggestions(): Suggestion[] {
    return this.search?.state.advice?.suggestions ?? [];
  }

  follow(following: boolean): void {
    this.following = following;
    this.refresh();
  }

  searchAgain(): void {
    this.dropSearch();
    this.refresh();
  }

  async insertChosen(searchId: string, key: string): Promise<void> {
    if (searchId !== this.search?.state.id) return;
    await this.insert(this.search.offered.get(key));
  }

  async insertBest(): Promise<void> {
    await this.insert(this.suggestions[0]);
  }

  async goToNextGoal(): Promise<void> {
    const next = this.search?.state.advice?.next;
    if (next && this.cursor.editor) await putCursor(this.cursor.editor, next);
  }

  dispose(): void {
    this.dropSearch();
    this.subscriptions.dispose();
  }

  private async insert(suggestion: Suggestion | undefined): Promise<void> {
    const { editor } = this.cursor;
    if (!suggestion || !editor || editor.document.version !== this.search?.state.advice?.version) return;
    const { start, end } = suggestion.edit.range;
    const range = new vscode.Range(start.line, start.character, end.line, end.character);
    // Nothing is awaited since the check, and the editor refuses an edit made for an older version.
    if (!(await editor.edit((builder) => builder.replace(range, suggestion.edit.newText)))) return;
    await putCursor(editor, cursorAfter(suggestion.edit));
  }

  private refresh(): void {
    const place = this.following && !this.server.obstacle ? this.cursor.place : undefined;
    if (place && this.search && isSameGoal(this.search.place, place)) return;
    this.dropSearch();
    if (place) this.search = new Search(this.server, place, () => this.changed.fire());
    this.changed.fire();
  }

  private dropSearch(): void {
    this.search?.cancel();
    this.search = undefined;
  }
}

async function putCursor({ document, viewColumn }: vscode.TextEditor, { line, character }: Position): Promise<void> {
  const selection = new vscode.Range(line, character, line, character);
  await vscode.window.showTextDocument(document, { viewColumn, selection });
}
