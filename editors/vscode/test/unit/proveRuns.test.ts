import assert from "node:assert/strict";
import { test } from "node:test";
import { canStop } from "../../shared/panelState";
import { ProveRuns } from "../../src/proveRuns";

const begin = { kind: "begin", title: "", cancellable: true } as const;

test("Stop cancels the command's progress, and not the server's background work", async () => {
  const runs = new ProveRuns(() => undefined);
  const cancelled: unknown[] = [];
  runs.note("scan", begin);
  await runs.track(() => {
    assert.ok(!canStop(runs.notice));
    runs.note("proving", begin);
    runs.note("proving", { kind: "report", message: "1 of 3" });
    runs.note("scan", { kind: "report", message: "importing" });
    assert.ok(canStop(runs.notice));
    assert.equal(runs.notice?.detail, "1 of 3");
    runs.stop((token) => cancelled.push(token));
    assert.ok(!canStop(runs.notice));
  });
  assert.deepEqual(cancelled, ["proving"]);
  assert.equal(runs.notice, undefined);
});

test("a command that fails leaves nothing to stop", async () => {
  const runs = new ProveRuns(() => undefined);
  const crash = () => {
    runs.note("proving", begin);
    throw new Error("the server ended");
  };
  await assert.rejects(runs.track(crash));
  await runs.track(() => assert.ok(!canStop(runs.notice)));
});
