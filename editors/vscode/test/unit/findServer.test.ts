import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { test, type TestContext } from "node:test";
import { findServer } from "../../src/findServer";

function machine(context: TestContext) {
  const root = mkdtempSync(path.join(tmpdir(), "mathesis find "));
  context.after(() => rmSync(root, { recursive: true }));
  const install = (name: string, mode = 0o755) => {
    const file = path.join(root, name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, "", { mode });
    return file;
  };
  const find = (setting: string, searchPath = path.join(root, "bin")) =>
    findServer(setting, { searchPath, workspaceFolders: [path.join(root, "project")], home: path.join(root, "home") });
  return { install, find };
}

test("PATH comes before the workspace's .venv, and that before ~/.local/bin", (context) => {
  const { install, find } = machine(context);
  assert.equal(find(""), undefined);
  for (const folder of ["home/.local/bin", "project/.venv/bin", "bin"]) {
    const program = install(`${folder}/mathesis-server`);
    assert.equal(find(""), program);
  }
});

test("the setting is absolute, in the home, in the workspace or on PATH", (context) => {
  const { install, find } = machine(context);
  const absolute = install("opt/server");
  assert.equal(find(absolute), absolute);
  for (const [file, setting] of Object.entries({ "home/a/b": "~/a/b", "project/c/d": "c/d", "bin/e": "e" })) {
    const program = install(file);
    assert.equal(find(setting), program);
  }
});

test("a wrong setting does not fall back to another server", (context) => {
  const { install, find } = machine(context);
  install("bin/mathesis-server");
  assert.equal(find("absent"), undefined);
});

test("folders, plain files and relative entries of PATH are passed over", (context) => {
  const { install, find } = machine(context);
  install("bin/mathesis-server", 0o644);
  install("project/.venv/bin/mathesis-server/file");
  assert.equal(find(""), undefined);
  const elsewhere = path.dirname(install("elsewhere/mathesis-server"));
  assert.equal(find("", path.relative(process.cwd(), elsewhere)), undefined);
});
