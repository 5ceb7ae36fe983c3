/** The packaged extension in real VS Code, with the real server. */

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, before, test } from "node:test";
import { type CodeServer, startCodeServer } from "./codeServer";
import { MARKUP, sources } from "./sources";
import { Workbench } from "./workbench";

const LONG_BUDGET = 60;
const root = mkdtempSync(path.join(tmpdir(), "mathesis-editor-"));
const folder = path.join(root, "my proofs");
const file = (name: string) => path.join(folder, name);
let codeServer: CodeServer | undefined;
let editor: Workbench;
let hasFailed = false;

function configure(settings: object): void {
  writeFileSync(file(".vscode/settings.json"), JSON.stringify(settings));
}

/** The font changes with it, which shows when the editor has read the settings. */
async function setBudget(seconds: number): Promise<void> {
  const fontSize = seconds === LONG_BUDGET ? 14 : 15;
  configure({ "mathesis.timeout": seconds, "editor.fontSize": fontSize });
  await editor.page.locator(`.view-lines[style*="font-size: ${fontSize}px"]`).waitFor();
}

function firstSorry(text: string): { line: number; column: number } {
  const linesBefore = text.slice(0, text.indexOf("sorry")).split("\n");
  return { line: linesBefore.length, column: (linesBefore.at(-1)?.length ?? 0) + 1 };
}

async function openAtSorry(name: keyof typeof sources): Promise<string> {
  const { line, column } = firstSorry(sources[name]);
  await editor.openFile(path.basename(name), line, column);
  return `${path.basename(name)}:${line}`;
}

async function showsAtSorry(name: keyof typeof sources, headline: string): Promise<void> {
  await editor.panelSays(headline, await openAtSorry(name));
}

/** Lean warns of a `sorry`, so silence means that none is left. */
function leanAccepts(name: string, expectedOutput = /^$/): void {
  const { status, stdout, stderr } = spawnSync(process.env.LEAN ?? "lean", [file(name)], { encoding: "utf8" });
  assert.equal(status, 0, stdout + stderr);
  assert.match(stdout + stderr, expectedOutput);
}

const backgroundOf = (node: Element) => getComputedStyle(node).backgroundColor;
const scaleOf = (image: HTMLImageElement) => image.decode().then(() => image.width / image.naturalWidth);
const button = (name: string | RegExp) => editor.panel.getByRole("button", { name }).first();

/** Each step builds on the last, so the first failure ends the run and leaves its evidence. */
function step(name: string, body: () => Promise<void>): void {
  test(name, async (context) => {
    if (hasFailed) {
      context.skip();
      return;
    }
    try {
      await body();
    } catch (error) {
      hasFailed = true;
      await editor.screenshot("failure");
      context.diagnostic(`The server's log:\n${codeServer?.serverLog() ?? ""}`);
      throw error;
    }
  });
}

before(async () => {
  for (const name of [".vscode", "bonus"]) mkdirSync(file(name), { recursive: true });
  for (const [name, text] of Object.entries(sources)) writeFileSync(file(name), text);
  writeFileSync(file("broken-server"), '#!/bin/sh\ntouch "$0.ran"\necho "unknown command: $1" >&2\nexit 1\n', { mode: 0o755 });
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

step("no server runs until the workspace is trusted", async () => {
  await openAtSorry("Lists.lean");
  await editor.statusItem.getByText("Workspace not trusted").click();
  await editor.panelSays("Workspace not trusted");
  await editor.screenshot("untrusted");
  assert.doesNotMatch(codeServer?.serverLog() ?? "", /Starting/);
  assert.ok(!existsSync(file("broken-server.ran")));
  await button("Manage workspace trust").click();
  await editor.page.locator(".workspace-trust-editor").getByRole("button", { name: /^Trust\b/ }).first().click();
  await editor.panelSays("Server did not start");
  assert.ok(existsSync(file("broken-server.ran")));
  assert.equal(await editor.page.locator(".notification-toast .codicon-error").count(), 0);
  await editor.runCommand("View: Close All Editors");
});

step("a path that names another program is explained, and its setting is a click away", async () => {
  await openAtSorry("Lists.lean");
  await editor.panel.getByText("unknown command: lsp").waitFor();
  assert.match(await editor.panel.locator(".notice").innerText(), /broken-server[^]*mathesis\.server\.path/);
  await editor.screenshot("other-program");
  await button("Set the path").click();
  assert.equal(await editor.pageWithSetting("mathesis.server.path"), "Workspace");
  await editor.closeTab();
});

step("in a remote window, the path is set on the remote page", async () => {
  codeServer?.setRemoteSettings({ "mathesis.server.path": "/absent/server" });
  configure({});
  await openAtSorry("Lists.lean");
  await editor.panel.getByText("/absent/server").waitFor();
  await button("Set the path").click();
  assert.match(await editor.pageWithSetting("mathesis.server.path"), /^Remote/);
  await editor.screenshot("settings");
  await editor.closeTab();
  configure({ "mathesis.server.path": "./absent" });
  await editor.panel.getByText("./absent").waitFor();
  codeServer?.setRemoteSettings({});
});

step("a missing server is explained, and a mended setting starts it", async () => {
  await openAtSorry("Lists.lean");
  await editor.panelSays("Server not found");
  assert.match(await editor.panel.locator(".notice").innerText(), /\.\/absent[^]*pip install \./);
  await editor.screenshot("missing");
  configure({ "mathesis.timeout": LONG_BUDGET });
  await editor.panelSays("Proof found", "Lists.lean");
});

step("the panel takes the colours of each theme", async () => {
  await editor.widenSideBar(130);
  const themes = { "high-contrast": "Default High Contrast", dark: "Dark Modern", light: "Light Modern" };
  for (const [kind, theme] of Object.entries(themes)) {
    configure({ "mathesis.timeout": LONG_BUDGET, "workbench.colorTheme": theme });
    await editor.panel.locator(`body.vscode-${kind}`).waitFor();
    const background = await editor.panel.locator(".card").first().evaluate(backgroundOf);
    assert.equal(background, await editor.page.locator(".monaco-editor-background").first().evaluate(backgroundOf));
    await editor.screenshot(kind);
  }
});

step("a click inserts a proof that Lean accepts", async () => {
  await editor.statusItem.getByText("Proof found").waitFor();
  await button(/^Insert proof/).click();
  await editor.saveChange();
  leanAccepts("Lists.lean");
});

step("a key inserts the best suggestion, with CRLF and characters outside the BMP", async () => {
  await showsAtSorry("Wide.lean", "Proof found");
  await editor.page.keyboard.press("ControlOrMeta+Alt+Enter");
  await editor.saveChange();
  leanAccepts("Wide.lean");
  assert.doesNotMatch(readFileSync(file("Wide.lean"), "utf8"), /[^\r]\n/);
});

step("a false statement gets a counterexample and a diagnostic", async () => {
  await showsAtSorry("False.lean", "The theorem is false");
  assert.match(await editor.panel.locator(".counterexample").innerText(), /a :?= \d/);
  await editor.page.locator(".squiggly-error, .squiggly-warning").first().waitFor();
  await editor.screenshot("counterexample");
});

step("the hypergraph is drawn on demand, at full size", async () => {
  await button("Show hypergraph").click();
  const picture = editor.panel.getByRole("img", { name: "The goal's hypergraph" });
  assert.equal(await picture.evaluate(scaleOf), 1);
  await editor.screenshot("hypergraph");
  await button("Hide hypergraph").click();
  await picture.waitFor({ state: "hidden" });
});

step("a false subgoal is not called a false theorem", async () => {
  await showsAtSorry("Detour.lean", "This subgoal is false");
  await editor.screenshot("subgoal");
});

step("a step on polynomials shows its change in energy", async () => {
  await showsAtSorry("Product.lean", "Proof found");
  await editor.panel.locator(".card", { hasText: "intro" }).getByText("energy −1").first().waitFor();
  await editor.screenshot("energy");
});

step("a closed goal offers the next open one", async () => {
  await editor.openFile("Branches.lean", 3, 17);
  await editor.panelSays("Goal closed");
  assert.equal(await editor.panel.locator(".card").count(), 0);
  await editor.screenshot("closed");
  await button("Go to the next goal, on line 4").click();
  await editor.cursorAt(4, 5);
  await editor.panelSays("Proof found", "Branches.lean:4");
});

step("the panel asks again when an import is rebuilt", async () => {
  const lake = process.env.LEAN ? path.join(path.dirname(process.env.LEAN), "lake") : "lake";
  execFileSync(lake, ["build"], { cwd: file("bonus") });
  await showsAtSorry("bonus/Uses.lean", "Proof found");
  writeFileSync(file("bonus/Bonus.lean"), sources["bonus/Bonus.lean"].replace("2", "3"));
  execFileSync(lake, ["build"], { cwd: file("bonus") });
  await editor.panelSays("The theorem is false");
});

step("markup in Lean text stays text", async () => {
  await showsAtSorry("Markup.lean", "Proof found");
  assert.ok((await editor.panel.locator(".goal").first().innerText()).includes(MARKUP));
  assert.equal(await editor.panel.locator("img[onerror]").count(), 0);
});

step("a hidden panel stops searching, and a shown one starts again", async () => {
  await showsAtSorry("Hard.lean", "Searching");
  await editor.runCommand("View: Toggle Primary Side Bar Visibility");
  await editor.statusItem.getByText("Mathesis", { exact: true }).click();
  await editor.panelSays("Searching", "Hard.lean");
});

step("a search goes on after the hypergraph is drawn", async () => {
  await editor.runCommand("Mathesis: Show or hide the goal's hypergraph");
  await editor.panel.getByRole("img").waitFor();
  await button("Hide hypergraph").click();
  await editor.panelSays("Searching");
});

step("a new budget applies without a restart", async () => {
  await setBudget(1);
  await editor.runCommand("Mathesis: Search again");
  await editor.panel.getByText("No proof found").waitFor({ timeout: 20_000 });
  await setBudget(LONG_BUDGET);
  await button("Search again").click();
});

step("a key stops the search from the editor", async () => {
  await showsAtSorry("Hard.lean", "Searching");
  await editor.page.keyboard.press("Control+Shift+Alt+m");
  await editor.panelSays("Stopped");
  await button("Search again").click();
});

step("a search is stopped, and a step inserted, by the keyboard alone", async () => {
  await showsAtSorry("Hard.lean", "Searching");
  await editor.panel.locator(".card").nth(1).waitFor();
  await editor.page.keyboard.press("Alt+m");
  await editor.panel.locator(".insert:focus").waitFor();
  await editor.screenshot("steps");
  await editor.page.keyboard.press("Escape");
  await editor.panelSays("Stopped");
  await editor.page.keyboard.press("ArrowDown");
  const tactic = await editor.panel.locator(".card:nth-child(2) .insert:focus .tactic").innerText();
  await editor.page.keyboard.press("Enter");
  await editor.saveChange();
  const saved = readFileSync(file("Hard.lean"), "utf8");
  assert.ok(saved.includes(tactic.replace(/\n.*/s, "")));
  const { line, column } = firstSorry(saved);
  await editor.cursorAt(line, column);
  leanAccepts("Hard.lean", /declaration uses .sorry./);
});

step("suggestions follow the unsaved text", async () => {
  await showsAtSorry("Edited.lean", "Proof found");
  await editor.page.keyboard.type("intro n\n");
  await editor.panelSays("Proof found", "Edited.lean:3");
  await button(/^Insert proof/).click();
  await editor.noSorryIsLeft();
  await editor.saveChange();
  leanAccepts("Edited.lean");
});

step("a conditional proof names what it rests on, and states its lemmas", async () => {
  await setBudget(5);
  await openAtSorry("Assumed.lean");
  const card = editor.panel.locator(".card", { hasText: "conditional proof" }).first();
  assert.match(await card.locator(".caution").innerText(), /^Rests on .*lucky_seven/);
  assert.match((await card.locator(".lemma").first().textContent()) ?? "", /^lucky_seven : .*Lucky 7/);
  await editor.screenshot("conditional");
  await setBudget(LONG_BUDGET);
});

step("a code lens proves its sorry", async () => {
  await showsAtSorry("Lens.lean", "Proof found");
  await editor.screenshot("lens");
  await editor.page.locator(".codelens-decoration a").first().click();
  await editor.saveChange();
  leanAccepts("Lens.lean");
});

step("after a restart, one command proves every sorry of a file", async () => {
  await editor.runCommand("Mathesis: Restart the server");
  await openAtSorry("Many.lean");
  await editor.runCommand("Mathesis: Prove every sorry in this file");
  await editor.noSorryIsLeft();
  await editor.saveChange();
  leanAccepts("Many.lean");
});

step("proving every sorry outlives typing, and its Stop keeps the proofs so far and names what is left", async () => {
  await openAtSorry("Long.lean");
  await editor.runCommand("Mathesis: Prove every sorry in this file");
  await editor.panel.getByText(/1 of 2/).waitFor();
  await button("Stop").waitFor();
  await editor.screenshot("proving");
  await editor.page.locator(".view-line").first().click();
  await editor.page.keyboard.press("ControlOrMeta+Home");
  await editor.page.keyboard.type("-- typed meanwhile\n");
  await editor.page.locator(".statusbar").getByText("Stop proving").click();
  await editor.page.locator(".notification-toast", { hasText: "collatz" }).waitFor({ timeout: 30_000 });
  await editor.screenshot("stopped");
  await editor.page.locator(".view-line").first().click();
  await editor.saveChange();
  leanAccepts("Long.lean", /^[^\n]*declaration uses .sorry.\s*$/);
});

step("a file opened with no folder starts the extension", async () => {
  await editor.openAlone(file("False.lean"));
  await editor.page.locator(".codelens-decoration", { hasText: "Prove with Mathesis" }).waitFor();
  await editor.statusItem.waitFor();
  await editor.screenshot("no-folder");
});
