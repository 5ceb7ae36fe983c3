/** The panel's page alone in Chromium, where a test chooses the moment at which each answer arrives. */

import assert from "node:assert/strict";
import { after, afterEach, before, beforeEach, test } from "node:test";
import type { Browser, Page } from "playwright-core";
import { suggestionKey } from "../../shared/advice";
import type { PanelRequest, PanelState } from "../../shared/panelState";
import { proof, search, step } from "../samples";
import { launchChromium } from "./browser";

const [cases, simp, rewrite] = [step("cases n"), step("simp only [Nat.mul_comm]"), step("rw [Nat.two_mul]")];
const longProof = proof("induction n with\n| zero => rfl\n| succ n ih =>\n  rw [Nat.mul_succ]\n  omega");
const first = search({ suggestions: [cases, simp] });
const proved = search({ status: "proved", suggestions: [longProof, rewrite, simp] });
const many = Array.from({ length: 9 }, (_, index) => step(`rw [lemma_${index}]`));
const later = [
  search({ suggestions: [rewrite, { ...simp, confidence: 0.04, energyChange: -0.25 }, cases] }),
  search({ suggestions: many, message: "Indexing the library. ".repeat(12) }),
  search({ goal: null, message: "Starting Lean" }),
];
const endings = [
  proved,
  search({ status: "refuted", refutes: "subgoal", counterexample: "n = 0\nm = 1\nk = 2" }),
  search({ status: "error", goal: null, message: "Out of date.\n".repeat(5) }),
];

let browser: Browser;
let page: Page;

before(async () => (browser = await launchChromium()));
after(() => browser.close());
afterEach(() => page.close());
beforeEach(async () => {
  page = await browser.newPage({ viewport: { width: 300, height: 640 } });
  await page.setContent("<!DOCTYPE html><body style='margin: 0; font: 13px sans-serif'>");
  await page.addStyleTag({ path: "media/panel.css" });
  await page.evaluate("sent = []; acquireVsCodeApi = () => ({ postMessage: (request) => sent.push(request) }); 0");
  await page.addScriptTag({ path: "dist/panel.js" });
});

const show = (state: PanelState) =>
  page.evaluate((data) => window.dispatchEvent(new MessageEvent("message", { data })), state);
const requests = () => page.evaluate<PanelRequest[]>("sent.slice(1)");
const insertion = (searchId: string, chosen = cases) => [{ kind: "insert", searchId, key: suggestionKey(chosen) }];
const card = (text: string) => page.getByRole("button", { name: `Insert step: ${text}` });
const places = () => Promise.all([cases, simp].map(({ text }) => card(text).boundingBox()));
const order = () => page.locator(".tactic").allInnerTexts();

async function centreOf(text: string): Promise<[number, number]> {
  const box = await card(text).boundingBox();
  assert.ok(box);
  return [box.x + box.width / 2, box.y + box.height / 2];
}

test("no card moves while search runs, wherever the pointer is", async () => {
  await show(first);
  const before = await places();
  for (const state of later) {
    await show(state);
    assert.deepEqual(await places(), before);
  }
  await show(proved);
  assert.deepEqual(await order(), [longProof.text, rewrite.text, simp.text]);
});

for (const ending of endings) {
  test(`the card under the pointer stays, and is inserted, when search ends as ${ending.advice?.status}`, async () => {
    await show(first);
    const [before, aim] = [await places(), await centreOf(cases.text)];
    await page.mouse.move(...aim);
    await show(ending);
    assert.deepEqual(await places(), before);
    await page.mouse.click(...aim);
    assert.deepEqual(await requests(), insertion("first"));
  });
}

test("the steps are sorted once the pointer leaves them", async () => {
  await show(first);
  await card(cases.text).hover();
  await show(proved);
  assert.deepEqual(await order(), [longProof.text, cases.text, simp.text, rewrite.text]);
  await page.getByRole("status").hover();
  assert.deepEqual(await order(), [longProof.text, rewrite.text, simp.text]);
});

test("the keyboard's focus stays on its step", async () => {
  await show(first);
  await page.keyboard.press("ArrowDown");
  for (const state of [...later, proved]) await show(state);
  await page.keyboard.press("Enter");
  assert.deepEqual(await requests(), insertion("first"));
});

test("a click or a key that was meant for an earlier search inserts nothing", async () => {
  await page.clock.install();
  await show(first);
  const aim = await centreOf(cases.text);
  await page.keyboard.press("ArrowDown");
  await page.clock.pauseAt(Date.now() + 60_000);
  await show(search({ suggestions: [rewrite] }, "second"));
  await page.keyboard.press("Enter");
  await page.mouse.click(...aim);
  assert.deepEqual(await requests(), []);
  await page.clock.runFor(1000);
  await page.mouse.click(...aim);
  assert.deepEqual(await requests(), insertion("second", rewrite));
});

test("a wide picture scrolls at a legible size, and a click shows all of it", async () => {
  const svg = '<svg xmlns="http://www.w3.org/2000/svg" width="900" height="300"/>';
  await show({ ...first, graph: { kind: "drawn", svg } });
  const width = async () => (await page.getByRole("img").boundingBox())?.width ?? 0;
  assert.equal(await width(), 750);
  await page.locator(".picture").click();
  assert.ok((await width()) < 300);
});
