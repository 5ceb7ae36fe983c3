/** The packaged extension in real VS Code, with the real server. The tests share one window, in order. */

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, before, test } from "node:test";
import { type CodeServer, startCodeServer } from "./codeServer";
import { MARKUP, sources } from "./sources";
import { Workbench } from "./workbench";

const root = mkdtempSync(path.join(tmpdir(), "mathesis-editor-"));
const folder = path.join(root, "my proofs");
const file = (name: string) => path.join(folder, name);
let codeServer: CodeServer | undefined;
let editor: Workbench;

function configure(settings: object): void {
  writeFileSync(file(".vscode/settings.json"), JSON.stringify(settings));
}

async function openAtSorry(name: keyof typeof sources): Promise<string> {
  const lines = sources[name].split("\n");
  const line = lines.findIndex((text) => text.includes("sorry"));
  await editor.openFile(name, line + 1, (lines[line]?.indexOf("sorry") ?? 0) + 1);
  return `${name}:${line + 1}`;
}

async function showsAtSorry(name: keyof typeof sources, headline: string): Promise<void> {
  await editor.panelSays(headline, await openAtSorry(name));
}

/** Lean warns of a `sorry`, so silence means that none is left. */
function leanAccepts(name: string): void {
  const { status, stdout, stderr } = spawnSync(process.env.LEAN ?? "lean", [file(name)], { encoding: "utf8" });
  assert.deepEqual({ status, output: stdout + stderr }, { status: 0, output: "" });
}

const backgroundOf = (node: Element) => getComputedStyle(node).backgroundColor;
const decodedWidth = (image: HTMLImageElement) => image.decode().then(() => image.naturalWidth);
const button = (name: string | RegExp) => editor.panel.getByRole("button", { name }).first();

before(async () => {
  mkdirSync(file(".vscode"), { recursive: true });
  for (const [name, text] of Object.entries(sources)) writeFileSync(file(name), text);
  writeFileSync(file("broken-server"), '#!/bin/sh\ntouch "$0.ran"\nexit 1\n', { mode: 0o755 });
  configure({ "mathesis.server.path": "./broken-server" });
  codeServer = await startCodeServer(path.join(root, "code-server"), path.resolve("mathesis.vsix"));
  editor = await Workbench.open(codeServer, folder);
});

after(async () => {
  try {
    await editor.close();
  } finally {
    await codeServer?.stop();
    rmSync(root, { recursive: true, maxRetries: 5 });
  }
});

test("no server runs until the workspace is trusted", async () => {
  await openAtSorry("Lists.lean");
  await editor.statusItem.getByText("Workspace not trusted").click();
  await editor.panelSays("Workspace not trusted");
  await editor.screenshot("untrusted");
  assert.ok(!existsSync(file("broken-server.ran")));
  await button("Manage workspace trust").click();
  await editor.page.locator(".workspace-trust-editor").getByRole("button", { name: /^Trust\b/ }).first().click();
  await editor.panelSays("Server not running");
  assert.ok(existsSync(file("broken-server.ran")));
  assert.equal(await editor.page.locator(".notification-toast .codicon-error").count(), 0);
  await editor.runCommand("View: Close All Editors");
});

test("a missing server is explained, and a mended setting starts it", async () => {
  await openAtSorry("Lists.lean");
  configure({ "mathesis.server.path": "./absent" });
  await editor.panelSays("Server not found");
  assert.match(await editor.panel.locator(".notice").innerText(), /\.\/absent[^]*pip install \./);
  await editor.screenshot("missing");
  configure({ "mathesis.timeout": 60 });
  await editor.panelSays("Proof found", "Lists.lean");
});

test("the panel takes the light and the dark theme", async () => {
  for (const colorScheme of ["dark", "light"] as const) {
    await editor.page.emulateMedia({ colorScheme });
    await editor.panel.locator(`body.vscode-${colorScheme}`).waitFor();
    const background = await editor.panel.locator(".card").first().evaluate(backgroundOf);
    assert.equal(background, await editor.page.locator(".monaco-editor-background").first().evaluate(backgroundOf));
    await editor.screenshot(colorScheme);
  }
});

test("a click inserts a proof that Lean accepts", async () => {
  await editor.statusItem.getByText("Proof found").waitFor();
  await button(/^Insert proof/).click();
  await editor.saveChange();
  leanAccepts("Lists.lean");
});

test("a key inserts the best suggestion, with CRLF and characters outside the BMP", async () => {
  await showsAtSorry("Wide.lean", "Proof found");
  await editor.page.keyboard.press("ControlOrMeta+Alt+Enter");
  await editor.saveChange();
  leanAccepts("Wide.lean");
  assert.doesNotMatch(readFileSync(file("Wide.lean"), "utf8"), /[^\r]\n/);
});

test("a false statement gets a counterexample and a diagnostic", async () => {
  await showsAtSorry("False.lean", "The goal is false");
  assert.match(await editor.panel.locator(".counterexample").innerText(), /a :?= \d/);
  await editor.page.locator(".squiggly-error, .squiggly-warning").first().waitFor();
  await editor.screenshot("counterexample");
});

test("the hypergraph is drawn on demand", async () => {
  await button("Show hypergraph").click();
  const picture = editor.panel.getByRole("img", { name: "The goal's hypergraph" });
  assert.ok((await picture.evaluate(decodedWidth)) > 0);
  await editor.screenshot("hypergraph");
  await button("Hide hypergraph").click();
  await picture.waitFor({ state: "hidden" });
});

test("markup in Lean text stays text", async () => {
  await showsAtSorry("Markup.lean", "Proof found");
  assert.ok((await editor.panel.locator(".goal").first().innerText()).includes(MARKUP));
  assert.equal(await editor.panel.locator("img[onerror]").count(), 0);
});

test("a search is stopped, and a step inserted, by the keyboard alone", async () => {
  await showsAtSorry("Hard.lean", "Searching");
  await button(/^Insert step/).waitFor();
  await editor.page.keyboard.press("Alt+m");
  await editor.panel.locator(".insert:focus").waitFor();
  await editor.screenshot("steps");
  await editor.page.keyboard.press("Escape");
  await editor.panelSays("Stopped");
  await editor.page.keyboard.press("ArrowDown");
  const step = await editor.panel.locator(".card:nth-child(2) .insert:focus .tactic").innerText();
  await editor.page.keyboard.press("Enter");
  await editor.saveChange();
  const lines = readFileSync(file("Hard.lean"), "utf8").split("\n");
  assert.ok(lines.some((text) => text.includes(step.split("\n")[0] ?? step)));
  const line = lines.findIndex((text) => text.includes("sorry"));
  await editor.cursorAt(line + 1, (lines[line]?.indexOf("sorry") ?? 0) + 1);
});

test("a new budget applies without a restart", async () => {
  // The font shows when the editor has read the file.
  configure({ "mathesis.timeout": 1, "editor.fontSize": 15 });
  await editor.page.locator('.view-lines[style*="font-size: 15px"]').waitFor();
  await editor.runCommand("Mathesis: Search again");
  await editor.panel.getByText("No proof found").waitFor({ timeout: 20_000 });
  configure({ "mathesis.timeout": 60 });
});

test("suggestions follow the unsaved text", async () => {
  await showsAtSorry("Edited.lean", "Proof found");
  await editor.page.keyboard.type("intro n\n");
  await editor.panelSays("Proof found", "Edited.lean:3");
  await button(/^Insert proof/).click();
  await editor.noSorryIsLeft();
  await editor.saveChange();
  leanAccepts("Edited.lean");
});

test("after a restart, one command proves every sorry of a file", async () => {
  await editor.runCommand("Mathesis: Restart the server");
  await openAtSorry("Many.lean");
  await editor.runCommand("Mathesis: Prove every sorry in this file");
  await editor.noSorryIsLeft();
  await editor.saveChange();
  leanAccepts("Many.lean");
});
