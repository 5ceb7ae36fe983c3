import * as vscode from "vscode";

/** By file name too, since a user or another extension may give such a file another language. */
export const leanDocuments = [
  { scheme: "file", language: "lean4" },
  { scheme: "file", pattern: "**/*.lean" },
];

export function isLean(document: vscode.TextDocument): boolean {
  return vscode.languages.match(leanDocuments, document) > 0;
}

/** A position in one version of a document. */
export interface Place {
  document: vscode.TextDocument;
  version: number;
  position: vscode.Position;
}

/** Moving within one `sorry` changes nothing, so it must not restart a search. */
export function isSameGoal(a: Place, b: Place): boolean {
  if (a.document !== b.document || a.version !== b.version) return false;
  const hole = a.document.getWordRangeAtPosition(a.position, /\bsorry\b/);
  return hole ? hole.contains(b.position) : a.position.isEqual(b.position);
}

/** The cursor of the last active Lean editor, for as long as that editor is visible. */
export class LeanCursor implements vscode.Disposable {
  editor: vscode.TextEditor | undefined;
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly subscriptions = vscode.Disposable.from(
    this.changed,
    vscode.window.onDidChangeActiveTextEditor(() => this.chooseEditor()),
    vscode.window.onDidChangeVisibleTextEditors(() => this.chooseEditor()),
    vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
      if (textEditor === this.editor) this.changed.fire();
    }),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (document === this.editor?.document) this.changed.fire();
    }),
  );

  constructor() {
    this.chooseEditor();
  }

  get place(): Place | undefined {
    if (!this.editor) return undefined;
    const { document, selection } = this.editor;
    return { document, version: document.version, position: selection.active };
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private chooseEditor(): void {
    const { activeTextEditor, visibleTextEditors } = vscode.window;
    this.editor = [activeTextEditor, this.editor, ...visibleTextEditors].find(
      (editor) => editor && visibleTextEditors.includes(editor) && isLean(editor.document),
    );
    this.changed.fire();
  }
}
