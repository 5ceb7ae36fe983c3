/** A wrong `mathesis.server.path` is explained, and can be mended from the notice. */

import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";
import type { Notice } from "../../shared/panelState";
import { PATIENCE_MS, ServerHealth } from "../../src/serverHealth";
import { settingsPage } from "../../src/settingsPage";

const NAMES_BOTH = /^\/usr\/bin\/other .*The setting mathesis\.server\.path names it/;

function start(context: TestContext, extraArguments: string[] = []) {
  context.mock.timers.enable({ apis: ["setTimeout"] });
  const notices: (Notice | undefined)[] = [];
  const launch = { program: "/usr/bin/other", setting: "other", extraArguments };
  const health = new ServerHealth(launch, (notice) => notices.push(notice));
  health.started();
  return { health, latest: () => notices.at(-1) };
}

test("a program that ends at once is named, with its settings and its last words", (context) => {
  const { health, latest } = start(context, ["--fast"]);
  health.ended();
  health.printed("\x1b[31mno such file: lsp\x1b[0m");
  context.mock.timers.tick(PATIENCE_MS);
  assert.match(latest()?.detail ?? "", NAMES_BOTH);
  assert.match(latest()?.detail ?? "", /mathesis\.server\.arguments adds: --fast/);
  assert.deepEqual([latest()?.kind, latest()?.code], ["unstarted", "no such file: lsp"]);
});

test("a program that says nothing is named, until it answers", (context) => {
  const { health, latest } = start(context);
  context.mock.timers.tick(PATIENCE_MS);
  assert.match(latest()?.detail ?? "", NAMES_BOTH);
  health.answered("mathesis");
  assert.equal(latest(), undefined);
  health.ended();
  assert.deepEqual(latest(), { kind: "failed" });
});

test("another language server is named, and not used", (context) => {
  const { health, latest } = start(context);
  health.answered("Lean 4 Server");
  assert.ok(health.isForeign);
  health.ended();
  assert.match(latest()?.detail ?? "", NAMES_BOTH);
  assert.match(latest()?.detail ?? "", /another language server/);
});

test("the page that opens is the one whose path is in force", () => {
  assert.match(settingsPage({ isRemote: false, isSetInWorkspace: false }), /openGlobalSettings/);
  assert.match(settingsPage({ isRemote: true, isSetInWorkspace: false }), /openRemoteSettings/);
  assert.match(settingsPage({ isRemote: true, isSetInWorkspace: true }), /openWorkspaceSettings/);
});
