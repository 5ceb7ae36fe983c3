import { accessSync, constants, statSync } from "node:fs";
import path from "node:path";

const onWindows = process.platform === "win32";

export interface Surroundings {
  searchPath: string;
  workspaceFolders: string[];
  home: string;
}

/** The server's program. A setting that names none is not replaced by a guess. */
export function findServer(setting: string, surroundings: Surroundings): string | undefined {
  return candidates(setting, surroundings)
    .flatMap((file) => (onWindows ? [`${file}.exe`, file] : [file]))
    .find(isProgram);
}

function candidates(setting: string, { searchPath, workspaceFolders, home }: Surroundings): string[] {
  // A relative entry would depend on where the editor happened to be started.
  const onPath = searchPath.split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  if (setting === "") {
    const environments = workspaceFolders.map((folder) =>
      path.join(folder, ".venv", onWindows ? "Scripts" : "bin"),
    );
    return within([...onPath, ...environments, path.join(home, ".local", "bin")], "mathesis-server");
  }
  if (/^~[/\\]/.test(setting)) return within([home], setting.slice(2));
  if (path.isAbsolute(setting)) return [setting];
  const isBareName = path.basename(setting) === setting;
  return within(isBareName ? [...onPath, ...workspaceFolders] : workspaceFolders, setting);
}

function within(folders: string[], file: string): string[] {
  return folders.map((folder) => path.join(folder, file));
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
