import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";

export interface CodeServer {
  url: string;
  password: string;
  serverLog(): string;
  setRemoteSettings(settings: object): void;
  stop(): Promise<void>;
}

const userSettings = {
  "telemetry.telemetryLevel": "off",
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "chat.disableAIFeatures": true,
  "security.workspace.trust.startupPrompt": "never",
  "security.workspace.trust.banner": "never",
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.editor.useModal": "off",
  "workbench.reduceMotion": "on",
  "files.autoSave": "off",
  "editor.minimap.enabled": false,
  "editor.quickSuggestions": { other: "off" },
  "editor.unicodeHighlight.ambiguousCharacters": false,
  "editor.wordWrap": "on",
};

/** Starts code-server on 127.0.0.1 with the packaged extension, and all of its own files under `home`. */
export async function startCodeServer(home: string, vsix: string): Promise<CodeServer> {
  const program = process.env.CODE_SERVER ?? "code-server";
  const password = randomUUID();
  const env = {
    ...process.env,
    // conda-forge's launcher takes the first `node` on PATH, and needs its own.
    PATH: [process.env.CODE_SERVER && path.dirname(program), process.env.PATH].filter(Boolean).join(path.delimiter),
    // Otherwise extensions get a login shell's PATH, not this one.
    VSCODE_CLI: "1",
    PASSWORD: password,
    EXTENSIONS_GALLERY: "{}",
  };
  const writeSettings = (folder: string, settings: object) => {
    mkdirSync(path.join(home, folder), { recursive: true });
    writeFileSync(path.join(home, folder, "settings.json"), JSON.stringify(settings));
  };
  const setRemoteSettings = (settings: object) => writeSettings("Machine", settings);
  writeSettings("User", userSettings);
  setRemoteSettings({});
  const folders = [
    ...["--config", path.join(home, "config.yaml")],
    ...["--user-data-dir", home],
    ...["--extensions-dir", path.join(home, "extensions")],
  ];
  execFileSync(program, [...folders, "--install-extension", vsix], { env });

  const options = ["--bind-addr", "127.0.0.1:0", "--disable-telemetry", "--disable-update-check", "--disable-proxy"];
  const child = spawn(program, [...folders, ...options], { env, detached: true, stdio: ["ignore", "pipe", "inherit"] });
  const closed = once(child, "close");
  const endGroup = () => {
    if (child.pid !== undefined && child.exitCode === null && child.signalCode === null) process.kill(-child.pid);
  };
  // In a group of its own, it does not hear the terminal's Ctrl+C.
  process.once("exit", endGroup);
  const url = await new Promise<string>((resolve, reject) => {
    createInterface(child.stdout).on("line", (line) => {
      const address = /listening on (http:\S+)/.exec(line)?.[1];
      if (address) resolve(address);
    });
    closed.then(() => reject(new Error("code-server ended before it listened.")), reject);
  });
  const stop = async () => {
    endGroup();
    await closed;
  };
  const serverLog = () =>
    readdirSync(home, { recursive: true, encoding: "utf8" })
      .filter((file) => path.basename(file) === "Mathesis.log")
      .map((file) => readFileSync(path.join(home, file), "utf8"))
      .join("");
  return { url, password, serverLog, setRemoteSettings, stop };
}
