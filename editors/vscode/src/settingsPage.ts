/** Where VS Code keeps the settings that are in force. */
interface SettingsHome {
  isRemote: boolean;
  isSetInWorkspace: boolean;
}

/** The command that opens them. In a remote window, the User page lacks the server's settings. */
export function settingsPage({ isRemote, isSetInWorkspace }: SettingsHome): string {
  if (isSetInWorkspace) return "workbench.action.openWorkspaceSettings";
  return isRemote ? "workbench.action.openRemoteSettings" : "workbench.action.openGlobalSettings";
}
