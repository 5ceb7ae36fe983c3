import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

interface Manifest {
  activationEvents: string[];
  contributes: { languages?: object[]; keybindings: { key: string; mac: string }[] };
}

const { activationEvents, contributes } = JSON.parse(readFileSync("package.json", "utf8")) as Manifest;

// Those of the Lean 4 extension 0.0.239. On macOS, each `ctrl` is `cmd`.
const leanKeys = ["tab", "ctrl+alt+\\", "ctrl+shift+x", "ctrl+shift+enter", "ctrl+shift+alt+enter", "shift+alt+m", "shift+alt+n"];
const sorted = (key: string) => key.split("+").sort().join("+");

test("no key is one of the Lean 4 extension's", () => {
  for (const { key, mac } of contributes.keybindings) {
    for (const taken of leanKeys) {
      assert.notEqual(sorted(key), sorted(taken));
      assert.notEqual(sorted(mac), sorted(taken.replace("ctrl", "cmd")));
    }
  }
});

test("a .lean file starts the extension, with no folder and no other extension", () => {
  // With the Lean 4 extension's id and nothing more, the two declarations merge and its own prevails.
  assert.deepEqual(contributes.languages, [{ id: "lean4", extensions: [".lean"] }]);
  assert.ok(activationEvents.includes("onLanguage:lean4"));
});
