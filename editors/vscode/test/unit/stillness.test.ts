/** A click inserts what it was aimed at. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { AIMING_MS, RecentTargets } from "../../webview/recentTargets";
import { byRank, inPlace, type Row } from "../../webview/stepOrder";
import { step } from "../samples";

const ranks = (rows: Row[]) => rows.map(({ step, rank }) => [step.text, rank]);
const at = (label: string, top: number) => ({ label, box: { left: 0, right: 200, top, bottom: top + 30 } });

test("a better step goes below those that are shown, and one that drops out keeps its place", () => {
  const shown = byRank([step("cases n"), step("simp"), step("ring_nf")]);
  const rows = inPlace(shown, [step("rw [Nat.two_mul]"), step("ring_nf"), step("cases n", { confidence: 0.01 })]);
  assert.deepEqual(ranks(rows), [["cases n", 2], ["simp", null], ["ring_nf", 1], ["rw [Nat.two_mul]", 0]]);
  assert.equal(rows[0]?.step.confidence, 0.01);
  assert.deepEqual(ranks(inPlace(rows, [step("simp")])).slice(0, 2), [["cases n", null], ["simp", 0]]);
});

test("only a button that takes another's place has to wait", () => {
  const before = [at("a", 0), at("b", 50), at("c", 100)];
  const after = [at("a", 0), at("c", 60), at("b", 110), at("d", 160)];
  assert.deepEqual(new RecentTargets().replace(before, after, 0), [0, AIMING_MS, AIMING_MS, 0]);
});

test("a place that was emptied a moment ago still counts as taken", () => {
  const recent = new RecentTargets();
  recent.replace([at("a", 0), at("b", 50)], [], 0);
  assert.deepEqual(recent.replace([], [at("c", 0), at("b", 50)], 300), [AIMING_MS - 300, 0]);
  assert.deepEqual(recent.replace([], [at("d", 50)], 300 + AIMING_MS), [0]);
});

test("a button that stays is never made to wait by a neighbour", () => {
  const layout = [at("clipped proof", 0), at("step", 20)];
  assert.deepEqual(new RecentTargets().replace(layout, layout, 0), [0, 0]);
});
